package kinds_test

import (
	"testing"

	"github.com/inflightops/inflightops/internal/discovery/kinds"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
)

func TestNamesResolveAsInKubectl(t *testing.T) {
	for _, c := range []struct {
		name, apiVersion, kind string
		has, served            bool
	}{
		{"vm", "kubevirt.io/v1", "VirtualMachine", true, true},
		{"VM", "kubevirt.io/v1", "VirtualMachine", true, true},
		{"vm", "kubevirt.io/v1", "VirtualMachineInstance", false, true},
		{"vm", "other.example/v1", "VirtualMachine", false, true},
		{"DEPLOYMENTS", "apps/v1", "Deployment", true, true},
		{"deploy.apps", "apps/v1", "Deployment", true, true},
		{"Deployment.v1.apps", "apps/v1", "Deployment", true, true},
		{"deploy.batch", "apps/v1", "Deployment", false, false},
		{"no", "v1", "Node", true, true},
		{"machine", "cluster.x-k8s.io/v1beta2", "Machine", true, true},
		{"machines", "machine.openshift.io/v1beta1", "Machine", true, true},
		{"machines.cluster.x-k8s.io", "machine.openshift.io/v1beta1", "Machine", false, true},
		{"uninstalled", "example.com/v1", "Uninstalled", true, false},
		{"pods/status", "v1", "Pod", false, false},
		{".", "v1", "Pod", false, false},
	} {
		set := gatetest.Catalog().Resolve(c.name)
		if has := set.Has(kinds.Of(c.apiVersion, c.kind)); has != c.has || set.Served() != c.served {
			t.Errorf("%s: has %s %s: %t, served: %t; want %t, %t", c.name, c.apiVersion, c.kind, has, set.Served(), c.has, c.served)
		}
	}
}
