package patchnight

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/simnodes"
)

// slow pods are ready only when a test says so, which holds each state still for as long as the test looks at it.
var slow = simnodes.Behaviour{ReadyAfter: time.Hour}

// The scenes run one after another, since some ask about a whole node. Only the last leaves a node held.
func TestTheGenericPackNamesWhatTheRealControllersDo(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 4)
	c.startManager(t, controlplane.ManagerOptions{Env: []string{"RETAIN_COMPLETED_IFOS=true", "DEBOUNCE_THRESHOLD=1h"}})
	for _, scene := range []struct {
		subject string
		play    func(subject)
	}{
		{"rolled", rollOutADeployment}, {"scaled", scaleADeployment}, {"mistyped", rollOutAnImageThatNeverPulls}, {"crashed", crashEveryPod},
		{"database", loseAReplicaAndRollOut}, {"agent", loseADaemonAndRollOut}, {"backup", runAJob}, {"stuck-job", runAJobThatNeverPulls},
		{"refused", rollOutPodsThatAreRefused}, {"operated", rollOutByDeletingPods}, {"stuck-agent", rollOutADaemonWhoseLastPodIsStuck},
		{"terminating", deleteAPodOfAThirdRevision}, {"bare-majority", leaveABareMajority}, {"debounced", moveAPodDuringADebounce},
	} {
		t.Run(scene.subject, func(t *testing.T) { scene.play(subject{cluster: c, WithT: NewWithT(t), t: t, name: scene.subject}) })
	}
}

func rollOutADeployment(s subject) {
	deployment := s.create(simnodes.Deployment(s.name, 2, slow))
	s.nodes.SetImage(s.t, deployment, "new")
	s.expect(func() []string { return []string{"Rollout Working " + s.nodesOf(runsNewImage) + " 0%"} })
	s.settle()
	s.Expect(s.ended()).To(ContainElement("Rollout Succeeded"))
}

func scaleADeployment(s subject) {
	deployment := s.create(simnodes.Deployment(s.name, 2, slow))
	s.Patch(s.t, deployment, "spec: {replicas: 4}")
	s.Eventually(s.pods).Should(HaveLen(4))
	s.expect(func() []string { return []string{"Unavailable Working " + s.nodesOf(ready)} })
	s.settle()
	s.Patch(s.t, deployment, "spec: {replicas: 2}")
	s.Eventually(s.pods).Should(HaveLen(2))
	s.Eventually(s.ended).Should(ContainElement("Scaling Succeeded"))
	s.settle()
	s.Expect(s.ended()).To(And(ContainElement("Unavailable Succeeded"), Not(ContainElement(HavePrefix("Rollout")))))
}

func rollOutAnImageThatNeverPulls(s subject) {
	s.nodes.SetImage(s.t, s.create(simnodes.Deployment(s.name, 1, slow)), simnodes.ImageNeverPulls)
	s.Eventually(s.active).Should(ConsistOf(MatchRegexp(`^Rollout Working \[\] 0% pod mistyped-\S+: ImagePullBackOff`)))
}

func crashEveryPod(s subject) {
	s.create(simnodes.Deployment(s.name, 2, slow))
	s.Kubectl(s.t, "set", "image", "pods", "--selector", "app="+s.name, "main="+simnodes.ImageCrashes)
	s.Eventually(s.active).Should(ConsistOf(MatchRegexp(`^Unavailable Failing \[\] pod crashed-\S+: CrashLoopBackOff`)))
}

func loseAReplicaAndRollOut(s subject) {
	database := s.create(simnodes.Database(s.name, 3, slow))
	s.replacePod(s.name + "-1")
	s.Eventually(s.pods).Should(HaveEach(HaveField("Status.Phase", corev1.PodRunning)))
	s.expect(func() []string { return []string{"Unavailable Working " + s.nodesOf(ready)} })
	for _, pod := range s.pods() {
		code := 0 // The node whose replica is starting may go: the others still make a majority.
		if ready(pod) {
			code = 1
		}
		s.Expect(s.check(s.t, pod.Spec.NodeName)).To(HaveField("Code", code), pod.Name)
	}
	s.settle()
	s.Expect(s.ended()).To(ConsistOf("Unavailable Succeeded"))

	s.nodes.SetImage(s.t, database, "new")
	s.expect(func() []string {
		return []string{"Rollout Working " + s.nodesOf(runsNewImage) + " 0%", "Unavailable Working " + s.nodesOf(ready)}
	})
	s.settle()
	s.Expect(s.ended()).To(And(ContainElement("Rollout Succeeded"), Not(ContainElement(HavePrefix("Scaling")))))
}

func loseADaemonAndRollOut(s subject) {
	daemonSet := s.create(simnodes.DaemonSet(s.name, slow))
	s.Kubectl(s.t, "delete", "pod", s.pods()[0].Name)
	s.Eventually(s.active).Should(ConsistOf("Unavailable Steady []"))
	s.settle()
	s.Expect(s.ended()).To(ConsistOf("Unavailable Succeeded"))

	s.nodes.SetImage(s.t, daemonSet, "new")
	s.expect(func() []string { return []string{"Rollout Working " + s.nodesOf(runsNewImage) + " 0%"} })
	s.settle()
	s.Expect(s.ended()).To(ContainElement("Rollout Succeeded"))
}

func rollOutPodsThatAreRefused(s subject) {
	s.Patch(s.t, s.create(simnodes.Deployment(s.name, 2, slow)), "spec: {template: {spec: {priorityClassName: missing}}}")
	s.Eventually(s.operations).Should(ConsistOf(HaveField("Status", And(HaveField("Class", v1alpha1.ClassFailing), HaveField("Message", ContainSubstring("forbidden"))))))
}

func rollOutByDeletingPods(s subject) {
	database := simnodes.Database(s.name, 3, slow)
	database.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
	s.nodes.SetImage(s.t, s.create(database), "new")
	s.Eventually(s.active).Should(ConsistOf(HavePrefix("RolloutHeld Waiting")))
	for replaced := range 3 {
		s.replacePod(fmt.Sprint(s.name, "-", replaced))
		s.Eventually(s.active).Should(ContainElements(HavePrefix("Rollout Working"), HavePrefix("Unavailable Working")))
		s.nodes.Ready(s.t, s.name)
		s.Eventually(s.active).ShouldNot(ContainElement(HavePrefix("Unavailable")))
	}
	s.Eventually(s.ended).Should(ContainElement("Rollout Succeeded"))
	s.Expect(s.ended()).NotTo(ContainElement("Rollout Superseded"), "it is one rollout")
}

// Both pods are of a revision that the status does not count, so it stays the same when one is deleted.
func deleteAPodOfAThirdRevision(s subject) {
	database := simnodes.Database(s.name, 2, simnodes.Behaviour{ReadyAfter: time.Hour, StopAfter: time.Hour})
	database.Spec.UpdateStrategy.Type, database.Spec.Template.Spec.TerminationGracePeriodSeconds = appsv1.OnDeleteStatefulSetStrategyType, new(int64(3600))
	s.nodes.SetImage(s.t, s.create(database), "second")
	s.Eventually(s.active).Should(ConsistOf(HavePrefix("RolloutHeld")))
	s.Kubectl(s.t, "delete", "pods", "--selector", "app="+s.name, "--force", "--wait=false")
	s.Eventually(s.active).Should(ContainElement(HavePrefix("Unavailable")))
	s.nodes.Settle(s.t, s.name)
	s.Eventually(s.active).Should(HaveEach(HavePrefix("RolloutHeld")))
	s.nodes.SetImage(s.t, database, "third")
	s.Eventually(func(g Gomega) {
		g.Expect(s.Client.Get(s.t.Context(), client.ObjectKeyFromObject(database), database)).To(Succeed())
		g.Expect(database.Status.ObservedGeneration).To(Equal(database.Generation))
	}).Should(Succeed())
	pods := s.pods()
	s.Expect(s.check(s.t, pods[1].Spec.NodeName)).To(HaveField("Code", 0))

	s.Kubectl(s.t, "delete", "pod", pods[0].Name, "--wait=false")
	s.Expect(s.check(s.t, pods[1].Spec.NodeName)).To(And(HaveField("Code", 1), HaveField("Stdout", ContainSubstring("A pod may be terminating"))))
	s.Kubectl(s.t, "delete", "statefulset", s.name)
	s.Eventually(s.active).Should(BeEmpty())
}

// The debounce here is an hour, so the rollout stays Active, and must let go of its nodes.
func rollOutADaemonWhoseLastPodIsStuck(s subject) {
	daemonSet := simnodes.DaemonSet(s.name, slow)
	daemonSet.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateDaemonSet{MaxUnavailable: new(intstr.FromString("100%"))}
	s.nodes.SetImage(s.t, s.create(daemonSet), "new")
	s.Eventually(s.pods).Should(And(HaveLen(len(s.nodes.Names)), HaveEach(Satisfy(runsNewImage))))
	s.Eventually(s.active).Should(ConsistOf(HavePrefix("Rollout Working []"), HavePrefix("Unavailable Failing []")))
}

func leaveABareMajority(s subject) {
	deployment := s.create(simnodes.Deployment(s.name, 4, slow))
	s.nodes.SetImage(s.t, deployment, simnodes.ImageNeverPulls)
	s.Eventually(s.pods).Should(ContainElement(Satisfy(cannotPull)))
	s.Eventually(func(g Gomega) {
		g.Expect(s.active()).To(ConsistOf(HavePrefix("Rollout Working [] 0%"), HavePrefix("Unavailable Working "+s.nodesOf(ready))))
	}).Should(Succeed())
	pods := s.pods()
	node := pods[slices.IndexFunc(pods, ready)].Spec.NodeName
	s.Expect(s.check(s.t, node)).To(And(HaveField("Code", 1), HaveField("Stdout", ContainSubstring("ImagePullBackOff"))))
	s.Kubectl(s.t, "annotate", "deployment", s.name, v1alpha1.AnnotationInterruptible+"=true")
	s.Expect(s.check(s.t, node)).To(HaveField("Code", 0))
}

func runAJob(s subject) {
	s.nodes.Create(s.t, simnodes.Job(s.name, "node-2", simnodes.Behaviour{}))
	s.Eventually(s.active).Should(ConsistOf("Running Working [node-2] 0%"))
	s.Expect(s.check(s.t, "node-2")).To(HaveField("Code", 1))
	s.Expect(s.check(s.t, "node-3")).To(HaveField("Code", 0))
	s.nodes.Finish(s.t, s.name)
	s.Eventually(s.ended).Should(ConsistOf("Running Succeeded"))
}

func runAJobThatNeverPulls(s subject) {
	s.nodes.Create(s.t, simnodes.Job(s.name, "node-2", simnodes.Behaviour{Image: simnodes.ImageNeverPulls}))
	s.Eventually(s.active).Should(ConsistOf(MatchRegexp(`^Running Working \[\] 0% pod stuck-job-\S+: ImagePullBackOff`)))
	s.Expect(s.check(s.t, "node-2")).To(HaveField("Code", 0))
}

// Every rule of the pack that holds a node gives an outcome, so this scene brings a rule that does not.
func moveAPodDuringADebounce(s subject) {
	deployment := s.create(simnodes.Deployment(s.name, 1, slow))
	s.ApplyYAML(s.t, `
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: exports}
spec:
  target: {group: apps, version: v1, resource: deployments}
  podsExpression: "{'selector': object.spec.selector}"
  rules: [{operation: Exporting, expression: has(object.metadata.labels.exporting)}]`)
	node := s.pods()[0].Spec.NodeName
	s.Patch(s.t, deployment, "metadata: {labels: {exporting: now}}")
	s.Eventually(s.active).Should(ConsistOf("Exporting Working [" + node + "]"))
	s.Patch(s.t, deployment, "metadata: {labels: {exporting: null}}")
	s.Expect(s.check(s.t, node)).To(HaveField("Code", 1), "the debounce holds the node while the pod is there")

	s.Kubectl(s.t, "drain", node, "--pod-selector", "app="+s.name)
	s.viewer.Kubectl(s.t, "ifo", "wait", "--node", node, "--quiet-for", "1s", "--timeout", "1m")
	s.Expect(s.active()).To(ContainElement(HavePrefix("Exporting Working")))
}

// subject is one workload, and the test that plays it.
type subject struct {
	cluster
	*WithT
	t    *testing.T
	name string
}

// create brings a workload up, and deletes the records of that, so that ended shows only what the scene does next.
func (s subject) create(workload client.Object) client.Object {
	s.t.Helper()
	s.nodes.Create(s.t, workload)
	s.Eventually(s.active).ShouldNot(BeEmpty())
	s.settle()
	for _, operation := range s.operations() {
		s.Expect(s.Client.Delete(s.t.Context(), &operation)).To(Succeed())
	}
	return workload
}

// settle makes every pod ready, after which each operation must end at once, not after the debounce.
func (s subject) settle() {
	s.t.Helper()
	s.nodes.Settle(s.t, s.name)
	s.Eventually(s.active).Should(BeEmpty())
}

// expect waits for the Active operations to be those that want works out from the pods as they are then.
func (s subject) expect(want func() []string) {
	s.t.Helper()
	s.Eventually(func(g Gomega) {
		operations := want()
		g.Expect(operations).NotTo(ContainElement(ContainSubstring("[]")), "the pods have yet to start")
		g.Expect(s.active()).To(ConsistOf(operations))
	}).Should(Succeed())
}

// replacePod deletes a StatefulSet's pod, and waits for the next of that name. kubectl's own wait can take that for the old one, and hang.
func (s subject) replacePod(name string) {
	s.t.Helper()
	s.Kubectl(s.t, "delete", "pod", name, "--wait=false")
	s.Eventually(s.pods).Should(ContainElement(HaveField("Name", name)))
}

func (s subject) pods() []corev1.Pod { return s.nodes.Pods(s.t, s.name) }

func (s subject) nodesOf(chosen func(corev1.Pod) bool) string {
	nodes := sets.New[string]()
	for _, pod := range s.pods() {
		if chosen(pod) {
			nodes.Insert(pod.Spec.NodeName)
		}
	}
	return fmt.Sprint(sets.List(nodes))
}

func runsNewImage(pod corev1.Pod) bool {
	return pod.Spec.Containers[0].Image == "new" && pod.Status.Phase == corev1.PodRunning
}

func cannotPull(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return c.State.Waiting != nil && c.State.Waiting.Reason == "ImagePullBackOff"
	})
}

func ready(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.Ready })
}

func (s subject) operations() []v1alpha1.InFlightOperation {
	s.t.Helper()
	var list v1alpha1.InFlightOperationList
	s.Expect(s.Client.List(s.t.Context(), &list, client.MatchingLabels{v1alpha1.LabelSubjectName: s.name})).To(Succeed())
	return list.Items
}

// active describes each Active operation as "name class [nodes] progress cause", without the parts that it lacks.
func (s subject) active() (descriptions []string) {
	for _, operation := range s.operations() {
		if !operation.Active() {
			continue
		}
		status := operation.Status
		text := operation.Spec.Operation + " " + string(status.Class)
		if status.Nodes != nil {
			text += fmt.Sprint(" ", status.Nodes)
		}
		if status.Progress != nil {
			text += fmt.Sprintf(" %d%%", *status.Progress)
		}
		if status.Cause != "" {
			text += " " + status.Cause
		}
		descriptions = append(descriptions, text)
	}
	return descriptions
}

// ended describes each Completed operation as "name outcome".
func (s subject) ended() (descriptions []string) {
	for _, operation := range s.operations() {
		if !operation.Active() {
			descriptions = append(descriptions, operation.Spec.Operation+" "+string(operation.Status.Outcome))
		}
	}
	return descriptions
}
