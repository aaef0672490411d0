package eviction

import (
	"fmt"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

const cordoned = "{unschedulable: true}"

func TestAStandbyAnswers(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.startStandby(t, nil)
	for name, test := range map[string]func(*testing.T, rig){
		"only draining nodes are held":               onlyDrainingNodesAreHeld,
		"a drain gets one permit, and its reason":    aDrainGetsOnePermitAndItsReason,
		"any holder's grant opens the node":          anyHoldersGrantOpensTheNode,
		"a cordon counts at once":                    aCordonCountsAtOnce,
		"a grant ends at once":                       aGrantEndsAtOnce,
		"a dry run asks for nothing":                 aDryRunAsksForNothing,
		"its own pod passes if another can answer":   itsOwnPodPassesIfAnotherCanAnswer,
		"a drain after a release gets a new permit":  aDrainAfterAReleaseGetsANewPermit,
		"a refusal does not follow a replaced pod":   aRefusalDoesNotFollowAReplacedPod,
		"a disruption budget still has the last say": aDisruptionBudgetStillHasTheLastSay,
		"a refused cordon does not stop a drain":     aRefusedCordonDoesNotStopADrain,
	} {
		t.Run(name, func(t *testing.T) { test(t, r) })
	}
}

func onlyDrainingNodesAreHeld(t *testing.T, r rig) {
	g := NewWithT(t)
	taint := func(key string) string { return "{taints: [{key: " + key + ", effect: NoSchedule}]}" }
	for node, spec := range map[string]string{"plain": "{}", "tainted": taint("example.com/gpu"), "checking": taint(v1alpha1.TaintMaintenance)} {
		r.addNode(t, node, spec)
		pod := r.addPod(t, node, node)
		g.Expect(r.evict(t, pod)).To(Succeed(), node)
		g.Expect(r.exists(t, pod)).To(BeFalse(), node)
		g.Expect(r.permitsOf(t, node)).To(BeEmpty(), node)
	}
	for node, spec := range map[string]string{"cordoned": cordoned, "autoscaler": taint("ToBeDeletedByClusterAutoscaler"), "karpenter": taint("karpenter.sh/disrupted")} {
		r.addNode(t, node, spec)
		pod := r.addPod(t, node, node)
		g.Expect(r.evict(t, pod)).To(beRefused("node " + node + " is waiting for maintenance permit"))
		g.Expect(r.exists(t, pod)).To(BeTrue(), node)
	}

	g.Expect(r.evict(t, r.addPod(t, "unscheduled", ""))).To(Succeed())
	g.Expect(r.evict(t, r.addPod(t, "orphan", "deleted-node"))).To(Succeed())
	absent := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "absent"}}
	g.Expect(r.evict(t, absent)).To(MatchError(apierrors.IsNotFound, "a 404, which a drainer takes as done"))
}

func aDrainGetsOnePermitAndItsReason(t *testing.T, r rig) {
	g := NewWithT(t)
	r.addNode(t, "busy", cordoned)
	pods, answers := make([]*corev1.Pod, 20), make([]error, 20)
	for i := range pods {
		pods[i] = r.addPod(t, fmt.Sprint("busy-", i), "busy")
	}
	var evictions sync.WaitGroup
	for i, pod := range pods {
		evictions.Go(func() { answers[i] = r.evict(t, pod) })
	}
	evictions.Wait()

	permits := r.permitsOf(t, "busy")
	g.Expect(permits).To(ConsistOf(And(HaveField("Spec.Holder", v1alpha1.EvictionHolder), HaveField("Spec.ForEviction", true))))
	g.Expect(answers).To(HaveEach(beRefused(permits[0].Name + ": the operator has not answered yet")))

	r.Patch(t, &permits[0], `status: {phase: Waiting, message: "Job \e[2Jreport is Running"}`)
	g.Eventually(r.evict).WithArguments(t, pods[0]).Should(beRefused(`Job \x1b[2Jreport is Running`))
	r.Patch(t, &permits[0], `status: {phase: Granted}`)
	for _, pod := range pods {
		g.Eventually(r.evict).WithArguments(t, pod).Should(Succeed())
	}
	g.Expect(r.permitsOf(t, "busy")).To(HaveLen(1))
}

func anyHoldersGrantOpensTheNode(t *testing.T, r rig) {
	g := NewWithT(t)
	r.addNode(t, "granted", cordoned)
	r.addPermit(t, "granted", "bob", v1alpha1.PermitWaiting)
	r.addPermit(t, "granted", "carol", v1alpha1.PermitGranted)
	g.Expect(r.evict(t, r.addPod(t, "granted", "granted"))).To(Succeed())
	g.Expect(r.permitsOf(t, "granted")).To(HaveLen(2), "the gate needs no permit of its own")

	r.addNode(t, "not-granted", cordoned)
	r.addPermit(t, "not-granted", "bob", v1alpha1.PermitWaiting)
	r.addPermit(t, "not-granted", "carol", v1alpha1.PermitRecovering)
	r.addPermit(t, "not-granted", "dave", v1alpha1.PermitCompleted)
	g.Expect(r.evict(t, r.addPod(t, "not-granted", "not-granted"))).To(beRefused("is waiting"))
}

func aCordonCountsAtOnce(t *testing.T, r rig) {
	g := NewWithT(t)
	for i := range 20 {
		name := fmt.Sprint("sudden-", i)
		node := r.addNode(t, name, "{}")
		before, after := r.addPod(t, name+"-before", name), r.addPod(t, name+"-after", name)
		g.Expect(r.evict(t, before)).To(Succeed())
		r.Patch(t, node, "spec: "+cordoned)
		g.Expect(r.evict(t, after)).To(beRefused("is waiting"))
	}
}

func aGrantEndsAtOnce(t *testing.T, r rig) {
	g := NewWithT(t)
	for node, end := range map[string]func(client.Object){
		"released":  func(p client.Object) { r.Patch(t, p, "spec: {released: true}") },
		"completed": func(p client.Object) { r.Patch(t, p, "status: {phase: Completed}") },
		"deleted":   func(p client.Object) { g.Expect(r.Client.Delete(t.Context(), p)).To(Succeed()) },
	} {
		r.addNode(t, node, cordoned)
		grant := r.addPermit(t, node, "carol", v1alpha1.PermitGranted)
		before, after := r.addPod(t, node+"-before", node), r.addPod(t, node+"-after", node)
		g.Expect(r.evict(t, before)).To(Succeed())
		end(grant)
		g.Expect(r.evict(t, after)).To(beRefused("is waiting"), node)
	}
}

func aDryRunAsksForNothing(t *testing.T, r rig) {
	g := NewWithT(t)
	r.addNode(t, "dry", cordoned)
	pod := r.addPod(t, "dry", "dry")
	asKubectlDoes := func() error {
		eviction := &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}}
		return r.Client.SubResource("eviction").Create(t.Context(), pod, eviction)
	}
	g.Expect(r.evict(t, pod, client.DryRunAll)).To(beRefused("a dry run asks for none"))
	g.Expect(asKubectlDoes()).To(beRefused("a dry run asks for none"))
	// docs/drainers.md gives this as the check that the gate is reached.
	g.Expect(r.Run(t, "kubectl", "drain", "dry", "--force", "--dry-run=server", "--timeout=4s")).To(
		And(HaveField("Code", 1), HaveField("Stderr", ContainSubstring("a dry run asks for none"))))
	g.Expect(r.permitsOf(t, "dry")).To(BeEmpty())

	g.Expect(r.evict(t, pod)).To(beRefused("is waiting"), "a dry run's refusal is not repeated to a real drain")
	r.addPermit(t, "dry", "carol", v1alpha1.PermitGranted)
	g.Expect(asKubectlDoes()).To(Succeed())
	g.Expect(r.exists(t, pod)).To(BeTrue())
}

func itsOwnPodPassesIfAnotherCanAnswer(t *testing.T, r rig) {
	g := NewWithT(t)
	r.addNode(t, "home", cordoned)
	r.addNode(t, "away", "{}")
	// The budget is not what is tested, and no controller keeps its status.
	r.Kubectl(t, "delete", "pdb", controlplane.OperatorName, "--namespace", operatorNamespace)
	replica := func(namespace, name, node string, ready corev1.ConditionStatus) *corev1.Pod {
		r.ApplyYAML(t, fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {namespace: %s, name: %s, labels: {app.kubernetes.io/name: inflightops, app.kubernetes.io/component: manager}}
spec:
  nodeName: %s
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers: [{name: manager, image: inflightops, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
status: {phase: Running, conditions: [{type: Ready, status: "%s"}]}`, namespace, name, node, ready))
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	}
	own := replica(operatorNamespace, "own", "home", corev1.ConditionTrue)
	replica(operatorNamespace, "same-node", "home", corev1.ConditionTrue)
	replica(operatorNamespace, "not-ready", "away", corev1.ConditionFalse)
	replica("default", "other-namespace", "away", corev1.ConditionTrue)
	g.Expect(r.Client.Delete(t.Context(), replica(operatorNamespace, "terminating", "away", corev1.ConditionTrue))).To(Succeed())
	g.Expect(r.evict(t, own)).To(beRefused("is waiting"))

	replica(operatorNamespace, "ready", "away", corev1.ConditionTrue)
	g.Expect(r.evict(t, replica("default", "same-labels", "home", corev1.ConditionTrue))).To(beRefused("is waiting"))
	g.Expect(r.evict(t, own)).To(Succeed())
}

func aDrainAfterAReleaseGetsANewPermit(t *testing.T, r rig) {
	g := NewWithT(t)
	r.addNode(t, "again", cordoned)
	pod := r.addPod(t, "again", "again")
	g.Expect(r.evict(t, pod)).To(beRefused("-1: "))
	r.Patch(t, &r.permitsOf(t, "again")[0], "{spec: {released: true}, status: {phase: Completed}}")
	g.Eventually(r.evict).WithArguments(t, pod).Should(beRefused("-2: "))
}

func aRefusalDoesNotFollowAReplacedPod(t *testing.T, r rig) {
	g := NewWithT(t)
	r.addNode(t, "old-home", cordoned)
	r.addNode(t, "new-home", "{}")
	neighbour, moving := r.addPod(t, "neighbour", "old-home"), r.addPod(t, "db-0", "old-home")
	g.Expect(r.evict(t, moving)).To(beRefused("is waiting"))
	g.Expect(r.Client.Delete(t.Context(), moving)).To(Succeed())
	moved := r.addPod(t, "db-0", "new-home")
	g.Eventually(func() error {
		g.Expect(r.evict(t, neighbour)).To(beRefused("is waiting"))
		return r.evict(t, moved)
	}).Should(Succeed())
}

func aDisruptionBudgetStillHasTheLastSay(t *testing.T, r rig) {
	r.addNode(t, "budgeted", cordoned)
	r.addPermit(t, "budgeted", "carol", v1alpha1.PermitGranted)
	pod := r.addPod(t, "budgeted", "budgeted")
	r.Patch(t, pod, `{metadata: {labels: {app: db}}, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}`)
	r.ApplyYAML(t, `
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db}
spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}
status: {observedGeneration: 1, disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1}`)
	NewWithT(t).Expect(r.evict(t, pod)).To(MatchError(ContainSubstring("disruption budget")))
}
