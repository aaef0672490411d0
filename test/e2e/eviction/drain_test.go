package eviction

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/simnodes"
)

const quickPolicy = `
apiVersion: ifo.kubevirt.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: quick}
spec: {settleFor: 1s}`

func TestKubectlDrainWaitsForAJobAndThenForTheBudget(t *testing.T) {
	t.Parallel()
	g, c := NewWithT(t), controlplane.Start(t)
	nodes := simnodes.Start(t, c, simnodes.Options{Count: 3})
	c.ApplyOperator(t, controlplane.OperatorNamespace, components...)
	c.Apply(t, controlplane.Path("kustomize/packs/generic"))
	c.ApplyYAML(t, quickPolicy)
	r := rig{Cluster: c, gate: c.RouteEvictionGate(t, controlplane.OperatorNamespace)}
	nodes.Create(t, simnodes.Job("report", "node-1", simnodes.Behaviour{}), simnodes.Database("db", 3, simnodes.Behaviour{}))
	nodes.Settle(t, "report", "db")
	// The leader decides, and the standby, which is the newest, answers.
	options := controlplane.ManagerOptions{Args: []string{"--leader-elect"}, Env: []string{"DEBOUNCE_THRESHOLD=1s"}}
	r.gate.StartManager(t, options)
	c.AwaitRuleSets(t)
	r.gate.StartManager(t, options)
	judge := simnodes.StartJudge(t, c)
	drain := func(node string) *controlplane.Process {
		return controlplane.Spawn(t, c.Command(t, "kubectl", "drain", node, "--ignore-daemonsets", "--timeout=5m"))
	}

	t.Log("The drain waits, and says for what.")
	first := drain("node-1")
	g.Eventually(first.Logs).Should(MatchRegexp(`will retry after 5s.*node node-1 is waiting for maintenance permit node-1-\S+: .*Job.*report`))
	t.Log(first.Logs())
	g.Expect(nodes.Pods(t, "report")).To(HaveLen(1))
	g.Expect(nodes.Pods(t, "db")).To(ContainElement(HaveField("Spec.NodeName", "node-1")))

	t.Log("It finishes by itself when the Job does.")
	nodes.Finish(t, "report")
	g.Expect(first.Wait(t)).To(And(HaveField("Code", 0), HaveField("Stdout", ContainSubstring("node/node-1 drained"))))
	g.Eventually(func() string {
		return c.Kubectl(t, "get", "job", "report", "-o", "jsonpath={.status.succeeded} succeeded, {.status.failed} failed")
	}).Should(Equal("1 succeeded,  failed"))
	g.Expect(r.permitsOf(t, "node-1")).To(ConsistOf(HaveField("Status.Phase", v1alpha1.PermitGranted)))

	t.Log("A second drain waits until the first node is back.")
	second := drain("node-2")
	g.Eventually(second.Logs).Should(MatchRegexp(`node node-2 is waiting for maintenance permit node-2-\S+: .*node-1`))
	nodes.Reboot(t, "node-1", 0)
	c.Kubectl(t, "uncordon", "node-1")
	g.Expect(second.Wait(t).Code).To(BeZero())
	g.Expect(r.permitsOf(t, "node-1")).To(ConsistOf(HaveField("Status.Phase", v1alpha1.PermitCompleted)))

	report := judge.Report(t)
	g.Expect(report.Harm()).To(BeEmpty())
	g.Expect(report.MostOut).To(HaveLen(1))
}

func TestTheGatesPermitEndsWithTheDrain(t *testing.T) {
	t.Parallel()
	g, r := NewWithT(t), newRig(t)
	r.ApplyYAML(t, "{apiVersion: ifo.kubevirt.io/v1alpha1, kind: MaintenancePolicy, metadata: {name: frozen}, spec: {frozen: true}}")
	r.gate.StartManager(t, controlplane.ManagerOptions{})
	for _, tc := range []struct {
		node, spec string
		end        []string
	}{
		{"uncordoned", cordoned, []string{"uncordon", "uncordoned"}},
		{"untainted", "{taints: [{key: karpenter.sh/disrupted, effect: NoSchedule}]}", []string{"taint", "node", "untainted", "karpenter.sh/disrupted-"}},
		{"deleted", cordoned, []string{"delete", "node", "deleted"}},
	} {
		r.addNode(t, tc.node, tc.spec)
		pod := r.addPod(t, tc.node, tc.node)
		g.Eventually(r.evict).WithArguments(t, pod).Should(beRefused("frozen"))
		r.Kubectl(t, tc.end...)
		g.Eventually(func() []*v1alpha1.MaintenancePermit { return permit.Open(r.permitsOf(t, tc.node), tc.node, "") }).Should(BeEmpty(), tc.node)
		g.Eventually(r.evict).WithArguments(t, pod).Should(Succeed())
	}
}

// docs/guards.md says this. With no cordon, the drain passes the gate too.
func aRefusedCordonDoesNotStopADrain(t *testing.T, r rig) {
	g := NewWithT(t)
	r.addNode(t, "guarded", "{}")
	pod := r.addPod(t, "victim", "guarded")
	r.ApplyYAML(t, `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-cordon}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [nodes], resourceNames: [guarded], operations: [UPDATE]}]
  validations: [{expression: "!object.spec.?unschedulable.orValue(false)", message: the node is busy, reason: Forbidden}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-cordon}
spec: {policyName: no-cordon, validationActions: [Deny]}`)
	refused := And(HaveField("Code", 0), HaveField("Stderr", ContainSubstring("the node is busy")))
	g.Eventually(func() controlplane.Result { return r.Run(t, "kubectl", "cordon", "guarded", "--dry-run=server") }).Should(refused)

	g.Expect(r.Run(t, "kubectl", "cordon", "guarded")).To(refused)
	g.Expect(r.Run(t, "kubectl", "drain", "guarded", "--force")).To(refused)
	g.Expect(r.exists(t, pod)).To(BeFalse())
	g.Expect(r.Kubectl(t, "get", "node", "guarded", "-o", "jsonpath={.spec.unschedulable}")).To(BeEmpty())
}
