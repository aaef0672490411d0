package schedule

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
)

// Usage is how much of one budget is in use.
type Usage struct {
	// Policy is nil for the nodes that no policy selects.
	Policy  *permit.Policy
	Allowed int
	// Out names the nodes that hold a slot or are not Ready. Those in Cordoned count too once they are empty.
	Out, Cordoned []string
	// NextWindow is when a window opens, or zero if grants are allowed now.
	NextWindow time.Time
}

// Usages returns the use of each budget that covers a node. It is for callers that cannot read the State, so it
// works out the slots from the permits, and misses one that is still held for a permit which was deleted.
func Usages(nodes []*corev1.Node, policies []*permit.Policy, permits []*v1alpha1.MaintenancePermit, now time.Time) []Usage {
	p := &planner{
		Input:   Input{Now: now, Policies: policies, Nodes: map[string]*corev1.Node{}},
		next:    State{Slots: map[string]Slot{}},
		waiting: sets.New[string](),
		groups:  map[*permit.Policy]*group{},
	}
	for _, node := range nodes {
		p.Nodes[node.Name] = node
	}
	for _, request := range permits {
		granted := meta.FindStatusCondition(request.Status.Conditions, v1alpha1.ConditionGranted)
		switch phase := permit.Phase(request); {
		case phase == v1alpha1.PermitCompleted:
		case phase != v1alpha1.PermitWaiting, granted != nil && granted.Reason == v1alpha1.ReasonChecking:
			p.next.put(request.Spec.Node, Slot{Use: Use{Granted: true}})
		default:
			p.waiting.Insert(request.Spec.Node)
		}
	}
	var usages []Usage
	for _, policy := range append(slices.Clone(policies), nil) {
		if g := p.group(policy); len(g.members) > 0 {
			usages = append(usages, Usage{Policy: policy, Allowed: g.budget, Out: nodeNames(g.out), Cordoned: nodeNames(g.cordoned), NextWindow: g.window.next})
		}
	}
	return usages
}

func nodeNames(nodes []*corev1.Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return names
}

// Standing is a node's maintenance state, as far as the Node object itself shows it.
type Standing struct {
	Ready, Joining, Cordoned, Parked bool
	// Tainted says that it has our taint, and Granted that the taint is that of a grant.
	Tainted, Granted bool
}

// StandingOf reads a node as the scheduler does.
func StandingOf(node *corev1.Node) Standing {
	i := slices.IndexFunc(node.Spec.Taints, ours)
	return Standing{Ready: ready(node), Joining: neverReady(node), Cordoned: permit.Cordoned(node), Parked: parked(node),
		Tainted: i >= 0, Granted: i >= 0 && node.Spec.Taints[i].Value == v1alpha1.TaintValueGranted}
}
