package lifecycle_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/lifecycle"
)

// newWantingWorld has a rule that matches, and both of the pods that it wants.
func newWantingWorld(t *testing.T) *placedWorld {
	w := newPlacedWorld(t)
	w.define("a", `
podsExpression: "{'selector': {'matchLabels': {'app': 'web'}}, 'wanted': 2}"
rules: [{operation: Short, expression: object.start}]`)
	w.ready("a", "n1")
	w.ready("b", "n2")
	w.Expect(w.see("start: true")).To(BeEmpty())
	return w
}

func (w *placedWorld) ready(name, node string) []lifecycle.Record {
	return w.PodChanged(w.pods.Put(placement.Decode(fmt.Sprintf(
		`{"metadata":{"namespace":"ns","name":%q,"labels":{"app":"web"}},"spec":{"nodeName":%q},"status":{"conditions":[{"type":"Ready","status":"True"}]}}`,
		name, node))))
}

func TestPodsAloneOpenAndEndAnOperationThatWantsThem(t *testing.T) {
	w := newWantingWorld(t)
	for range 2 {
		w.Expect(w.remove("b")).To(And(are("Short"), on("n1")))
		w.Expect(w.run("b", "n2")).To(And(are("Short"), on("n1", "n2")))
		w.Expect(w.ready("b", "n2")).To(are("Short Succeeded"))
	}
}

func TestUnknownPodsMayBeShort(t *testing.T) {
	w := newWantingWorld(t)
	w.Expect(w.know(false)).To(And(are("Short"), partlyOn()))
	w.Expect(w.know(true)).To(are("Short Succeeded"))
}

func TestPodsAreNotCountedOnceTheRuleNoLongerApplies(t *testing.T) {
	for name, then := range map[string]func(*placedWorld){
		"it stops matching":      func(w *placedWorld) { w.see("start: false") },
		"the subject is deleted": func(w *placedWorld) { w.Delete(w.uid) },
		"the ruleset is deleted": func(w *placedWorld) { w.setScopes() },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWantingWorld(t)
			then(w)
			w.Expect(w.remove("b")).To(BeEmpty())
			w.Expect(w.Subjects(schema.GroupKind{Group: "g", Kind: "K"}, "")).To(BeEmpty())
		})
	}
}

func TestPodsThatAreBackEndNothingThatIsInDoubt(t *testing.T) {
	for name, doubt := range map[string]func(*placedWorld){
		"the watch is broken": func(w *placedWorld) { w.setScopes(w.scope("a", true)) },
		"another ruleset fails": func(w *placedWorld) {
			w.define("b", "rules: [{operation: Short, expression: object.missing}]")
			w.see("start: true")
		},
		"another ruleset matches": func(w *placedWorld) {
			w.define("b", "rules: [{operation: Short, expression: object.start}]")
			w.see("start: true")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWantingWorld(t)
			w.remove("b")
			doubt(w)
			w.ready("b", "n2")
			w.Expect(w.Active()).To(are("Short"))
		})
	}
}
