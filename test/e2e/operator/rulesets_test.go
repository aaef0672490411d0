package operator

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

func TestAnEditAppliesToExistingSubjects(t *testing.T) {
	r := newRig(t)
	r.audit()
	r.define("Gadget", "gadgets", "v1")
	r.grant("gadgets", "", "get, list, watch")
	r.start()
	r.ruleSet("rules", widgets+busyRule)
	r.object("Widget", "{name: both, labels: {tier: gold}}", "phase: Busy, unread: true")
	r.widget("old", "phase: Busy, unread: false")
	r.widget("new", "phase: Idle, unread: true")
	r.object("Gadget", "{name: g}", "phase: Busy")
	r.expectRecords("both/Busy", "old/Busy")
	before := r.awaitActive("both")

	otherField := "rules: [{operation: Busy, class: Waiting, expression: object.status.unread}]\n"
	r.ruleSet("rules", widgets+otherField)
	r.expectAfterGrace("both/Busy", "old/Busy Ended", "new/Busy")
	r.soon(r.active("both")).Should(And(HaveField("UID", before.UID), HaveField("Status.Class", v1alpha1.ClassWaiting)))

	r.ruleSet("rules", widgets+otherField+"selector: {matchLabels: {tier: gold}}")
	r.expectRecords("both/Busy", "old/Busy Ended", "new/Busy Untracked")

	retargeted := r.ruleSet("rules", gadgets+busyRule)
	r.expectRecords("both/Busy Untracked", "old/Busy Ended", "new/Busy Untracked", "g/Busy")

	r.delete(retargeted)
	r.soon(r.records).Should(ContainElement("g/Busy Untracked"))
	r.ruleSet("rules", gadgets+busyRule)
	r.Expect(r.awaitActive("g").Name).To(HaveSuffix("-2"))
	r.expectReady("rules")
}

func TestRuleSetsShareOneWatchOnlyWhileTheyWantIt(t *testing.T) {
	r := newRig(t)
	proxy, _ := r.startSabotaged()
	first := r.ruleSet("a", widgets+"component: first\n"+busyRule)
	second := r.ruleSet("b", widgets+"component: second\n"+busyRule)
	r.widget("w", "phase: Busy")
	r.soon(r.active("w")).Should(HaveField("Status.DetectedBy", Equal([]string{"a", "b"})))
	before := r.awaitActive("w")
	r.soon(proxy.countWatches("widgets")).Should(Equal(1))

	r.delete(first)
	r.soon(r.active("w")).Should(And(HaveField("UID", before.UID), HaveField("Spec.RuleSet", "b"), HaveField("Spec.Component", "second")))
	r.delete(second)
	r.expectRecords("w/Busy Untracked")
	r.soon(proxy.countWatches("widgets")).Should(BeZero())
}

func TestAHundredCyclesLeakNothing(t *testing.T) {
	r := newRig(t)
	r.define("Gadget", "gadgets", "v1")
	r.grant("gadgets", "", "get, list, watch")
	profiled, profiler := options("RETAIN_COMPLETED_IFOS=false", "EMIT_EVENTS=false"), controlplane.FreeAddress(t)
	profiled.Args = []string{"--pprof-bind-address=" + profiler}
	manager := r.StartManager(t, profiled)
	r.widget("w", "phase: Busy")
	r.object("Gadget", "{name: g}", "phase: Busy")

	cycle := func(n int) {
		rule := func(operation string) string {
			return fmt.Sprintf("rules: [{operation: %s, expression: \"object.status.phase != 'cycle %d'\"}]", operation, n)
		}
		name := fmt.Sprint("moving-", n)
		r.ruleSet(name, widgets+rule("Moving"))
		leaving := r.ruleSet("leaving", widgets+rule("Leaving"))
		r.expectRecords("w/Moving", "w/Leaving")
		r.delete(leaving)
		r.ruleSet(name, widgets+rule("Edited"))
		r.soon(r.records).Should(ContainElement("w/Edited"))
		moved := r.ruleSet(name, gadgets+rule("Edited"))
		r.expectRecords("g/Edited")
		r.delete(moved)
		r.expectRecords()
	}
	liveHeap := func() (bytes float64) {
		// The second collection empties the pools that the first only marks.
		for range 2 {
			profile, err := controlplane.Get(t.Context(), "http://"+profiler+"/debug/pprof/heap?gc=1&debug=1")
			r.Expect(err).NotTo(HaveOccurred())
			_, statistic, _ := strings.Cut(profile, "# HeapAlloc = ")
			r.Expect(fmt.Sscan(statistic, &bytes)).To(Equal(1))
		}
		return bytes
	}
	goroutines := r.metric(manager, "go_goroutines")

	for n := range 5 {
		cycle(-1 - n)
	}
	r.expectBeat()
	heapBefore, goroutinesBefore := liveHeap(), goroutines()
	r.Expect(goroutinesBefore).To(BeNumerically(">", 0))
	for n := range 100 {
		cycle(n)
	}
	r.soon(goroutines).Should(BeNumerically("<=", goroutinesBefore))
	// One leaked watch per cycle would hold over 3 MiB in read buffers alone.
	r.soon(liveHeap).Should(BeNumerically("<", heapBefore+512<<10))
	r.soon(r.metric(manager, "ifo_program_cache_size")).Should(BeZero())
	r.soon(func() string { return manager.Metrics(t) }).ShouldNot(ContainSubstring("moving-"))
	t.Logf("goroutines %v -> %v, live heap %.0f -> %.0f bytes", goroutinesBefore, goroutines(), heapBefore, liveHeap())
}

func TestABadRuleHarmsNoSibling(t *testing.T) {
	const sibling = "\n- {operation: Busy, expression: \"object.status.phase == 'Busy'\"}"
	r := newRig(t)
	manager := r.start()
	r.ruleSet("rules", widgets+"rules:\n- {operation: Counting, expression: object.status.count > 0}"+sibling)
	r.widget("w", "phase: Busy, count: 1")
	r.expectRecords("w/Counting", "w/Busy")

	for n := range 50 {
		r.widget("w", fmt.Sprintf("phase: Idle, tick: %d", n))
	}
	status := r.expectCondition("rules", "Degraded=True/EvaluationFailed")
	r.Expect(messageOf(status, v1alpha1.ConditionDegraded)).To(And(ContainSubstring("Counting"), ContainSubstring("Widget default/w"), ContainSubstring("count")))
	r.Expect(conditionsOf(status)).To(ContainElement("Ready=True/Watching"))
	r.expectAfterGrace("w/Counting", "w/Busy Ended")
	r.soon(r.metric(manager, `ifo_ruleset_evaluation_errors_total{ruleset="rules"}`)).Should(Equal(50.0))
	r.Expect(strings.Count(manager.Logs(), "cannot be evaluated")).To(Equal(1))

	r.widget("w", "phase: Idle, count: 1")
	r.expectReady("rules")

	r.ruleSet("rules", widgets+"rules:\n- {operation: Counting, expression: 'object.status.count >'}"+sibling)
	status = r.expectCondition("rules", "Stalled=True/InvalidRule")
	r.Expect(conditionsOf(status)).To(ConsistOf("Ready=False/InvalidRule", "Validated=False/InvalidRule", "Stalled=True/InvalidRule", "InvalidRule=True/InvalidRule"))
	r.Expect(messageOf(status, v1alpha1.ConditionInvalidRule)).To(HavePrefix("spec.rules[0].expression: 1:22"))
	r.widget("w", "phase: Busy, count: 0")
	r.expectRecords("w/Counting", "w/Busy Ended", "w/Busy")
	r.expectSteady("w/Counting", "w/Busy Ended", "w/Busy")
}

func TestARuleThatKeepsHittingTheCostLimitIsSetAsideAndTriedAgain(t *testing.T) {
	r := newRig(t)
	r.start("REQUEUE_INTERVAL=4s")
	r.ruleSet("rules", widgets+`rules:
- {operation: Costly, expression: "lists.range(object.status.size).exists(a, lists.range(100).exists(b, a + b < 0))"}
- {operation: Busy, expression: "object.status.phase == 'Busy'"}`)
	r.expectReady("rules")
	for n := range 200 {
		r.widget("big", fmt.Sprintf("phase: Idle, size: %d", 500+n))
	}
	r.widget("w", "phase: Busy, size: 0")
	r.expectRecords("w/Busy")
	// The rule may have been tried again just now, and only further events set it aside once more.
	size := 700
	r.soon(func() string {
		size++
		r.widget("big", fmt.Sprintf("phase: Idle, size: %d", size))
		return messageOf(r.expectCondition("rules", "Degraded=True/EvaluationFailed"), v1alpha1.ConditionDegraded)
	}).Should(ContainSubstring("set aside: cost limit"))

	r.widget("big", "phase: Idle, size: 0")
	r.Eventually(func() []string { return conditionsOf(r.expectCondition("rules", "Ready=True/Watching")) }, 10*time.Second+reaction, poll).Should(HaveLen(2))
	r.expectRecords("w/Busy")
}

func TestASlipInAnEditEndsNothing(t *testing.T) {
	r := newRig(t)
	r.start()
	r.ruleSet("rules", widgets+busyRule)
	r.widgetOnRecord("w")
	for _, slip := range []struct{ spec, want string }{
		{widgets + "namespaces: [Default]\n", "Stalled=True/InvalidRule"},
		{widgets + "selector: {matchExpressions: [{key: a, operator: Near}]}\n", "Stalled=True/InvalidRule"},
		{"optional: true\n" + strings.Replace(widgets, "widgets", "Widget", 1), "Stalled=True/TargetMisnamed"},
		{"optional: true\n" + strings.Replace(widgets, "widgets", "widgets/status", 1), "Stalled=True/TargetMisnamed"},
	} {
		r.ruleSet("rules", slip.spec+busyRule)
		r.expectCondition("rules", slip.want)
		r.expectSteady("w/Busy")
	}
}

func TestLastEvaluationTimeDoesNotFollowEveryEvent(t *testing.T) {
	r := newRig(t)
	r.start()
	r.ruleSet("rules", widgets+busyRule)
	lastEvaluation := func() *metav1.Time { return r.expectCondition("rules", "Ready=True/Watching").LastEvaluationTime }
	r.Expect(lastEvaluation()).To(BeNil())
	r.widgetOnRecord("first")
	r.soon(lastEvaluation).ShouldNot(BeNil())
	first := lastEvaluation()
	r.expectBeat()
	r.widgetOnRecord("second")
	r.Consistently(lastEvaluation, beatGap, poll).Should(Equal(first))
}
