package eviction

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/test/controlplane"
)

// The rest of the gate is tested through the API server, in test/e2e/eviction. This needs a clock.
func TestEvictionsKeepThePermitFromLapsing(t *testing.T) {
	g, c := NewWithT(t), controlplane.Borrow(t)
	c.Apply(t, controlplane.Path("kustomize/crd"))
	c.ApplyYAML(t, `
{apiVersion: v1, kind: Node, metadata: {name: n1}, spec: {unschedulable: true}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {nodeName: n1, containers: [{name: web, image: web}]}}`)
	clock := clocktesting.NewFakeClock(time.Now())
	gate := newGate(c.Client, controlplane.OperatorNamespace, clock)
	evict := func(dryRun bool, want outcome) *v1alpha1.MaintenancePermit {
		t.Helper()
		result, err := gate.decide(t.Context(), client.ObjectKey{Namespace: "default", Name: "web"}, dryRun)
		g.Expect(result.outcome, err).To(Equal(want))
		var permits v1alpha1.MaintenancePermitList
		g.Expect(c.Client.List(t.Context(), &permits)).To(Succeed())
		g.Expect(permits.Items).To(HaveLen(1))
		return &permits.Items[0]
	}
	asked := evict(false, outcomeHeld)

	clock.SetTime(asked.CreationTimestamp.Add(59 * time.Second))
	g.Expect(evict(false, outcomeHeld).ResourceVersion).To(Equal(asked.ResourceVersion), "it writes at most once a minute")

	clock.Step(2 * time.Second)
	g.Expect(evict(true, outcomeHeld).ResourceVersion).To(Equal(asked.ResourceVersion), "a dry run writes nothing")
	g.Expect(permit.LastEviction(evict(false, outcomeHeld))).To(BeTemporally("==", clock.Now()))

	// A long drain that is allowed, with a slow disruption budget say, keeps its grant too.
	c.Patch(t, asked, "status: {phase: Granted}")
	for range 30 {
		clock.Step(5 * time.Second)
		g.Expect(clock.Since(permit.LastEviction(evict(false, outcomeGranted)))).To(BeNumerically("<=", noteInterval+2*hintLifetime))
	}
}
