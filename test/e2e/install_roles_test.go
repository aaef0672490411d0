package e2e

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

// holderOf returns the cluster as seen by an account that has one ClusterRole and nothing else.
func holderOf(t *testing.T, c *controlplane.Cluster, role string) *controlplane.Cluster {
	t.Helper()
	c.Kubectl(t, "create", "clusterrolebinding", role, "--clusterrole", role, "--serviceaccount", "default:"+role)
	user := c.As(t, "default", role)
	NewWithT(t).Eventually(func() int { return user.Run(t, "kubectl", "get", "ors").Code }).Should(BeZero())
	return user
}

func TestViewerRoleIsEnoughForTheGate(t *testing.T) {
	g := NewWithT(t)
	c := ownCluster(t)
	deployment := installEverything(t, c)
	c.ApplyYAML(t, `
{apiVersion: v1, kind: Node, metadata: {name: node-a}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: site}}
---
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: sites}
spec:
  target: {version: v1, resource: configmaps}
  rules: [{operation: Busy, expression: has(object.metadata.labels.busy)}]`)
	c.Kubectl(t, "create", "clusterrole", "sites", "--verb", "get,list,watch", "--resource", "configmaps")
	c.Kubectl(t, "create", "clusterrolebinding", "sites", "--clusterrole", "sites", "--serviceaccount", movedNamespace+":"+controlplane.OperatorName)
	startAsDeployed(t, c, deployment)
	c.AwaitRuleSets(t)
	viewer := holderOf(t, c, "ifo-viewer")

	viewer.Kubectl(t, "ifo", "check", "--node", "node-a", "-n", "default")
	viewer.Kubectl(t, "ifo", "wait", "--quiet-for", "1s", "--timeout", "1m")
	c.Kubectl(t, "label", "configmap", "site", "busy=yes")
	g.Expect(viewer.Run(t, "kubectl", "ifo", "check")).To(HaveField("Code", 1))
}

func TestEachRoleAddsOnlyItsOwnRights(t *testing.T) {
	c := ownCluster(t)
	installEverything(t, c)
	viewer := []string{
		"watch leases/ifo-heartbeat", "patch leases/ifo-proof-request", "list nodes", "list ifos", "watch permits", "list maintenancepolicies",
	}
	maintainer := []string{"create permits", "patch permits", "delete permits"}
	editor := []string{"create ors", "delete ors"}
	admin := []string{"delete ifos", "patch maintenancepolicies"}
	nobody := []string{
		"create ifos", "update ors --subresource=status", "update leases/ifo-heartbeat", "patch leases/ifo-heartbeat", "list leases",
		"create leases", "delete leases/ifo-proof-request", "patch nodes", "patch permits --subresource=status",
	}
	for role, want := range map[string][]string{
		"ifo-viewer":     viewer,
		"ifo-maintainer": slices.Concat(viewer, maintainer),
		"ifo-editor":     slices.Concat(viewer, editor),
		"ifo-admin":      slices.Concat(viewer, maintainer, editor, admin),
	} {
		user := holderOf(t, c, role)
		var allowed []string
		for _, request := range slices.Concat(viewer, maintainer, editor, admin, nobody) {
			if user.Run(t, "kubectl", strings.Fields("auth can-i --all-namespaces "+request)...).Code == 0 {
				allowed = append(allowed, request)
			}
		}
		NewWithT(t).Expect(allowed).To(Equal(want), role)
	}
}
