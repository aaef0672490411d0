package rulesets_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/internal/wake"
	"github.com/inflightops/inflightops/runtime/internal/apitest"
)

func (w *world) anotherRuleSet(name, expression string) {
	w.Put(ruleSets, fmt.Sprintf("{metadata: {name: %s}, spec: {target: {group: test, version: v1, resource: widgets}, rules: [{operation: %[1]s, expression: %q}]}}", name, expression))
}

func isFullList(request apitest.Request) bool {
	return request.Resource == "widgets" && request.Verb == "list" && !request.Query.Has("fieldSelector") && !request.Query.Has("continue")
}

func TestABurstOfRuleSetsSharesOneListAndLeavesTheOthersWorking(t *testing.T) {
	run(t, func(w *world) {
		lists := w.Count(isFullList)
		for i := range 40 {
			w.anotherRuleSet(fmt.Sprint("new", i), "false")
			apitest.Pass(100 * time.Millisecond)
		}
		w.busy("widgets", "ns", "w")
		apitest.Pass(100 * time.Millisecond)
		w.Expect(w.operations()).To(HaveLen(1))
		w.Expect(w.conditions("widgets")).To(healthy)
		w.Expect(w.conditions("new39")).To(ContainElement("Ready=False/Syncing"))

		apitest.Pass(5 * time.Second)
		w.Expect(w.conditions("new39")).To(healthy)
		w.Expect(w.Count(isFullList)).To(Equal(lists + 1))
	})
}

func TestRuleSetsThatNeverStopArrivingAreStillEvaluated(t *testing.T) {
	run(t, func(w *world) {
		w.busy("widgets", "ns", "w")
		w.anotherRuleSet("first", "true")
		for i := range 80 {
			apitest.Pass(200 * time.Millisecond)
			w.anotherRuleSet(fmt.Sprint("new", i), "false")
		}
		w.Expect(w.operations()).To(ContainElement(HaveField("Spec.Operation", "first")))
	})
}

func TestNoRoundEndsOnARuleSetThatIsWaitingForItsList(t *testing.T) {
	run(t, func(w *world) {
		w.busy("widgets", "ns", "w")
		w.anotherRuleSet("edited", "false")
		w.Expect(w.prove()).To(Succeed())
		w.anotherRuleSet("edited", "true")
		w.Expect(w.prove()).To(Succeed())
		w.Expect(w.conditions("edited")).To(healthy)
		w.Expect(w.operations()).To(ContainElement(HaveField("Spec.Operation", "edited")))
	})
}

func TestRemovingARuleSetNeedsNoList(t *testing.T) {
	run(t, func(w *world) {
		w.anotherRuleSet("removed", "true")
		w.Expect(w.prove()).To(Succeed())
		lists := w.Count(isFullList)
		w.Delete(ruleSets, "", "removed")
		w.Expect(w.prove()).To(Succeed())
		w.busy("widgets", "ns", "w")
		w.Expect(w.prove()).To(Succeed())
		w.Expect(w.operations()).To(ConsistOf(HaveField("Spec.Operation", "Busy")))
		w.Expect(w.Count(isFullList)).To(Equal(lists))
	})
}

func TestALongListHasFailedOnlyWhenItStopsMakingProgress(t *testing.T) {
	for pageTime, want := range map[time.Duration]string{25 * time.Second: "Ready=False/Syncing", time.Hour: "Ready=False/WatchFailed"} {
		run(t, func(w *world) {
			for i := range 30 {
				w.Put("widgets", fmt.Sprintf("{metadata: {namespace: ns, name: w%d}, busy: false}", i))
			}
			w.SetFault(func(request apitest.Request, _ func()) error {
				if request.Resource == "widgets" && request.Verb == "list" {
					wake.Sleep(w.t.Context(), pageTime)
				}
				return nil
			})
			w.supervisor.Relist()
			apitest.Pass(40 * time.Second)
			w.Expect(w.beat()).To(Succeed())
			w.Expect(w.conditions("widgets")).To(ContainElement(want))
		})
	}
}
