package operator

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

func TestAnOperationCostsThreeWritesAndIdlingNone(t *testing.T) {
	r := newRig(t)
	writes := r.audit()
	manager := r.start("RETAIN_COMPLETED_IFOS=false", "K8S_INFORMER_RESYNC=200ms")
	r.ruleSet("rules", widgets+"component: test\n"+busyRule)
	r.expectReady("rules")

	r.object("Widget", "{name: w, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d-uid}]}", "phase: Busy")
	operation := r.awaitActive("w")
	uid := string(operation.Spec.Subject.UID)
	r.Expect(operation.Name).To(MatchRegexp(`^w-busy-[0-9a-f]+-1$`))
	r.Expect(operation.Labels).To(Equal(map[string]string{
		v1alpha1.LabelSubjectName: "w", v1alpha1.LabelSubjectNamespace: "default", v1alpha1.LabelSubjectKind: "Widget", v1alpha1.LabelSubjectUID: uid,
		v1alpha1.LabelOwnerUID: "d-uid", v1alpha1.LabelOwnerName: "d", v1alpha1.LabelOwnerKind: "Deployment", v1alpha1.LabelOwnerGroup: "apps", v1alpha1.LabelOwnerVersion: "v1",
		v1alpha1.LabelOperation: "Busy", v1alpha1.LabelComponent: "test", v1alpha1.LabelRuleSet: "rules", v1alpha1.LabelPhase: "Active", v1alpha1.LabelClass: "Working",
	}))
	r.Expect(r.Kubectl(t, "get", "ifos", "--field-selector=spec.operation=Busy,spec.subject.namespace=default,status.phase=Active,status.class=Working")).
		To(MatchRegexp(`NAME +KIND +NAMESPACE +SUBJECT +OPERATION +PHASE +STARTED +COMPLETED +PROGRESS +MESSAGE\n\S+ +Widget +default +w +Busy +Active`))
	r.soon(r.metric(manager, `ifo_inflight_operations_active{class="Working"}`)).Should(Equal(1.0))

	subject := r.object("Widget", "{name: w, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: d, uid: d-uid}]}", "phase: Busy, unread: changed")
	r.expectSteady("w/Busy")
	r.Patch(t, subject, "status: {phase: Idle}")
	r.expectAfterGrace()

	r.soon(writes.seen).Should(Equal([]string{"ADDED Busy Active", "MODIFIED Busy Completed", "DELETED Busy Completed"}))
	for _, series := range []string{
		`ifo_inflight_operations_created_total{kind="Widget",operation="Busy"}`,
		`ifo_inflight_operations_completed_total{kind="Widget",operation="Busy"}`,
		`ifo_inflight_operation_outcomes_total{kind="Widget",operation="Busy",outcome="Ended"}`,
		`ifo_inflight_operation_duration_seconds_count{kind="Widget",operation="Busy"}`,
		`ifo_ruleset_ready{ruleset="rules"}`, "ifo_active_watches", "ifo_active_rulesets", "ifo_program_cache_size",
	} {
		r.soon(r.metric(manager, series)).Should(Equal(1.0), series)
	}
	r.soon(r.expectCondition).WithArguments("rules", "Ready=True/Watching").Should(HaveField("LastEvaluationTime", Not(BeNil())))
}

func TestAReferenceStyleRuleIsQuietOnASubjectWithNoStatus(t *testing.T) {
	r := newRig(t)
	manager := r.start()
	r.ApplyYAML(t, "{apiVersion: test.example/v1, kind: Widget, metadata: {name: new}}")
	r.ruleSet("rules", widgets+busyRule)
	r.widget("my-vm", "phase: Busy")
	r.expectReady("rules")
	r.expectRecords("my-vm/Busy")
	r.Expect(r.Kubectl(t, "get", "ifos", "-l", "ifo.kubevirt.io/subject-name=my-vm,ifo.kubevirt.io/subject-namespace=default")).To(ContainSubstring("Busy"))
	r.Expect(r.metric(manager, `ifo_ruleset_evaluation_errors_total{ruleset="rules"}`)()).To(BeZero())
}

func TestASubjectPassingBetweenOperationsNeverLooksIdle(t *testing.T) {
	r := newRig(t)
	writes := r.audit()
	r.start()
	r.ruleSet("rules", widgets+`rules:
- {operation: First, expression: "object.status.step == 1", outcomeExpression: "'Succeeded'"}
- {operation: Second, expression: "object.status.step == 2", outcomeExpression: "'Succeeded'"}`)
	r.expectReady("rules")
	r.widget("w", "step: 1")
	r.expectRecords("w/First")
	r.widget("w", "step: 2")
	r.soon(writes.seen).Should(Equal([]string{"ADDED First Active", "ADDED Second Active", "MODIFIED First Completed"}))

	// However brief, each occurrence is recorded.
	for range 5 {
		r.widget("w", "step: 1")
		r.widget("w", "step: 2")
	}
	r.soon(r.records).Should(And(HaveLen(12), ContainElement("w/Second"), Not(ContainElement("w/First"))))
}

func TestStallsAndEventsTellTheStory(t *testing.T) {
	r := newRig(t)
	manager := r.start()
	r.ruleSet("rules", widgets+"stallAfter: 1s\noutcomeExpression: \"'Failed'\"\n"+busyRule)
	r.widget("w", "phase: Busy")
	name := r.awaitActive("w").Name
	r.Kubectl(t, "wait", "--for=condition=Stalled", "ifo/"+name)
	r.Expect(r.metric(manager, `ifo_inflight_operations_stalled{kind="Widget",operation="Busy"}`)()).To(Equal(1.0))
	r.widget("w", "phase: Broken")
	r.Kubectl(t, "wait", "--for=condition=Completed", "ifo/"+name)
	r.soon(func() string { return r.Kubectl(t, "describe", "widget", "w") }).
		Should(And(ContainSubstring("Busy started"), ContainSubstring("Busy has taken longer than 1s"), ContainSubstring("Busy completed as Failed")))

	manager.Stop(t)
	r.start("EMIT_EVENTS=false")
	r.widget("silent", "phase: Busy")
	r.awaitActive("silent")
	r.Consistently(func() string { return r.Kubectl(t, "get", "events") }, 2*time.Second).ShouldNot(ContainSubstring("silent"))
}

func TestMessageAndProgressAreThrottledAndNodesAreNot(t *testing.T) {
	r := newRig(t)
	r.start()
	r.ruleSet("rules", widgets+"progressExpression: object.status.percent\nnodesExpression: object.status.?nodes\n"+busyRule)
	r.widget("w", "phase: Busy, percent: 1")
	r.Expect(r.awaitActive("w").Status.Nodes).To(BeNil())

	r.widget("w", "phase: Busy, percent: 2, nodes: []")
	r.soon(r.active("w")).Should(HaveField("Status.Nodes", Equal([]string{})))
	r.widget("w", "phase: Busy, percent: 3, nodes: []")
	r.Consistently(r.active("w"), 3*time.Second).Should(HaveField("Status.Progress", HaveValue(BeEquivalentTo(2))))
	r.Eventually(r.active("w"), 10*time.Second+reaction, poll).Should(HaveField("Status.Progress", HaveValue(BeEquivalentTo(3))))
}

func TestARecordChangedByHandIsPutBack(t *testing.T) {
	r := newRig(t)
	r.start()
	r.ruleSet("rules", widgets+"messageExpression: \"'working'\"\nlabels: {team: a}\n"+busyRule)
	r.widget("w", "phase: Busy")
	original := r.awaitActive("w")
	intact := And(
		HaveField("Name", original.Name), HaveField("Spec", Equal(original.Spec)), HaveField("Status.Message", "working"),
		HaveField("Status.Started", Equal(original.Status.Started)),
		HaveField("Labels", And(HaveKeyWithValue("mine", "kept"), HaveKeyWithValue("team", "a"), HaveKeyWithValue(v1alpha1.LabelPhase, "Active"))),
		HaveField("Annotations", HaveKeyWithValue("note", "kept")))

	for _, edit := range []string{
		"metadata: {labels: {mine: kept, team: b, ifo.kubevirt.io/phase: null}, annotations: {note: kept}}",
		"status: {message: edited}",
		"status: {phase: Completed, outcome: Ended}",
		"spec: {operation: Other, subject: {uid: other}}",
		"status: null",
	} {
		r.Patch(t, original.DeepCopy(), edit)
		r.soon(r.active("w")).Should(intact, edit)
	}
	// The API server admits this time, and Go's decoder does not.
	r.Kubectl(t, "patch", "ifo", original.Name, "--type=merge", "-p", `{"status":{"started":"2026-01-01t00:00:00z"}}`)
	r.soon(r.active("w")).Should(intact)
	r.delete(original)
	r.soon(r.active("w")).Should(And(intact, HaveField("UID", Not(Equal(original.UID)))))
	r.expectRecords("w/Busy")
}

func TestOddValuesStillMakeOneValidRecord(t *testing.T) {
	r := newRig(t)
	r.audit()
	r.start()
	name, operation := strings.Repeat("a.", 126)+"a", "Über "+strings.Repeat("x", 240)
	r.ruleSet(strings.Repeat("r", 253), widgets+fmt.Sprintf(`component: not a label/value
messageExpression: object.status.message
labels: {static: "also not/legal"}
labelExpressions: [{key: computed, expression: "object.status.?label"}, {key: broken, expression: object.status.missing}]
rules: [{operation: %q, expression: "true"}]`, operation))
	subject := r.widget(name, "label: 'first value!', message: "+strings.Repeat("é", 1<<19))

	first := r.awaitActive(name)
	r.Expect(len(first.Status.Message)).To(BeNumerically("<=", 1024))
	r.Expect(first.Labels).To(And(HaveKeyWithValue("computed", v1alpha1.LabelValue("first value!")), Not(HaveKey("broken"))))
	var selected v1alpha1.InFlightOperationList
	r.Expect(r.Client.List(t.Context(), &selected, client.MatchingLabels{v1alpha1.LabelSubjectName: v1alpha1.LabelValue(name)})).To(Succeed())
	r.Expect(selected.Items).To(HaveLen(1))

	r.Patch(t, subject, "status: {label: second}")
	r.soon(r.active(name)).Should(And(HaveField("UID", first.UID), HaveField("Labels", HaveKeyWithValue("computed", "second"))))
	r.Patch(t, subject, "status: {label: null}")
	r.soon(r.active(name)).Should(And(HaveField("UID", first.UID), HaveField("Labels", Not(HaveKey("computed")))))
}

func TestHistoryIsKeptByCountAndAgeAndOutlivesItsSubject(t *testing.T) {
	r := newRig(t)
	r.StartControllers(t, "garbagecollector")
	manager := r.start("MAX_COMPLETED_IFOS=2")
	r.ruleSet("rules", widgets+busyRule)
	var ended time.Time
	for _, name := range []string{"a", "b", "c"} {
		subject := r.widget(name, "phase: Busy")
		r.awaitActive(name)
		// Completion times are stored in whole seconds.
		r.soon(func() bool { return time.Now().Unix() > ended.Unix() }).Should(BeTrue())
		r.delete(subject)
		r.soon(r.records).Should(ContainElement(name + "/Busy SubjectDeleted"))
		ended = time.Now()
	}
	r.expectRecords("b/Busy SubjectDeleted", "c/Busy SubjectDeleted")
	r.expectSteady("b/Busy SubjectDeleted", "c/Busy SubjectDeleted")

	manager.Stop(t)
	const ttl = 3 * time.Second
	r.start("COMPLETED_IFO_TTL=" + ttl.String())
	r.expectRecords()
	r.widget("d", "phase: Busy")
	// The record is Completed for too short a time to be sure of seeing that in a list.
	since := &metav1.ListOptions{ResourceVersion: r.awaitActive("d").ResourceVersion}
	events, err := r.Client.Watch(t.Context(), &v1alpha1.InFlightOperationList{}, &client.ListOptions{Raw: since})
	r.Expect(err).NotTo(HaveOccurred())
	defer events.Stop()
	r.widget("d", "phase: Idle")
	var deletion watch.Event
	r.Eventually(events.ResultChan(), ttl+reaction, poll).Should(Receive(&deletion, HaveField("Type", watch.Deleted)))
	r.Expect(deletion.Object).To(And(
		HaveField("Status.Outcome", v1alpha1.OutcomeEnded),
		HaveField("Status.Completed.Time", BeTemporally("<=", time.Now().Add(-ttl)))))
	r.Expect(r.records()).To(BeEmpty())
}

func TestReachingTheActiveLimitPutsTheNamespaceInDoubt(t *testing.T) {
	r := newRig(t)
	r.start("MAX_ACTIVE_IFOS=2")
	r.ruleSet("rules", widgets+busyRule)
	first := r.widget("a", "phase: Busy")
	r.widget("b", "phase: Busy")
	r.expectRecords("a/Busy", "b/Busy")
	r.expectBeat()

	r.widget("c", "phase: Busy")
	status := r.expectCondition("rules", "Degraded=True/TooManyOperations")
	r.Expect(messageOf(status, v1alpha1.ConditionDegraded)).To(ContainSubstring("MAX_ACTIVE_IFOS (2)"))
	r.Expect(meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady)).To(BeTrue())
	r.Expect(status.DegradedNamespaces).To(ConsistOf("default"))
	r.expectBeat()
	r.expectRecords("a/Busy", "b/Busy")

	r.delete(first)
	r.expectRecords("a/Busy SubjectDeleted", "b/Busy", "c/Busy")
	r.expectReady("rules")
	r.expectBeat()
}
