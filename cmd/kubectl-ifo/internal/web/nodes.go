package web

import (
	"fmt"
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/live"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/permit/schedule"
	"github.com/inflightops/inflightops/internal/text"
)

// mostBlockers keeps an operation that blocks every node from making every row long.
const mostBlockers = 20

// briefly puts first what a recovering node still lacks, since a tile shows only the start.
var briefly = strings.NewReplacer("Waiting for the node to ", "must ", "Waiting for ", "needs ")

// state is how a node is drawn.
type state string

const (
	free       state = "free"
	checking   state = "checking"
	blocked    state = "blocked"
	waiting    state = "waiting"
	out        state = "out"
	recovering state = "recovering"
	unknown    state = "unknown"
)

// nodeRow has nothing that changes with the operations on other nodes, or every change would send every row.
type nodeRow struct {
	ID    string `json:"id"`
	Group string `json:"group"`
	State state  `json:"state"`
	// Detail is a few words on the state.
	Detail     string   `json:"detail,omitempty"`
	Conditions []string `json:"conditions,omitempty"`
	Overdue    bool     `json:"overdue,omitempty"`

	Verdict gate.Verdict `json:"verdict"`
	// Doubt is the node's first doubt. The page's status lists all of them.
	Doubt gate.Doubt `json:"doubt,omitzero"`
	// Blockers names the oldest of BlockerCount operations.
	Blockers     []string         `json:"blockers,omitempty"`
	BlockerCount int              `json:"blockerCount"`
	NotCounted   []string         `json:"notCounted,omitempty"`
	Policies     []string         `json:"policies,omitempty"`
	Classes      []v1alpha1.Class `json:"classes,omitempty"`
}

func nodeRows(s live.Snapshot, groupBy string) rows {
	permits, all := leadingPermits(s.Permits), make(rows, len(s.Nodes))
	for _, node := range s.Nodes {
		standing, leading := schedule.StandingOf(node.Object), permits[node.Object.Name]
		row := nodeRow{ID: node.Object.Name, Group: node.Object.Labels[groupBy], State: unknown, Verdict: node.Verdict,
			BlockerCount: len(node.Blockers), NotCounted: notCounted(node.NotCounted)}
		if !s.Stale {
			row.State, row.Detail = stateOf(node, standing, leading)
			row.Conditions, row.Overdue = conditions(standing), leading != nil && overdue(leading)
		}
		row.Detail = text.Printable(row.Detail)
		if len(node.Doubts) > 0 {
			row.Doubt = printable(node.Doubts[0])
		}
		for _, op := range node.Blockers[:min(len(node.Blockers), mostBlockers)] {
			row.Blockers = append(row.Blockers, op.Name)
		}
		if node.Policies != nil {
			row.Policies, row.Classes = node.Policies.Names, node.Policies.Classes
		}
		all[row.ID] = marshal(row)
	}
	return all
}

// stateOf gives maintenance in progress priority over the verdict, so a node shown as free is also Ready, schedulable and
// has no open permit. leading is nil if the node has no open permit, or permits cannot be read.
func stateOf(node live.Node, standing schedule.Standing, leading *v1alpha1.MaintenancePermit) (state, string) {
	var phase v1alpha1.PermitPhase
	if leading != nil {
		phase = permit.Phase(leading)
	}
	switch {
	case phase == v1alpha1.PermitGranted:
		return out, leading.Spec.Holder
	case phase == v1alpha1.PermitRecovering:
		return recovering, briefly.Replace(leading.Status.Message)
	case phase == v1alpha1.PermitWaiting && standing.Ready:
		return waiting, waitingFor(leading)
	case !standing.Ready, standing.Cordoned, standing.Parked:
		return out, strings.Join(conditions(standing), ", ")
	case standing.Granted:
		return out, "granted"
	case standing.Tainted:
		return waiting, "tainted for maintenance"
	case node.Checking:
		return checking, ""
	case node.Verdict == gate.Clear:
		return free, ""
	case node.Verdict == gate.Busy:
		return blocked, node.Blockers[0].Spec.Operation + " " + node.Blockers[0].Spec.Subject.Name
	}
	return unknown, ""
}

func conditions(standing schedule.Standing) []string {
	var all []string
	if standing.Joining {
		all = append(all, "joining")
	} else if !standing.Ready {
		all = append(all, "not Ready")
	}
	if standing.Cordoned {
		all = append(all, "cordoned")
	}
	if standing.Parked {
		all = append(all, "parked")
	}
	return all
}

// notCounted counts the operations that involve the node and do not block it.
func notCounted(counts gate.NotCounted) []string {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", what))
		}
	}
	for _, class := range v1alpha1.Classes() {
		add(counts.OtherClasses[class], string(class))
	}
	add(counts.Interruptible, "interruptible")
	add(counts.Ignored, "ignored by a policy")
	add(counts.Stalled, "stalled")
	return parts
}
