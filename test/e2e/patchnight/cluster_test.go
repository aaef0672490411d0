// Package patchnight tests the generic pack, the operator and the gate against Kubernetes' real controllers, on simulated nodes.
package patchnight

import (
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/simnodes"
)

func TestMain(m *testing.M) {
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	os.Exit(m.Run())
}

// cluster has simulated nodes, the operator's manifests and the generic pack.
type cluster struct {
	*controlplane.Cluster
	nodes *simnodes.Nodes
	// viewer has only the role ifo-viewer.
	viewer *controlplane.Cluster
}

func newCluster(t *testing.T, nodes int) cluster {
	t.Helper()
	c := cluster{Cluster: controlplane.Borrow(t)}
	c.nodes = simnodes.Start(t, c.Cluster, simnodes.Options{Count: nodes})
	c.ApplyOperator(t, controlplane.OperatorNamespace, "user-roles")
	c.Apply(t, controlplane.Path("kustomize/packs/generic"))
	c.Kubectl(t, "create", "clusterrolebinding", "viewer", "--clusterrole=ifo-viewer", "--serviceaccount=default:viewer")
	c.viewer = c.As(t, "default", "viewer")
	return c
}

func (c cluster) startManager(t *testing.T, options controlplane.ManagerOptions) {
	t.Helper()
	c.StartManager(t, options)
	c.AwaitRuleSets(t)
}

func (c cluster) check(t *testing.T, node string) controlplane.Result {
	t.Helper()
	return c.viewer.Run(t, "kubectl", "ifo", "check", "--node", node)
}
