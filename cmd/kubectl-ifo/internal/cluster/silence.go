package cluster

import (
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
)

// Silence is how long the heartbeat may pause before the operator's records are no longer trusted.
const Silence = 10 * time.Second

// Silent is the doubt after waiting in vain for a renewal. Namespace is that of the Lease, or empty if there is none.
func Silent(namespace string, waited time.Duration) gate.Doubt {
	if namespace == "" {
		return gate.Doubt{Reason: gate.NoHeartbeat, Message: "the operator has no heartbeat: there is no Lease " + v1alpha1.HeartbeatLease,
			Remedy: "See whether it is installed and running: `kubectl get deployments -A --field-selector metadata.name=ifo-manager`."}
	}
	return gate.Doubt{Reason: gate.NoHeartbeat,
		Message: fmt.Sprintf("the operator is stopped or behind: the Lease %s/%s was not renewed for %s", namespace, v1alpha1.HeartbeatLease, duration.HumanDuration(waited)),
		Remedy:  fmt.Sprintf("See why with `kubectl -n %s logs deployment/ifo-manager`.", namespace)}
}

// Freshest returns the Lease that was renewed last, or an empty one if there is none.
func Freshest(leases []*coordinationv1.Lease) *coordinationv1.Lease {
	if len(leases) == 0 {
		return &coordinationv1.Lease{}
	}
	return slices.MaxFunc(leases, func(a, b *coordinationv1.Lease) int { return renewed(a).Compare(renewed(b)) })
}

// AboutLease judges the heartbeat by its timestamp. That is instant, and enough for a warning, but it
// trusts clocks and misses an operator that has just died, so no verdict may rest on it.
func AboutLease(lease *coordinationv1.Lease, now time.Time) (gate.Doubt, bool) {
	age := now.Sub(renewed(lease))
	if lease.Spec.RenewTime != nil && age.Abs() <= Silence {
		return gate.Doubt{}, false
	}
	return Silent(lease.Namespace, age.Abs()), true
}

func renewed(lease *coordinationv1.Lease) time.Time {
	if lease.Spec.RenewTime == nil {
		return lease.CreationTimestamp.Time
	}
	return lease.Spec.RenewTime.Time
}
