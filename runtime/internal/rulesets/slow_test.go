package rulesets_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/internal/wake"
	"github.com/inflightops/inflightops/runtime/internal/apitest"
)

const byNode = `nodesExpression: "[object.node]"`

// slowWrites delays the requests for operations, by verb.
func (w *world) slowWrites(delays map[string]time.Duration) {
	w.SetFault(func(request apitest.Request, _ func()) error {
		if request.Resource == ifos {
			wake.Sleep(w.t.Context(), delays[request.Verb])
		}
		return nil
	})
}

// keepMoving moves one busy widget after another to a new node, until the test ends.
func (w *world) keepMoving(subjects int, every time.Duration) {
	apitest.Go(w.t, func(ctx context.Context) {
		for step := 0; wake.Sleep(ctx, every); step++ {
			w.Put("widgets", fmt.Sprintf("{metadata: {namespace: ns, name: w%d}, busy: true, node: n%d}", step%subjects, step))
		}
	})
}

// keepBeating settles every two seconds, as the heartbeat does.
func (w *world) keepBeating(duration time.Duration) {
	for end := time.Now().Add(duration); time.Now().Before(end); apitest.Pass(2 * time.Second) {
		w.Expect(w.beat()).To(Succeed())
	}
}

func TestARuleSetTurnsReadyWhileItsOperationsKeepMoving(t *testing.T) {
	run(t, func(w *world) {
		w.slowWrites(map[string]time.Duration{"create": 300 * time.Millisecond, "update": 300 * time.Millisecond})
		w.keepMoving(8, 30*time.Millisecond)
		apitest.Pass(500 * time.Millisecond)
		w.ruleSet("widgets", byNode)
		apitest.Pass(8 * time.Second)
		w.Expect(w.conditions("widgets")).To(healthy)
	})
}

func TestWritesThatAreSlowButNeverOverdueLeaveNoDoubt(t *testing.T) {
	run(t, func(w *world) {
		w.ruleSet("widgets", byNode)
		w.Expect(w.prove()).To(Succeed())
		w.slowWrites(map[string]time.Duration{"create": 1500 * time.Millisecond, "update": 1500 * time.Millisecond})
		w.keepMoving(4, 610*time.Millisecond)
		w.keepBeating(10 * time.Second)
		w.Expect(w.conditions("widgets")).To(healthy)

		w.Put("widgets", "metadata: {namespace: ns, name: unreadable}")
		w.Expect(w.prove()).To(Succeed())
		w.Expect(w.status("widgets").DegradedNamespaces).To(ConsistOf("ns"))
		w.Delete("widgets", "ns", "unreadable")
		w.keepBeating(20 * time.Second)
		w.Expect(w.conditions("widgets")).To(healthy, "after a doubt")

		w.ruleSet("widgets", byNode+"\n  component: edited")
		w.keepBeating(20 * time.Second)
		w.Expect(w.status("widgets").ObservedGeneration).To(BeEquivalentTo(3))
		w.Expect(w.conditions("widgets")).To(healthy, "after an edit")
	})
}

func TestOnlyWhatItsListFoundKeepsARuleSetFromTurningReady(t *testing.T) {
	run(t, func(w *world) {
		w.keepMoving(1, 500*time.Millisecond)
		apitest.Pass(time.Second)
		w.slowWrites(map[string]time.Duration{"update": 8 * time.Second})
		w.ruleSet("widgets", byNode)
		for apitest.Pass(3 * time.Second); w.operations()[0].Status.Nodes == nil; apitest.Pass(100 * time.Millisecond) {
			w.Expect(w.conditions("widgets")).To(ContainElement("Ready=False/Syncing"))
		}
		w.keepBeating(30 * time.Second)
		w.Expect(w.conditions("widgets")).To(ContainElements("Ready=True/Watching", "Degraded=True/NotRecorded"))
		w.Expect(w.status("widgets").DegradedNamespaces).To(ConsistOf("ns"))
	})
}

func TestADoubtThatArisesWhileAnotherIsBeingLiftedWaitsForItsOwnWrites(t *testing.T) {
	for _, namespace := range []string{"ns", "other"} {
		for later := time.Second; later < 8*time.Second; later += time.Second {
			run(t, func(w *world) {
				w.ruleSet("widgets", byNode)
				w.Put("widgets", "metadata: {namespace: ns, name: first}")
				w.keepMoving(3, 610*time.Millisecond)
				w.Expect(w.prove()).To(Succeed())
				apitest.Pass(3 * time.Second)
				w.slowWrites(map[string]time.Duration{"create": 4500 * time.Millisecond, "update": 1500 * time.Millisecond})
				apitest.Pass(5 * time.Second)
				w.Delete("widgets", "ns", "first")
				apitest.Pass(later)

				w.Put("widgets", fmt.Sprintf("metadata: {namespace: %s, name: second}", namespace))
				w.Eventually(w.status).WithArguments("widgets").WithTimeout(10 * time.Second).WithPolling(100 * time.Millisecond).
					Should(HaveField("Conditions", ContainElement(HaveField("Message", ContainSubstring("/second")))))
				w.Put("widgets", fmt.Sprintf("{metadata: {namespace: %s, name: second}, busy: true, node: x}", namespace))
				for ; len(w.operations()) < 4; apitest.Pass(100 * time.Millisecond) {
					w.Expect(w.status("widgets").DegradedNamespaces).To(ContainElement(namespace), "%s later", later)
				}
			})
		}
	}
}
