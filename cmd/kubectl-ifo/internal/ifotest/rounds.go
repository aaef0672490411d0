package ifotest

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// Namespace is where an operator that makes rounds runs.
const Namespace = "ifo-system"

// Named is a patch for gatetest.RuleSet that sets the operator's namespace, as an operator that runs rounds does.
const Named = `status: {operatorNamespace: ` + Namespace + `}`

// Prove is Beat for an operator that makes a round whenever one is requested, and at no other time.
func (o Operator) Prove(t *testing.T) (stop func()) {
	t.Helper()
	rounds, answered := v1alpha1.Rounds{Holder: "first", Interval: time.Minute}, ""
	o.OfferRounds(t, rounds)
	return Repeat(t, func() {
		o.Renew(t, Namespace)
		if request := o.Request(t); request != answered {
			lease := Lease(Namespace)
			if err := o.Client.Get(context.WithoutCancel(t.Context()), client.ObjectKeyFromObject(lease), lease); err != nil {
				t.Errorf("reading the heartbeat: %v", err)
			}
			answered, rounds.Holder = request, *lease.Spec.HolderIdentity
			rounds.Begun++
			o.SetRounds(t, rounds)
			rounds.Ended++
			o.SetRounds(t, rounds)
		}
	})
}

// OfferRounds creates the Lease for requests, and a heartbeat that reports rounds. Nothing renews it.
func (o Operator) OfferRounds(t *testing.T, rounds v1alpha1.Rounds) {
	t.Helper()
	heartbeat, request := Lease(Namespace), Lease(Namespace)
	heartbeat.Annotations, request.Name = rounds.Annotations(), v1alpha1.ProofRequestLease
	o.Create(t, heartbeat, request)
}

// SetRounds writes rounds to the heartbeat, and makes their holder its holder.
func (o Operator) SetRounds(t *testing.T, rounds v1alpha1.Rounds) {
	t.Helper()
	patch, err := json.Marshal(map[string]any{
		"metadata": map[string]any{"annotations": rounds.Annotations()},
		"spec":     map[string]any{"holderIdentity": rounds.Holder},
	})
	if err == nil {
		err = o.Client.Patch(context.WithoutCancel(t.Context()), Lease(Namespace), client.RawPatch(types.MergePatchType, patch))
	}
	if err != nil {
		t.Errorf("writing the rounds: %v", err)
	}
}

// Request returns the latest request for a round, or "" if there has been none.
func (o Operator) Request(t *testing.T) string {
	t.Helper()
	lease := Lease(Namespace)
	if err := o.Client.Get(context.WithoutCancel(t.Context()), client.ObjectKey{Namespace: Namespace, Name: v1alpha1.ProofRequestLease}, lease); err != nil {
		t.Errorf("reading the request: %v", err)
	}
	return lease.Annotations[v1alpha1.AnnotationRequested]
}
