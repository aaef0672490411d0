// Package e2e tests the built binaries together, on a real control plane.
package e2e

import (
	"os"
	"sync"
	"testing"
	"time"

	"github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

// existingCluster names the kubeconfig of the kind cluster, when `make test-e2e` runs the suite.
const existingCluster = "IFO_E2E_KUBECONFIG"

func TestMain(m *testing.M) {
	gomega.SetDefaultEventuallyTimeout(time.Minute)
	gomega.SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	gomega.SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	os.Exit(m.Run())
}

// ownCluster returns an empty control plane for this test alone, and makes the test parallel.
// It skips the test on an existing cluster.
func ownCluster(t *testing.T, apiServerFlags ...string) *controlplane.Cluster {
	t.Helper()
	if os.Getenv(existingCluster) != "" {
		t.Skip("this test needs a control plane of its own")
	}
	parallel(t)
	if len(apiServerFlags) > 0 {
		return controlplane.Start(t, apiServerFlags...)
	}
	return controlplane.Borrow(t)
}

var parallelTests sync.Map

// parallel is t.Parallel, which a test may call only once, however many clusters it asks for.
func parallel(t *testing.T) {
	if _, already := parallelTests.LoadOrStore(t, true); !already {
		t.Parallel()
	}
}

// operatorCluster returns a cluster in which the operator runs with a grace period of one second: the
// existing cluster if there is one, else an ownCluster. Tests take turns on the former, so they must not
// call t.Parallel, and must delete the subjects that they make.
func operatorCluster(t *testing.T) *controlplane.Cluster {
	t.Helper()
	if kubeconfig := os.Getenv(existingCluster); kubeconfig != "" {
		return controlplane.Connect(t, kubeconfig)
	}
	c := ownCluster(t)
	c.Apply(t, controlplane.Path("kustomize/operator"))
	c.StartManager(t, controlplane.ManagerOptions{Env: []string{"DEBOUNCE_THRESHOLD=1s"}})
	return c
}
