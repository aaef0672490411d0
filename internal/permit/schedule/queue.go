package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit"
)

// queueHead is how many waiting permits are told which nodes use the budget.
// Telling all would rewrite the whole queue at every grant.
const queueHead = 20

// blocked is a request that only operations in flight hold back.
type blocked struct {
	request  *v1alpha1.MaintenancePermit
	blockers []*v1alpha1.InFlightOperation
}

// serveQueue answers every waiting permit, except those that it returns.
func (p *planner) serveQueue() []blocked {
	// Grants that bypass the budget come first, so that the others count them.
	// Then a node that is being checked goes before one that is not; otherwise an older request could keep taking its slot away.
	var checked, others []*v1alpha1.MaintenancePermit
	for _, request := range p.queue {
		switch {
		case p.interrupted.Has(request.Spec.Node) || p.answerAtOnce(request):
		case p.State.Slots[request.Spec.Node].Reserved.IsZero():
			others = append(others, request)
		default:
			checked = append(checked, request)
		}
	}

	var busy []blocked
	for position, request := range slices.Concat(checked, others) {
		node := p.Nodes[request.Spec.Node]
		if why := p.overBudget(node, position < queueHead); why != "" {
			p.say(request, v1alpha1.PermitWaiting, v1alpha1.ReasonBudgetUsed, why)
			continue
		}
		switch report := p.verdict(Question{Node: node.Name, ForEviction: request.Spec.ForEviction}); report.Verdict {
		case gate.Clear:
			p.check(request, node)
		case gate.Busy:
			busy = append(busy, blocked{request, report.Blockers})
		default:
			p.say(request, v1alpha1.PermitWaiting, v1alpha1.ReasonCannotTell, doubtMessage(report.Doubts), report.Blockers...)
		}
	}
	return busy
}

// answerAtOnce handles a request whose answer depends on neither the budget nor the verdict, and reports whether it did.
func (p *planner) answerAtOnce(request *v1alpha1.MaintenancePermit) bool {
	wait := func(reason, message string) bool {
		p.say(request, v1alpha1.PermitWaiting, reason, message)
		return true
	}
	node := p.Nodes[request.Spec.Node]
	if node == nil {
		return wait(v1alpha1.ReasonNodeNotFound, "There is no node named "+request.Spec.Node)
	}
	if request.Spec.Force {
		p.grant(request, node, v1alpha1.ReasonForced)
		return true
	}
	policies := p.policiesOf(node)
	for _, policy := range policies {
		if err := policy.Err(); err != nil {
			return wait(v1alpha1.ReasonInvalidPolicy, "Nothing is granted while "+err.Error())
		}
		if policy.Spec.Frozen {
			return wait(v1alpha1.ReasonFrozen, "Policy "+policy.Name+" is frozen")
		}
	}
	if Down(node, p.Now) && !readiness(node).LastTransitionTime.After(request.CreationTimestamp.Time) {
		p.grant(request, node, v1alpha1.ReasonRepair)
		return true
	}
	for _, policy := range policies {
		if window := p.group(policy).window; !window.open {
			return wait(v1alpha1.ReasonOutsideWindow, fmt.Sprintf("The next window of policy %s opens at %s", policy.Name, window.next.Format(time.RFC3339)))
		}
	}
	return false
}

// check takes a request whose node looks clear through the steps: reserve a slot, taint, prove, grant.
func (p *planner) check(request *v1alpha1.MaintenancePermit, node *corev1.Node) {
	// Continue even if the pods have not been read yet. Otherwise the plan would ask for the pods of every clear node.
	if err := p.pods(node.Name).Err; err != nil && !errors.Is(err, errNotRead) {
		p.say(request, v1alpha1.PermitWaiting, v1alpha1.ReasonCannotTell, "Cannot tell which DaemonSet pods must come back: "+err.Error())
		return
	}
	slot := p.next.Slots[node.Name]
	stored := p.State.Slots[node.Name].Reserved
	slot.Reserved = cmp.Or(stored, p.Now)
	p.take(node, slot)

	if !stored.IsZero() && closedToPods(node, stored) {
		ticket := Ticket{Permit: request.UID, reserved: stored.UnixNano()}
		if !permit.Cordoned(node) {
			ticket.tainted = taintedAt(node)
		}
		if p.Proven.Has(ticket) {
			p.grant(request, node, v1alpha1.ReasonClear)
			return
		}
		p.plan.Prove.Insert(ticket)
	}
	p.say(request, v1alpha1.PermitWaiting, v1alpha1.ReasonChecking, "The node has a slot; proving that nothing is in flight on it")
}

// grant records the grant in the slot as well as in the permit. The state is stored first, so that if the scheduler
// stops between the two, the next one knows that the permit may yet be written.
func (p *planner) grant(request *v1alpha1.MaintenancePermit, node *corev1.Node, reason string) {
	slot := p.next.Slots[node.Name]
	use := &slot.Use
	use.BeganCordoned = permit.Cordoned(node) && (use.BeganCordoned || !use.begun())
	use.Tainted, use.Recovery = !permit.Cordoned(node), Recovery{}
	for name, isReady := range p.pods(node.Name).Value.DaemonSets {
		if isReady {
			use.DaemonSets = append(use.DaemonSets, name)
		}
	}
	slices.Sort(use.DaemonSets)
	use.DaemonSets = slices.Compact(use.DaemonSets)
	if use.Pending == nil {
		use.Pending = map[types.UID]string{}
	}
	use.Pending[request.UID] = request.ResourceVersion
	p.take(node, slot)
	p.say(request, v1alpha1.PermitGranted, reason, grantMessage(p.Now.Add(permit.Duration(request))))
}
