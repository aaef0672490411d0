package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
)

// Operator identifies one process that renews one Lease.
type Operator struct {
	Namespace string
	Lease     types.UID
	Holder    string
}

// Heartbeat is one state of a heartbeat Lease.
type Heartbeat struct {
	Operator
	// Renewed is true if renewTime has just changed in a Lease that was already known.
	// A Lease that is only listed, restored from a backup or relabelled does not show that the operator is alive.
	Renewed bool
	// Rounds is nil if the holder does not run rounds.
	Rounds *v1alpha1.Rounds
}

// Trust says whose heartbeat counts.
type Trust struct {
	// Namespace is empty if a Lease in any namespace will do.
	Namespace string
	// Named is true if the rulesets' status names the namespace, which it does when the operator runs rounds.
	Named bool
}

// Trust returns whose heartbeat counts, or a doubt if the rulesets and --operator-namespace do not agree.
// Only the operator may write a ruleset's status, whereas any tenant may have a Lease of the right name.
func (c *Client) Trust(ruleSets []*v1alpha1.OperationRuleSet) (Trust, *gate.Doubt) {
	named := sets.New[string]()
	for _, ruleSet := range ruleSets {
		named.Insert(ruleSet.Status.OperatorNamespace)
	}
	switch namespaces := sets.List(named.Delete("")); {
	case len(namespaces) == 0:
		return Trust{Namespace: c.operatorNamespace}, nil
	case len(namespaces) > 1:
		return Trust{}, &gate.Doubt{Reason: gate.OperatorMismatch, Message: "the rulesets name operators in the namespaces " + strings.Join(namespaces, " and "),
			Remedy: "If the operator has just moved, try again. Otherwise remove all but one."}
	case c.operatorNamespace != "" && c.operatorNamespace != namespaces[0]:
		return Trust{}, &gate.Doubt{Reason: gate.OperatorMismatch,
			Message: fmt.Sprintf("--operator-namespace is %s, but the rulesets name an operator in %s", c.operatorNamespace, namespaces[0]),
			Remedy:  "Check the context, and then correct or drop the flag."}
	default:
		return Trust{Namespace: namespaces[0], Named: true}, nil
	}
}

func leases(namespace string) resource {
	return resource{GroupVersionResource: coordinationv1.SchemeGroupVersion.WithResource("leases"),
		namespace: namespace, fields: "metadata.name=" + v1alpha1.HeartbeatLease}
}

// Heartbeats lists the heartbeat Leases of one namespace, or of all if that is empty.
func (c *Client) Heartbeats(ctx context.Context, namespace string) (List[*coordinationv1.Lease], error) {
	return list[*coordinationv1.Lease](ctx, c, leases(namespace), c.timeout)
}

// WatchHeartbeats reports the Leases that were listed, and then each change to them. It always returns an error.
func (c *Client) WatchHeartbeats(ctx context.Context, namespace string, listed List[*coordinationv1.Lease], handle func(Heartbeat)) error {
	last := map[types.UID]*metav1.MicroTime{}
	report := func(lease *coordinationv1.Lease) {
		before, known := last[lease.UID]
		last[lease.UID] = lease.Spec.RenewTime
		heartbeat := Heartbeat{
			Operator: Operator{Namespace: lease.Namespace, Lease: lease.UID, Holder: ptr.Deref(lease.Spec.HolderIdentity, "")},
			Renewed:  known && lease.Spec.RenewTime != nil && !lease.Spec.RenewTime.Equal(before),
		}
		if rounds, found := v1alpha1.RoundsOf(lease.Annotations, heartbeat.Holder); found {
			heartbeat.Rounds = &rounds
		}
		handle(heartbeat)
	}
	for _, lease := range listed.Items {
		report(lease)
	}
	return follow(ctx, c, leases(namespace), listed.Version, func(event Event[*coordinationv1.Lease]) {
		if event.Type == watch.Added || event.Type == watch.Modified {
			report(event.Object)
		}
	})
}

// RequestRound asks the operator in a namespace to begin a round of proof at once.
func (c *Client) RequestRound(ctx context.Context, namespace string) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, v1alpha1.AnnotationRequested, rand.Text())
	_, err := c.dynamic.Resource(leases(namespace).GroupVersionResource).Namespace(namespace).
		Patch(ctx, v1alpha1.ProofRequestLease, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}
