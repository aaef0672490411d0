package schedule

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
)

// granted returns a world in which n1 has just been granted.
func granted(t *testing.T, arrange ...func(*world)) (*WithT, *world, string) {
	g, w := NewWithT(t), newWorld(t, "n1", "n2")
	for _, step := range arrange {
		step(w)
	}
	p := w.ask("n1")
	w.settle()
	g.Expect(w.status(p)).To(Equal("Granted/Clear"))
	return g, w, p
}

func TestTheSlotIsHeldUntilTheNodeHasRecovered(t *testing.T) {
	daemonSets := func(w *world, ready map[string]bool) { w.pods["n1"] = Fact[Pods]{Value: Pods{DaemonSets: ready}} }
	g, w, p := granted(t, func(w *world) { daemonSets(w, map[string]bool{"sys/csi": true, "sys/broken": false}) })
	awaits := func(what string) {
		t.Helper()
		w.settle()
		g.Expect(w.status(p)).To(Equal("Recovering/Released"))
		g.Expect(w.message(p)).To(HavePrefix("Waiting for " + what))
		g.Expect(w.slots()).To(ConsistOf("n1"))
	}
	w.cordon("n1", true)
	w.setReady("n1", corev1.ConditionUnknown)
	daemonSets(w, map[string]bool{"sys/csi": false, "sys/broken": false})
	w.release(p)
	awaits("the node to be Ready")
	w.setReady("n1", corev1.ConditionTrue)
	awaits("the node to be uncordoned")
	w.cordon("n1", false)
	w.after(59 * time.Second)
	awaits("the node to stay Ready until 2026-06-01T12:01:00Z")
	w.after(time.Second)
	awaits("the pod of DaemonSet sys/csi to be ready")
	w.renew("n1")
	daemonSets(w, map[string]bool{"sys/csi": true, "sys/broken": false})
	w.after(time.Minute)
	awaits("the node to renew its Lease")

	w.leases["n1"]++
	w.pass(nil)
	g.Expect(w.status(p)).To(Equal("Completed/Recovered"))
	g.Expect(w.slots()).To(ConsistOf("n1"), "the permit is Completed before its slot is freed")
	w.pass(nil)
	g.Expect(w.slots()).To(BeEmpty())
}

func TestAnyBreakMakesTheNodeSettleAfresh(t *testing.T) {
	for name, interrupt := range map[string]func(*world){
		"one that was seen": func(w *world) {
			w.setReady("n1", corev1.ConditionFalse)
			w.settle()
			w.setReady("n1", corev1.ConditionTrue)
		},
		"one that nobody saw": func(w *world) { w.setReady("n1", corev1.ConditionTrue) },
		"a quick reboot":      func(w *world) { w.editNode("n1", func(node *corev1.Node) { node.Status.NodeInfo.BootID = "new" }) },
	} {
		t.Run(name, func(t *testing.T) {
			g, w, p := granted(t, func(w *world) {
				w.addPolicy("quick", "settleFor: 10s")
				w.addPolicy("slow", "settleFor: 2m")
			})
			w.release(p)
			w.settle()
			w.after(time.Minute)
			interrupt(w)
			w.settle()
			w.after(119 * time.Second)
			w.renew("n1")
			g.Expect(w.status(p)).To(Equal("Recovering/Released"))
			w.after(time.Second)
			w.renew("n1")
			g.Expect(w.status(p)).To(Equal("Completed/Recovered"))
		})
	}
}

func TestANodeThatBeganCordonedMayStaySo(t *testing.T) {
	g, w, p := granted(t, func(w *world) { w.cordon("n1", true) })
	w.finish(p)
	g.Expect(w.status(p)).To(Equal("Completed/Recovered"))
}

func TestAMissingDaemonSetPodIsAwaitedOnlyWhileItsDaemonSetIsShort(t *testing.T) {
	g, w, p := granted(t, func(w *world) { w.pods["n1"] = Fact[Pods]{Value: Pods{DaemonSets: map[string]bool{"sys/csi": true}}} })
	w.pods["n1"], w.due["n1/sys/csi"] = Fact[Pods]{}, true
	w.finish(p)
	g.Expect(w.message(p)).To(ContainSubstring("DaemonSet sys/csi"))
	w.due["n1/sys/csi"] = false
	w.settle()
	w.renew("n1")
	g.Expect(w.status(p)).To(Equal("Completed/Recovered"))
}

func TestDeletingAGrantedPermitIsARelease(t *testing.T) {
	g, w, p := granted(t)
	next := w.ask("n2")
	w.cordon("n1", true)
	delete(w.permits, p)
	w.settle()
	g.Expect(w.message(next)).To(HaveSuffix("n1 is still cordoned after its MaintenancePermit was deleted"))
	w.cordon("n1", false)
	w.after(time.Minute)
	g.Expect(w.status(next)).To(Equal("Waiting/BudgetUsed"))
	w.renew("n1")
	g.Expect(w.status(next)).To(Equal("Granted/Clear"))
}

func TestDeletingTheNodeFreesItsSlot(t *testing.T) {
	g, w, p := granted(t)
	delete(w.nodes, "n1")
	w.settle()
	g.Expect(w.status(p)).To(Equal("Completed/NodeDeleted"))
	g.Expect(w.slots()).To(BeEmpty())

	g, w, p = granted(t)
	w.addNode("n1")
	w.settle()
	g.Expect(w.status(p)).To(Equal("Granted/Clear"), "a node that registers again at once is still in its holder's hands")
}

func TestAnOverduePermitCompletesOnlyOnAHealthySchedulableNode(t *testing.T) {
	g, w, p := granted(t, func(w *world) { w.cordon("n1", true) })
	w.after(time.Hour - time.Second)
	w.renew("n1")
	g.Expect(Overdue(w.permits[p].Status)).To(BeFalse())
	w.after(time.Second)
	g.Expect(Overdue(w.permits[p].Status)).To(BeTrue())

	for _, unwell := range []func(){
		func() {},
		func() { w.cordon("n1", false); w.setReady("n1", corev1.ConditionUnknown) },
	} {
		unwell()
		w.after(time.Hour)
		w.renew("n1")
		g.Expect(w.status(p)).To(Equal("Granted/Clear"))
		g.Expect(w.message(p)).To(HavePrefix("Overdue since 2026-06-01T13:00:00Z"))
	}

	w.setReady("n1", corev1.ConditionTrue)
	w.settle()
	w.after(time.Minute)
	w.renew("n1")
	g.Expect(w.status(p)).To(Equal("Completed/Expired"))
	g.Expect(Overdue(w.permits[p].Status)).To(BeFalse())
	g.Expect(w.slots()).To(BeEmpty())
}

func TestALateReleaseStartsTheSettlingAgain(t *testing.T) {
	g, w, p := granted(t)
	w.after(time.Hour)
	w.after(time.Minute)
	w.release(p)
	w.renew("n1")
	g.Expect(w.message(p)).To(HavePrefix("Waiting for the node to stay Ready"))
	g.Expect(Overdue(w.permits[p].Status)).To(BeTrue())
}

func TestRaisingTheDurationEndsOverdue(t *testing.T) {
	g, w, p := granted(t)
	w.after(time.Hour)
	w.editPermit(p, func(request *v1alpha1.MaintenancePermit) { request.Spec.Duration = "3h" })
	w.after(time.Hour)
	w.renew("n1")
	g.Expect(w.status(p)).To(Equal("Granted/Clear"))
	g.Expect(Overdue(w.permits[p].Status)).To(BeFalse())
}

func TestACompletedPermitIsKeptForADay(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1")
	p := w.ask("n1")
	w.release(p)
	w.settle()
	g.Expect(w.status(p)).To(Equal("Completed/Withdrawn"))
	g.Expect(w.permits[p].Status.Granted).To(BeNil())

	w.release(p)
	w.after(24*time.Hour - time.Second)
	g.Expect(meta.FindStatusCondition(w.permits[p].Status.Conditions, v1alpha1.ConditionCompleted).ObservedGeneration).To(Equal(w.permits[p].Generation))
	idle := w.pass(nil)
	g.Expect(idle.Active).To(BeFalse())
	g.Expect(idle.NextExpiry).To(Equal(monday.Add(24 * time.Hour)))
	w.after(time.Second)
	g.Expect(w.permits).To(BeEmpty())
}

func TestTheSchedulerIsNotIdleWhileATaintIsLeft(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1")
	w.setBusy("n1", true)
	p := w.ask("n1")
	w.settle()
	delete(w.permits, p)
	// The state is stored, and the write to the node fails.
	w.writeState(*w.decide(w.read()).State, w.stateVersion)
	g.Expect(w.tainted()).To(ConsistOf("n1"))

	g.Expect(w.pass(nil).Active).To(BeTrue())
	g.Expect(w.tainted()).To(BeEmpty())
	g.Expect(w.pass(nil).Active).To(BeFalse())
}

func TestAPermitForEvictionLastsAsLongAsTheDrain(t *testing.T) {
	for name, c := range map[string]struct {
		then             func(w *world, p string)
		waiting, granted string
	}{
		"uncordoned":   {func(w *world, _ string) { w.cordon("n1", false) }, "Completed/Withdrawn", "Recovering/Released"},
		"deleted":      {func(w *world, _ string) { delete(w.nodes, "n1") }, "Completed/Withdrawn", "Completed/NodeDeleted"},
		"not yet idle": {func(w *world, _ string) { w.now = w.now.Add(10*time.Minute - time.Second) }, "Waiting/Busy", "Granted/Clear"},
		"abandoned":    {func(w *world, _ string) { w.now = w.now.Add(10 * time.Minute) }, "Completed/Withdrawn", "Recovering/Released"},
		"emptied":      {func(w *world, _ string) { w.now = w.now.Add(time.Hour); w.pods["n1"] = Fact[Pods]{} }, "Waiting/Busy", "Granted/Clear"},
		"still evicting": {func(w *world, p string) {
			w.now = w.now.Add(15 * time.Minute)
			w.editPermit(p, func(request *v1alpha1.MaintenancePermit) {
				request.Annotations = map[string]string{v1alpha1.AnnotationLastEviction: w.now.Add(-9 * time.Minute).Format(time.RFC3339)}
			})
		}, "Waiting/Busy", "Granted/Clear"},
	} {
		for busy, want := range map[bool]string{true: c.waiting, false: c.granted} {
			w := newWorld(t, "n1")
			w.cordon("n1", true)
			w.setBusy("n1", busy)
			p := w.ask("n1", forEviction)
			w.settle()
			c.then(w, p)
			w.settle()
			NewWithT(t).Expect(w.status(p)).To(Equal(want), name)
		}
	}
}

func TestAPermitForEvictionHasAVerdictOfItsOwn(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1")
	w.cordon("n1", true)
	w.setBusy("n1", true)
	w.verdicts[Question{Node: "n1", ForEviction: true}] = gate.Report{Verdict: gate.Clear}
	ordinary, eviction := w.ask("n1"), w.ask("n1", forEviction)
	w.settle()
	g.Expect(w.status(ordinary)).To(Equal("Waiting/Busy"))
	g.Expect(w.status(eviction)).To(Equal("Granted/Clear"))
}
