package schedule

import (
	"errors"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

func TestWhatTheBudgetCounts(t *testing.T) {
	empty := func(w *world) {
		w.cordon("other", true)
		w.pods["other"] = Fact[Pods]{}
	}
	park := func(w *world, value string) {
		w.editNode("other", func(node *corev1.Node) { node.Annotations = map[string]string{v1alpha1.AnnotationParked: value} })
	}
	fail := func(w *world) { w.setReady("other", corev1.ConditionUnknown) }
	for _, c := range []struct {
		name    string
		arrange func(*world)
		// why is "" if the other node does not count.
		why string
	}{
		{"a healthy node", func(*world) {}, ""},
		{"a granted node", func(w *world) { w.ask("other", byDay); w.settle() }, "other is granted to day"},
		{"a forced node", func(w *world) { w.ask("other", forced); w.settle() }, "other is granted to night"},
		{"a released node", func(w *world) { p := w.ask("other"); w.settle(); w.release(p) }, "other is recovering"},
		{"a node that is not Ready", fail, "other is not Ready"},
		{"a cordoned node with its pods", func(w *world) { w.cordon("other", true) }, ""},
		{"a cordoned and emptied node", empty, "other is cordoned and empty"},
		{"the same with a permit waiting", func(w *world) { empty(w); w.setBusy("other", true); w.ask("other") }, ""},
		{"a cordoned node whose pods are unknown", func(w *world) { empty(w); w.pods["other"] = Fact[Pods]{Err: errors.New("timeout")} },
			"other is cordoned, and its pods cannot be read"},
		{"a node that is joining", func(w *world) {
			w.setReady("other", corev1.ConditionFalse)
			w.editNode("other", func(node *corev1.Node) { node.CreationTimestamp = metav1.NewTime(w.now.Add(time.Second)) })
		}, ""},
		{"a node that failed just after it joined", func(w *world) {
			w.setReady("other", corev1.ConditionFalse)
			w.editNode("other", func(node *corev1.Node) { node.CreationTimestamp = metav1.NewTime(w.now.Add(-time.Second)) })
		}, "other is not Ready"},
		{"a node that has never reported", func(w *world) { w.editNode("other", func(node *corev1.Node) { node.Status.Conditions = nil }) }, ""},
		{"a parked node", func(w *world) { fail(w); park(w, "waiting for a disk") }, ""},
		{"a parked node with a slot", func(w *world) { w.ask("other"); w.settle(); park(w, "") }, ""},
		{"a node that is parked=false", func(w *world) { fail(w); park(w, "false") }, "other is not Ready"},
		{"the node itself, down", func(w *world) { w.setReady("n1", corev1.ConditionFalse) }, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			g, w := NewWithT(t), newWorld(t, "n1", "other")
			c.arrange(w)
			p := w.ask("n1")
			w.settle()
			if c.why == "" {
				g.Expect(w.status(p)).To(Equal("Granted/Clear"))
			} else {
				g.Expect(w.status(p)).To(Equal("Waiting/BudgetUsed"))
				g.Expect(w.message(p)).To(Equal("At most 1 node may be out with no policy, and " + c.why))
			}
		})
	}
}

func TestAPoolThatWasCordonedFirstGoesOneAtATime(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1", "n2", "n3")
	var permits []string
	for _, node := range []string{"n3", "n1", "n2"} {
		w.cordon(node, true)
		w.pods[node] = Fact[Pods]{}
		permits = append(permits, w.ask(node))
	}
	w.settle()
	for _, p := range permits {
		node := w.permits[p].Spec.Node
		g.Expect(w.status(p)).To(Equal("Granted/Clear"))
		g.Expect(w.slots()).To(ConsistOf(node))
		g.Expect(w.tainted()).To(BeEmpty())
		w.cordon(node, false)
		w.finish(p)
	}
}

func TestHoldersOfOneNodeShareItsSlot(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "n1", "n2")
	night, next, day := w.ask("n1"), w.ask("n2"), w.ask("n1", byDay)
	w.settle()
	g.Expect([]string{w.status(night), w.status(day)}).To(HaveEach("Granted/Clear"))

	w.finish(night)
	g.Expect(w.message(night)).To(Equal("Waiting for holder day to release the node too"))
	g.Expect(w.status(next)).To(Equal("Waiting/BudgetUsed"))

	w.finish(day)
	g.Expect([]string{w.status(night), w.status(day)}).To(HaveEach("Completed/Recovered"))
	g.Expect(w.status(next)).To(Equal("Granted/Clear"))
}

func TestEveryPolicyThatSelectsANodeMustAgree(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "db1", "db2", "web1", "web2", "web3", "web4")
	w.label("db1", "pool", "db")
	w.label("db2", "pool", "db")
	w.addPolicy("all", "maxUnavailable: 50%")
	w.addPolicy("db", "nodeSelector: {matchLabels: {pool: db}}")
	var permits []string
	for _, node := range []string{"db1", "db2", "web1", "web2", "web3"} {
		permits = append(permits, w.ask(node))
	}
	w.settle()
	g.Expect(w.slots()).To(ConsistOf("db1", "web1", "web2"))
	g.Expect(w.message(permits[4])).To(HavePrefix("At most 3 nodes may be out under policy all"))
}

func TestNodesWithNoPolicyShareABudgetOfTheirOwn(t *testing.T) {
	w := newWorld(t, "db1", "n1", "n2")
	w.label("db1", "pool", "db")
	w.addPolicy("db", "nodeSelector: {matchLabels: {pool: db}}")
	w.ask("db1")
	w.ask("n1")
	w.ask("n2")
	w.settle()
	NewWithT(t).Expect(w.slots()).To(ConsistOf("db1", "n1"))
}

func TestNodesThatAreOutTogetherShareADomain(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "a1", "a2", "b1", "none1", "none2")
	for node, zone := range map[string]string{"a1": "a", "a2": "a", "b1": "b"} {
		w.label(node, "zone", zone)
	}
	w.addPolicy("zones", "{maxUnavailable: 5, topologyKey: zone}")
	w.setReady("a1", corev1.ConditionFalse)
	b1, a2 := w.ask("b1"), w.ask("a2")
	w.ask("none1")
	w.ask("none2")
	w.settle()
	g.Expect(w.slots()).To(ConsistOf("a2"))
	g.Expect(w.message(b1)).To(Equal("Nodes that are out together under policy zones must have the same zone, and a1 is not Ready, a2 is granted to night"))

	w.setReady("a1", corev1.ConditionTrue)
	w.finish(a2)
	g.Expect(w.slots()).To(ConsistOf("b1"))
	w.finish(b1)
	g.Expect(w.slots()).To(ConsistOf("none1"), "nodes without the label go alone")
}

func TestAGrantDoesNotRewriteALongQueue(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	var permits []string
	for i := range 100 {
		w.addNode(fmt.Sprint("n", i))
		permits = append(permits, w.ask(fmt.Sprint("n", i)))
	}
	w.settle()
	last := w.permits[permits[99]].ResourceVersion
	w.finish(permits[0])
	g.Expect(w.status(permits[1])).To(Equal("Granted/Clear"))
	g.Expect(w.permits[permits[99]].ResourceVersion).To(Equal(last))
}

// BenchmarkDecide is one pass over a cluster of 5,000 nodes, all of them waiting.
func BenchmarkDecide(b *testing.B) {
	w := newWorld(b)
	w.addPolicy("all", "maxUnavailable: 10")
	for i := range 5000 {
		w.addNode(fmt.Sprint("n", i))
		w.ask(fmt.Sprint("n", i))
	}
	w.settle()
	for b.Loop() {
		w.decide(w.read())
	}
}
