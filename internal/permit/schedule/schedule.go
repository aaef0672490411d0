// Package schedule decides which permits are granted, which nodes hold a slot, and which are tainted.
// It has no client and no clock: Decide turns one reading of the cluster into the writes that should follow.
//
// The budget holds even if several schedulers run, and any of them pauses or dies at any point, provided that callers
//
//   - read the permits and nodes, consistently, at a time when Input.State was the stored state;
//   - store Plan.State first, by compare-and-swap, and write nothing else if that fails;
//   - make each other write conditional on the resourceVersion that they read.
//
// Plan.Notes and Plan.Expired are exempt from the first two: they may be written from any reading, however stale.
package schedule

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
)

// Input is one reading of the cluster. Decide changes none of it.
type Input struct {
	Now   time.Time
	State State
	// Permits may leave out the Completed ones.
	Permits  []*v1alpha1.MaintenancePermit
	Policies []*permit.Policy
	Nodes    map[string]*corev1.Node
	// Proven holds those tickets of an earlier Plan.Prove that have a proof.
	// The proof must have begun after that plan was made, and ended before any of this input was read.
	Proven sets.Set[Ticket]
	Facts  Facts
	// KeepFor is how long a Completed permit is kept.
	KeepFor time.Duration
}

// Plan is what should be written, in the order of its fields.
type Plan struct {
	// Missing names the facts that the plan depends on and the input lacks. Unless it is empty,
	// the rest is void: add those facts to the input, and decide again.
	Missing Missing

	// State is nil if it has not changed.
	State  *State
	Taints []Taint
	// Updates change a permit's phase or whether it is overdue, or cancel a pending grant.
	Updates []Update
	// Notes only change what a permit says.
	Notes []Update
	// Expired are the Completed permits to delete.
	Expired []*v1alpha1.MaintenancePermit

	// Prove holds the requests that lack only a proof.
	Prove sets.Set[Ticket]
	// Active says that something is under way, so that time or a new fact may change the plan at any moment.
	Active bool
	// NextExpiry is when the next Completed permit is due for deletion, or zero.
	NextExpiry time.Time
}

// Update is a new status for a permit.
type Update struct {
	Permit *v1alpha1.MaintenancePermit
	Status v1alpha1.MaintenancePermitStatus
}

// Ticket identifies a request whose node has a slot and admits no new pods.
// If the node loses and regains either, the ticket changes, so that an earlier proof does not count.
type Ticket struct {
	Permit   types.UID
	reserved int64
	tainted  int64
}

// NeedsConsistentInput reports whether the plan must not be acted on if it was made from a cache.
func (p Plan) NeedsConsistentInput() bool {
	return p.State != nil || len(p.Taints) > 0 || len(p.Updates) > 0
}

// planner holds one call of Decide.
type planner struct {
	Input
	plan Plan
	// next is the state being built.
	next State
	// held has the Granted and Recovering permits, and queue the Waiting ones that are still wanted, oldest first.
	held  map[string][]*v1alpha1.MaintenancePermit
	queue []*v1alpha1.MaintenancePermit
	// waiting has the nodes of the queue.
	waiting sets.Set[string]
	// interrupted nodes have a pending grant that must be cancelled before another is made.
	interrupted sets.Set[string]
	groups      map[*permit.Policy]*group
}

// Decide returns the writes that should follow from the input.
func Decide(input Input) Plan {
	// Times are stored, and compared with stored ones, so they must not carry a monotonic reading.
	input.Now = input.Now.Round(0).UTC()
	p := &planner{
		Input:       input,
		plan:        Plan{Missing: newMissing(), Prove: sets.New[Ticket]()},
		next:        input.State.clone(),
		held:        map[string][]*v1alpha1.MaintenancePermit{},
		waiting:     sets.New[string](),
		interrupted: sets.New[string](),
		groups:      map[*permit.Policy]*group{},
	}
	p.sortPermits()
	p.plan.Active = len(p.queue) > 0 || len(p.held) > 0 || len(p.State.Slots) > 0

	for _, node := range sets.List(sets.KeySet(p.next.Slots).Union(sets.KeySet(p.held))) {
		p.tendSlot(node)
	}
	p.runDry(p.serveQueue())
	for _, name := range slices.Sorted(maps.Keys(p.Nodes)) {
		p.adjustTaint(p.Nodes[name])
	}
	// The last taint outlives its permit and its slot, and the write that removes it may fail.
	p.plan.Active = p.plan.Active || len(p.plan.Taints) > 0
	if p.next.Encode() != p.State.Encode() {
		p.plan.State = &p.next
	}
	return p.plan
}

// sortPermits fills held and queue, and deals with the permits that belong in neither.
func (p *planner) sortPermits() {
	for _, request := range slices.SortedFunc(slices.Values(p.Permits), permit.OldestFirst) {
		switch permit.Phase(request) {
		case v1alpha1.PermitCompleted:
			p.keepRecord(request)
		case v1alpha1.PermitWaiting:
			if why := p.givenUp(request); why != "" {
				p.say(request, v1alpha1.PermitCompleted, v1alpha1.ReasonWithdrawn, "Never granted: "+why)
				continue
			}
			p.queue = append(p.queue, request)
			p.waiting.Insert(request.Spec.Node)
		default:
			p.held[request.Spec.Node] = append(p.held[request.Spec.Node], request)
		}
	}
}

// givenUp says why nobody wants the permit any more, or returns "".
func (p *planner) givenUp(request *v1alpha1.MaintenancePermit) string {
	switch node := p.Nodes[request.Spec.Node]; {
	case permit.Released(request):
		return "the holder released it"
	case !request.Spec.ForEviction:
		return ""
	case node == nil:
		return "the node was deleted"
	case !permit.Cordoned(node):
		return "the node is no longer being drained"
	case p.Now.Sub(permit.LastEviction(request)) >= v1alpha1.EvictionLapse && p.pods(node.Name).Value.Evictable:
		return "nothing has been evicted for 10 minutes, though pods remain"
	}
	return ""
}

func (p *planner) policiesOf(node *corev1.Node) []*permit.Policy {
	return permit.Selecting(p.Policies, node.Labels)
}
