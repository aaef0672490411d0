package rulesets_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/wake"
	"github.com/inflightops/inflightops/runtime/internal/apitest"
)

// holdReports keeps the reporter busy with the status of the ruleset gadgets. Each create of an operation goes to onCreate.
func (w *world) holdReports(duration time.Duration, onCreate func() error) {
	var held atomic.Bool
	w.SetFault(func(request apitest.Request, _ func()) error {
		if request.Verb == "create" {
			return onCreate()
		}
		if isStatusWrite(request) && !held.Swap(true) {
			wake.Sleep(w.t.Context(), duration)
		}
		return nil
	})
	w.Put("gadgets", "metadata: {namespace: other, name: unreadable}")
	apitest.Pass(0)
}

func TestARefusalThatTurnsIntoAnotherFaultIsStillADoubt(t *testing.T) {
	run(t, func(w *world) {
		refusedUntil := time.Now().Add(2 * time.Second)
		w.holdReports(4*time.Second, func() error {
			if time.Now().Before(refusedUntil) {
				return errForbidden
			}
			return apierrors.NewInternalError(errors.New("injected"))
		})
		w.busy("widgets", "ns", "w")
		w.Expect(w.prove()).To(Succeed())
		w.Expect(w.operations()).To(BeEmpty())
		w.Expect(w.status("widgets").DegradedNamespaces).To(ConsistOf("ns"))
	})
}

func TestASubjectThatBecomesReadableAsARoundEndsIsStoredOrInDoubt(t *testing.T) {
	run(t, func(w *world) {
		w.holdReports(4*time.Second, func() error { wake.Sleep(w.t.Context(), time.Minute); return nil })
		w.Put("widgets", "metadata: {namespace: ns, name: w}")
		time.AfterFunc(3*time.Second, func() { w.busy("widgets", "ns", "w") })
		w.Expect(w.prove()).To(Succeed())
		w.Expect(w.operations()).To(BeEmpty())
		w.Expect(w.status("widgets").DegradedNamespaces).To(ConsistOf("ns"))
	})
}

func TestAListOfRuleSetsFromBeforeOurWriteHidesNoDoubt(t *testing.T) {
	run(t, func(w *world) {
		broken := func() { w.Put("widgets", "metadata: {namespace: ns, name: w}") }
		broken()
		w.Expect(w.prove()).To(Succeed())

		// The list of rulesets is read at once, and arrives after the doubt has been lifted and its cause has come back.
		w.Delay(ruleSets, time.Hour)
		arrive := make(chan struct{})
		w.SetFault(func(request apitest.Request, serve func()) error {
			if request.Resource == ruleSets && request.Verb == "list" {
				serve()
				<-arrive
			}
			return nil
		})
		w.round++
		w.supervisor.Relist()
		w.supervisor.BeginRound(w.round)
		w.Put("widgets", "{metadata: {namespace: ns, name: w}, busy: false}")
		apitest.Pass(3 * time.Second)
		w.Expect(w.conditions("widgets")).To(healthy)
		w.Refuse(isStatusWrite, apierrors.NewInternalError(errors.New("injected")))
		close(arrive)
		broken()
		apitest.Pass(time.Second)

		ctx, cancel := context.WithTimeout(w.t.Context(), 5*time.Second)
		defer cancel()
		w.Expect(w.supervisor.EndRound(ctx, w.round)).NotTo(Succeed(), "the stored status is healthy, and the subject is unreadable")

		w.SetFault(nil)
		w.Delay(ruleSets, 0)
		w.Expect(w.prove()).To(Succeed())
		w.Expect(w.status("widgets").DegradedNamespaces).To(ConsistOf("ns"))
	})
}

func TestAnOperationAdoptedWhileItsWatchIsBehindDoesNotBlockForEver(t *testing.T) {
	run(t, func(w *world) {
		w.Delay("widgets", time.Hour)
		w.Put("widgets", "{metadata: {namespace: ns, name: idle}, busy: false}")
		w.Expect(w.prove()).To(Succeed())
		w.Put(ifos, `
metadata: {name: from-the-last-leader}
spec: {operation: Busy, ruleSet: widgets, subject: {apiVersion: test/v1, kind: Widget, namespace: ns, name: gone, uid: gone}}
status: {phase: Active}`)
		w.Expect(w.prove()).To(Succeed())
		w.Expect(w.operations()).To(ConsistOf(HaveField("Status.Phase", v1alpha1.PhaseActive)))

		w.Delay("widgets", 0)
		apitest.Pass(5 * time.Second)
		w.Expect(w.prove()).To(Succeed())
		w.Expect(w.operations()).NotTo(ContainElement(HaveField("Status.Phase", v1alpha1.PhaseActive)))
	})
}
