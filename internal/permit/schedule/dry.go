package schedule

import (
	"maps"
	"slices"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
)

const (
	// A turn is a period for which a blocked node is tainted. A node's first turn lasts firstTurn.
	// Each later one is twice as long, up to 80 minutes, since its work may take longer than a turn.
	firstTurn    = 10 * time.Minute
	maxDoublings = 3
	// restBetweenTurns is a pause with no taint, so that pods which the running work may be waiting for can be scheduled.
	restBetweenTurns = 5 * time.Minute
)

// runDry answers the requests that operations block, and taints one of their nodes so that it gets no new work.
func (p *planner) runDry(busy []blocked) {
	slices.SortFunc(busy, func(a, b blocked) int { return permit.OldestFirst(a.request, b.request) })
	var candidates []string
	for _, b := range busy {
		if p.worthDrying(b) {
			candidates = append(candidates, b.request.Spec.Node)
		}
	}

	maps.DeleteFunc(p.next.Dried, func(node string, _ Turn) bool { return !p.waiting.Has(node) })
	switch turn := p.next.Drying; {
	case turn.Node == "":
	case !p.Now.Before(turn.Until):
		p.next.Dried[turn.Node], p.next.Drying = turn, Turn{}
	case !slices.Contains(candidates, turn.Node) && p.next.Slots[turn.Node].Reserved.IsZero():
		p.next.Drying = Turn{}
	}
	if p.next.Drying.Node == "" && !p.anyReserved() {
		p.next.Drying = p.nextTurn(candidates)
	}

	for _, b := range busy {
		message := busyMessage(b.blockers)
		if turn := p.next.Drying; turn.Node == b.request.Spec.Node {
			message += ". New pods are kept off the node until " + stamp(turn.Until)
		}
		p.say(b.request, v1alpha1.PermitWaiting, v1alpha1.ReasonBusy, message, b.blockers...)
	}
}

// worthDrying reports whether keeping pods off the node could lead to a grant.
// It cannot if the blockers are all elsewhere, as a cluster upgrade is, or if a clear node has taken the last slot.
func (p *planner) worthDrying(b blocked) bool {
	node := p.Nodes[b.request.Spec.Node]
	onNode := func(op *v1alpha1.InFlightOperation) bool {
		return slices.Contains(op.Status.Nodes, node.Name) || slices.Contains(op.Status.PartialNodes, node.Name)
	}
	return !permit.Cordoned(node) && !p.next.hasSlot(node.Name) && slices.ContainsFunc(b.blockers, onNode) && p.overBudget(node, false) == ""
}

func (p *planner) anyReserved() bool {
	for _, slot := range p.next.Slots {
		if !slot.Reserved.IsZero() {
			return true
		}
	}
	return false
}

// nextTurn picks the oldest of the candidates that have had no turn, or else the one whose last was longest ago.
func (p *planner) nextTurn(candidates []string) Turn {
	if len(candidates) == 0 {
		return Turn{}
	}
	turn := Turn{Node: slices.MinFunc(candidates, func(a, b string) int { return p.next.Dried[a].Until.Compare(p.next.Dried[b].Until) })}
	if last, had := p.next.Dried[turn.Node]; had {
		if p.Now.Before(last.Until.Add(restBetweenTurns)) {
			return Turn{}
		}
		turn.Earlier = max(last.Earlier+1, 0)
	}
	turn.Until = p.Now.Add(firstTurn << min(turn.Earlier, maxDoublings))
	return turn
}
