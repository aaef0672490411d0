package schedule

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
)

func TestAGrantComesAfterSlotTaintProofAndVerdict(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1")
	p := w.ask("n1")

	g.Expect(w.pass(nil).Prove).To(BeEmpty(), "no proof before the taint is stored")
	g.Expect(w.slots()).To(ConsistOf("n1"))
	g.Expect(w.tainted()).To(ConsistOf("n1"))
	g.Expect(w.nodes["n1"].Spec.Unschedulable).To(BeFalse(), "a cordon is no substitute")

	tickets := w.pass(nil).Prove
	g.Expect(tickets).To(HaveLen(1))
	g.Expect(w.status(p)).To(Equal("Waiting/Checking"))
	g.Expect(w.nodes["n1"].Spec.Taints[0].Value).To(BeEmpty())

	w.pass(tickets)
	g.Expect(w.status(p)).To(Equal("Granted/Clear"))
	g.Expect(w.nodes["n1"].Spec.Taints).To(ConsistOf(HaveField("Value", v1alpha1.TaintValueGranted)))
	g.Expect(w.permits[p].Status.Granted.Time).To(Equal(monday))
}

func TestAProofCountsOnlyForWhatItFollowed(t *testing.T) {
	for name, meanwhile := range map[string]func(w *world){
		"it finds work": func(w *world) { w.setBusy("n1", true) },
		"the taint was taken off and put back": func(w *world) {
			w.editNode("n1", func(node *corev1.Node) { node.Spec.Taints = nil })
			w.now = w.now.Add(2 * time.Second)
			w.pass(nil)
		},
		"the slot was lost and regained": func(w *world) {
			w.setBusy("n1", true)
			w.pass(nil)
			w.setBusy("n1", false)
			w.now = w.now.Add(time.Millisecond)
			w.pass(nil)
		},
		"another node has failed":  func(w *world) { w.setReady("n2", corev1.ConditionUnknown) },
		"a policy has been frozen": func(w *world) { w.addPolicy("freeze", "frozen: true") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "n1", "n2")
			p := w.ask("n1")
			w.pass(nil)
			tickets := w.pass(nil).Prove
			meanwhile(w)
			w.pass(tickets)
			NewWithT(t).Expect(w.status(p)).To(HavePrefix("Waiting/"))
		})
	}

	t.Run("a second holder asked after it began", func(t *testing.T) {
		g, w := NewWithT(t), newWorld(t, "n1")
		first := w.ask("n1")
		w.pass(nil)
		tickets := w.pass(nil).Prove
		second := w.ask("n1", byDay)
		w.pass(tickets)
		g.Expect(w.status(first)).To(Equal("Granted/Clear"))
		g.Expect(w.status(second)).To(Equal("Waiting/Checking"))
	})
}

func TestTheTaintGoesForGood(t *testing.T) {
	setTaint := func(w *world, keys ...string) {
		w.editNode("n1", func(node *corev1.Node) {
			for _, key := range keys {
				node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
			}
		})
	}
	for name, end := range map[string]func(w *world, p string){
		"on a cordon":        func(w *world, _ string) { w.cordon("n1", true) },
		"on a removal taint": func(w *world, _ string) { setTaint(w, "karpenter.sh/disrupted") },
		"on release":         (*world).release,
		"on deletion":        func(w *world, p string) { delete(w.permits, p) },
	} {
		t.Run(name, func(t *testing.T) {
			g, w := NewWithT(t), newWorld(t, "n1")
			setTaint(w, "dedicated")
			p := w.ask("n1")
			w.settle()
			g.Expect(w.tainted()).To(ConsistOf("n1"))

			end(w, p)
			w.settle()
			g.Expect(w.tainted()).To(BeEmpty())
			g.Expect(w.nodes["n1"].Spec.Taints[0].Key).To(Equal("dedicated"))

			w.editNode("n1", func(node *corev1.Node) { node.Spec = corev1.NodeSpec{} })
			w.settle()
			g.Expect(w.tainted()).To(BeEmpty())
		})
	}
}

func TestATaintThatNothingExplainsIsRemoved(t *testing.T) {
	w := newWorld(t, "n1")
	w.editNode("n1", func(node *corev1.Node) {
		node.Spec.Taints = []corev1.Taint{{Key: v1alpha1.TaintMaintenance, Effect: corev1.TaintEffectNoSchedule}}
	})
	w.settle()
	NewWithT(t).Expect(w.tainted()).To(BeEmpty())
}

func TestAPausedSchedulerCannotGrantASlotThatHasMovedOn(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1", "n2")
	first, second := w.ask("n1"), w.ask("n2")
	w.pass(nil)
	input := w.read()
	input.Proven = w.decide(input).Prove
	paused := w.decide(input)
	g.Expect(paused.Updates).To(HaveLen(1))
	g.Expect(w.writeState(*paused.State, w.stateVersion)).To(BeTrue())

	w.setBusy("n1", true)
	w.settle()
	g.Expect(w.status(second)).To(Equal("Granted/Clear"))

	g.Expect(w.writeStatus(paused.Updates[0])).To(BeFalse())
	g.Expect(w.status(first)).To(Equal("Waiting/BudgetUsed"))
}

func TestLostSlotsAreRebuiltFromThePermits(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1", "n2")
	w.ask("n1")
	w.settle()
	w.state = State{}
	second := w.ask("n2")
	w.settle()
	g.Expect(w.slots()).To(ConsistOf("n1"))
	g.Expect(w.status(second)).To(Equal("Waiting/BudgetUsed"))
}

func TestCannotTellGrantsNothingAndAGrantIsNeverTakenBack(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1", "n2")
	blind := gate.Unanswered(gate.Doubt{Message: "ruleset job-rules is not Ready"})
	w.setVerdict("n1", blind)
	p := w.ask("n1")
	w.settle()
	g.Expect(w.status(p)).To(Equal("Waiting/CannotTell"))
	g.Expect(w.message(p)).To(ContainSubstring("ruleset job-rules is not Ready"))
	g.Expect(append(w.slots(), w.tainted()...)).To(BeEmpty())

	w.setBusy("n1", false)
	w.pods["n1"] = Fact[Pods]{Err: errors.New("pods is forbidden")}
	w.settle()
	g.Expect(w.status(p)).To(Equal("Waiting/CannotTell"))
	g.Expect(w.message(p)).To(ContainSubstring("pods is forbidden"))

	delete(w.pods, "n1")
	w.settle()
	g.Expect(w.status(p)).To(Equal("Granted/Clear"))

	w.setVerdict("n1", blind)
	w.setReady("n2", corev1.ConditionFalse)
	w.addPolicy("freeze", "frozen: true")
	w.after(time.Minute)
	g.Expect(w.status(p)).To(Equal("Granted/Clear"))
}

func TestWhatHoldsAPermitIsNamedAndOnlyForcePassesIt(t *testing.T) {
	for _, c := range []struct{ policy, status, message string }{
		{`frozen: true`, "Waiting/Frozen", "Policy night is frozen"},
		{`windows: [{schedule: "0 22 * * *", duration: 6h, timeZone: Europe/Oslo}]`, "Waiting/OutsideWindow", "opens at 2026-06-01T22:00:00+02:00"},
		{`windows: [{schedule: "nightly", duration: 6h}]`, "Waiting/InvalidPolicy", "policy night is invalid: spec.windows[0].schedule"},
		{`nodeSelector: {matchExpressions: [{key: pool, operator: Near}]}`, "Waiting/InvalidPolicy", "spec.nodeSelector"},
		{`maxUnavailable: 0`, "Waiting/BudgetUsed", "At most 0 nodes may be out under policy night"},
	} {
		g, w := NewWithT(t), newWorld(t, "n1")
		w.addPolicy("lax", "maxUnavailable: 5")
		w.addPolicy("night", c.policy)
		p := w.ask("n1")
		w.settle()
		g.Expect(w.status(p)).To(Equal(c.status))
		g.Expect(w.message(p)).To(ContainSubstring(c.message))
		g.Expect(append(w.slots(), w.tainted()...)).To(BeEmpty())

		w.setBusy("n1", true)
		w.pods["n1"] = Fact[Pods]{Err: errors.New("pods is forbidden")}
		w.editPermit(p, func(request *v1alpha1.MaintenancePermit) { forced(&request.Spec) })
		w.pass(nil)
		g.Expect(w.status(p)).To(Equal("Granted/Forced"))
		g.Expect(w.slots()).To(ConsistOf("n1"))
		g.Expect(w.tainted()).To(ConsistOf("n1"))
	}
}

func TestAMissingNodeIsNotGrantedEvenByForce(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1")
	p := w.ask("n9", forced)
	w.settle()
	g.Expect(w.status(p)).To(Equal("Waiting/NodeNotFound"))
	g.Expect(w.message(p)).To(Equal("There is no node named n9"))
	g.Expect(w.slots()).To(BeEmpty())
}

func TestAWindowBoundsTheGrantAndNotTheWork(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1", "n2")
	w.addPolicy("night", `windows: [{schedule: "0 13 * * *", duration: 10m}]`)
	first, second := w.ask("n1"), w.ask("n2")
	w.after(time.Hour)
	w.after(10 * time.Minute)
	g.Expect(w.status(first)).To(Equal("Granted/Clear"))
	w.finish(first)
	g.Expect(w.status(second)).To(Equal("Waiting/OutsideWindow"))
}

func TestANodeThatWasAlreadyDownIsGrantedForRepair(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1", "n2", "n3")
	w.addPolicy("night", `windows: [{schedule: "0 22 * * *", duration: 1h}]`)
	w.setBusy("n1", true)
	askedBefore := w.ask("n2")
	w.after(time.Second)
	for node := range w.nodes {
		w.setReady(node, corev1.ConditionUnknown)
	}
	w.label("n3", "pool", "cold")
	w.addPolicy("cold", `{nodeSelector: {matchLabels: {pool: cold}}, frozen: true}`)
	w.after(time.Minute)
	repair, frozen := w.ask("n1"), w.ask("n3")

	w.after(4*time.Minute - time.Second)
	g.Expect(w.status(repair)).To(HavePrefix("Waiting/"), "a brief partition grants nothing")
	w.after(time.Second)
	g.Expect(w.status(repair)).To(Equal("Granted/Repair"))
	g.Expect(w.status(askedBefore)).To(HavePrefix("Waiting/"))
	g.Expect(w.status(frozen)).To(Equal("Waiting/Frozen"))
}

func TestABlockedNodeGivesWayToAClearOne(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1", "n2")
	w.setBusy("n1", true)
	blocked := w.ask("n1")
	w.settle()
	g.Expect(w.status(blocked)).To(Equal("Waiting/Busy"))
	g.Expect(w.message(blocked)).To(Equal("Waiting for Running of Job/ci/on-n1. New pods are kept off the node until 2026-06-01T12:10:00Z"))
	g.Expect(w.permits[blocked].Status.Blockers).To(ConsistOf(v1alpha1.PermitBlocker{Name: "job-n1", Operation: "Running", Subject: "Job/ci/on-n1"}))
	g.Expect(w.slots()).To(BeEmpty())

	later := w.ask("n2")
	w.settle()
	g.Expect(w.status(later)).To(Equal("Granted/Clear"))
	g.Expect(w.tainted()).To(ConsistOf("n2"), "the drained pods may need n1")

	w.finish(later)
	g.Expect(w.tainted()).To(ConsistOf("n1"))
	w.setBusy("n1", false)
	w.settle()
	g.Expect(w.status(blocked)).To(Equal("Granted/Clear"))
	g.Expect(w.permits[blocked].Status.Blockers).To(BeEmpty())
	w.finish(blocked)
	g.Expect(w.permits[blocked].Status.WaitedFor).To(ConsistOf(HaveField("Subject", "Job/ci/on-n1")), "the record says what it waited for")
}

func TestBlockedNodesAreTaintedInTurnsThatGrow(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1", "n2")
	w.setBusy("n1", true)
	w.setBusy("n2", true)
	w.ask("n2")
	younger := w.ask("n1")
	w.settle()
	expect := func(lasting time.Duration, nodes ...any) {
		t.Helper()
		g.Expect(w.tainted()).To(ConsistOf(nodes...))
		w.after(lasting - time.Second)
		g.Expect(w.tainted()).To(ConsistOf(nodes...))
		g.Expect(w.slots()).To(BeEmpty())
		w.after(time.Second)
	}
	expect(10*time.Minute, "n2")
	expect(10*time.Minute, "n1")
	delete(w.permits, younger)
	for _, minutes := range []int{20, 40, 80, 80} {
		expect(time.Duration(minutes)*time.Minute, "n2")
		expect(5 * time.Minute)
	}
}

func TestANodeIsNotTaintedForWorkElsewhere(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1")
	upgrade := &v1alpha1.InFlightOperation{Status: v1alpha1.InFlightOperationStatus{ClusterWide: true}}
	w.setVerdict("n1", gate.Report{Verdict: gate.Busy, Blockers: []*v1alpha1.InFlightOperation{upgrade}})
	p := w.ask("n1")
	w.settle()
	g.Expect(w.status(p)).To(Equal("Waiting/Busy"))
	g.Expect(w.tainted()).To(BeEmpty())
}
