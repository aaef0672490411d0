package schedule

import (
	"fmt"
	"maps"
	"slices"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
)

// tendSlot follows a node from its grants to its recovery. It drops the slot's reservation, which serveQueue may renew.
func (p *planner) tendSlot(name string) {
	node, held, use := p.Nodes[name], p.held[name], p.next.Slots[name].Use
	if len(held) > 0 && !use.begun() {
		// The state was lost. The permits still show which nodes are under maintenance.
		use.BeganCordoned = held[0].Spec.ForEviction
	}
	p.resolvePending(name, &use)
	use.Granted = use.Granted || len(held) > 0

	switch {
	case !use.begun():
	case node == nil:
		// A node that has been recreated with the same name keeps the slot, since its holder may still be working on it.
		for _, request := range held {
			p.say(request, v1alpha1.PermitCompleted, v1alpha1.ReasonNodeDeleted, "The node was deleted")
		}
		use.Granted, use.Tainted = len(held) > 0, false
	case use.Recovery.Done && len(held) == 0:
		use = Use{}
	default:
		p.followHolders(name, &use)
	}
	p.next.put(name, Slot{Use: use})
}

// resolvePending finds out what became of the grants that a scheduler was about to write.
func (p *planner) resolvePending(node string, use *Use) {
	for _, uid := range slices.Sorted(maps.Keys(use.Pending)) {
		i := slices.IndexFunc(p.Permits, func(request *v1alpha1.MaintenancePermit) bool { return request.UID == uid })
		switch {
		case i < 0 || p.Permits[i].Status.Granted != nil:
			// A permit that is gone may have been granted first.
			use.Granted = true
			delete(use.Pending, uid)
		case p.Permits[i].ResourceVersion != use.Pending[uid]:
			delete(use.Pending, uid)
		default:
			p.callOff(p.Permits[i])
			p.interrupted.Insert(node)
		}
	}
}

// callOff makes sure that a grant which has not been written never will be. The scheduler that meant to write it may only
// be paused, so the slot is kept until the permit's resourceVersion changes. Writing the message guarantees that change.
func (p *planner) callOff(request *v1alpha1.MaintenancePermit) {
	if !slices.Contains(p.queue, request) {
		return // It is being written as withdrawn, which does as well.
	}
	message := fmt.Sprintf("The grant of version %s of this permit was interrupted; starting again", request.ResourceVersion)
	p.plan.Updates = append(p.plan.Updates, Update{request, p.status(request, v1alpha1.PermitWaiting, v1alpha1.ReasonChecking, message)})
}

// followHolders notices releases. Once every permit is released or overdue, it watches the node recover.
func (p *planner) followHolders(name string, use *Use) {
	var working, released []*v1alpha1.MaintenancePermit
	for _, request := range p.held[name] {
		if request.Status.Phase == v1alpha1.PermitGranted && p.givenUp(request) == "" {
			working = append(working, request)
		} else {
			released = append(released, request)
		}
	}
	node := p.Nodes[name]
	use.Tainted = use.Tainted && !permit.Cordoned(node) && len(working)+len(use.Pending) > 0

	var awaited string
	switch i := slices.IndexFunc(working, func(request *v1alpha1.MaintenancePermit) bool { return !p.overdue(request) }); {
	case i >= 0:
		use.Recovery, awaited = Recovery{}, "holder "+working[i].Spec.Holder+" to release the node too"
	case len(use.Pending) > 0:
		use.Recovery, awaited = Recovery{}, "another holder to release the node too"
	default:
		awaited = p.watchRecovery(node, use, working)
	}

	for _, request := range working {
		switch {
		case awaited == "":
			p.say(request, v1alpha1.PermitCompleted, v1alpha1.ReasonExpired, "Never released, but overdue, and the node is healthy and schedulable")
		case p.overdue(request):
			p.say(request, v1alpha1.PermitGranted, reasonOf(request), "Overdue since "+stamp(due(request))+". Waiting for the holder to release it, or for "+awaited)
		default:
			p.say(request, v1alpha1.PermitGranted, reasonOf(request), grantMessage(due(request)))
		}
	}
	for _, request := range released {
		if awaited == "" {
			p.say(request, v1alpha1.PermitCompleted, v1alpha1.ReasonRecovered, "The node has recovered")
		} else {
			p.say(request, v1alpha1.PermitRecovering, v1alpha1.ReasonReleased, "Waiting for "+awaited)
		}
	}
}
