package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

// makeCommand runs make at the root, free of the variables of any make that started the tests.
func makeCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("make", args...)
	cmd.Dir = controlplane.Path()
	cmd.Env = append(os.Environ(), "MAKEFLAGS=")
	return cmd
}

func TestMakeDeployAndUndeployCanBeRepeated(t *testing.T) {
	g := NewWithT(t)
	c := ownCluster(t)
	if !c.StartControllers(t, "namespace") {
		t.Skip("deleting a namespace needs kube-controller-manager")
	}
	run := func(target string) {
		kubectl := c.Command(t, "kubectl")
		controlplane.Output(t, makeCommand(target, "IMG=registry.example/ifo:v1", "OVERLAY=kustomize/overlays/all",
			"KUBECTL="+kubectl.Path+" --kubeconfig "+c.Kubeconfig+" --cache-dir "+t.TempDir()))
	}
	run("deploy")
	run("deploy")
	g.Expect(c.Kubectl(t, "get", "deployment", "-n", controlplane.OperatorNamespace, "-o", "jsonpath={..image}")).To(Equal("registry.example/ifo:v1"))

	manager := c.StartManager(t, controlplane.ManagerOptions{})
	c.AwaitRuleSets(t)
	// No controller rolls the operator's own Deployment out, so that is an operation left Active.
	g.Expect(c.Kubectl(t, "get", "ifos")).To(ContainSubstring(controlplane.OperatorName))
	manager.Kill()

	c.ApplyYAML(t, `
{apiVersion: v1, kind: Node, metadata: {name: n1}, spec: {taints: [{key: ifo.kubevirt.io/maintenance, value: granted, effect: NoSchedule}, {key: dedicated, effect: NoSchedule}]}}
---
{apiVersion: v1, kind: Node, metadata: {name: n2}}`)

	c.RetryCRDCleanup(t)
	run("undeploy")
	g.Expect(c.Kubectl(t, "get", "nodes", "-o", "jsonpath={..taints}")).To(And(ContainSubstring("dedicated"), Not(ContainSubstring("maintenance"))))
	run("undeploy")
	g.Expect(c.Kubectl(t, "get", "crds,namespaces,clusterroles,clusterrolebindings", "-o", "name")).NotTo(MatchRegexp(`\bifo\b|inflightops`))
}

func TestMakeSaysWhenThereIsNoContainerEngine(t *testing.T) {
	for _, target := range []string{"docker-build", "setup-test-e2e", "test-e2e", "cleanup-test-e2e"} {
		result := controlplane.Run(t, makeCommand(target, "CONTAINER_TOOL="+filepath.Join(t.TempDir(), "absent"), "KIND=false"))
		NewWithT(t).Expect(result).To(And(
			HaveField("Code", Not(BeZero())),
			HaveField("Stderr", ContainSubstring("needs a running container engine")),
		), target)
	}
}
