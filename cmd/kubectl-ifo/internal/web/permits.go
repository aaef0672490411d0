package web

import (
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/text"
)

type permitRow struct {
	ID      string               `json:"id"`
	Node    string               `json:"node"`
	Holder  string               `json:"holder"`
	Reason  string               `json:"reason,omitempty"`
	Phase   v1alpha1.PermitPhase `json:"phase"`
	Message string               `json:"message,omitempty"`
	Forced  bool                 `json:"forced,omitempty"`
	Overdue bool                 `json:"overdue,omitempty"`
	// WaitedFor describes the first operations that held it up.
	WaitedFor []string `json:"waitedFor,omitempty"`

	Asked     int64 `json:"asked"`
	Granted   int64 `json:"granted,omitempty"`
	Released  int64 `json:"released,omitempty"`
	Completed int64 `json:"completed,omitempty"`
}

func permitRows(permits []*v1alpha1.MaintenancePermit) rows {
	all := make(rows, len(permits))
	for _, p := range permits {
		row := permitRow{ID: p.Name, Node: p.Spec.Node, Holder: text.Printable(p.Spec.Holder), Reason: text.Printable(p.Spec.Reason),
			Phase: permit.Phase(p), Message: text.Printable(p.Status.Message), Forced: p.Spec.Force, Overdue: overdue(p),
			Asked: millis(&p.CreationTimestamp), Granted: millis(p.Status.Granted), Released: millis(p.Status.Released), Completed: millis(p.Status.Completed)}
		for _, blocker := range p.Status.WaitedFor {
			row.WaitedFor = append(row.WaitedFor, text.Printable(blocker.Operation+" of "+blocker.Subject))
		}
		if p.Status.Phase == "" {
			row.Message = "No manager has answered yet. One must run with the component permits"
		}
		all[p.Name] = marshal(row)
	}
	return all
}

func overdue(p *v1alpha1.MaintenancePermit) bool {
	return meta.IsStatusConditionTrue(p.Status.Conditions, v1alpha1.ConditionOverdue)
}

// leadingPermits returns, by node, the permit that is furthest along without being Completed.
func leadingPermits(permits []*v1alpha1.MaintenancePermit) map[string]*v1alpha1.MaintenancePermit {
	rank := map[v1alpha1.PermitPhase]int{v1alpha1.PermitWaiting: 1, v1alpha1.PermitRecovering: 2, v1alpha1.PermitGranted: 3}
	leading := map[string]*v1alpha1.MaintenancePermit{}
	for _, p := range permits {
		if other := leading[p.Spec.Node]; rank[permit.Phase(p)] > 0 && (other == nil || rank[permit.Phase(p)] > rank[permit.Phase(other)]) {
			leading[p.Spec.Node] = p
		}
	}
	return leading
}

// waitingFor says in a word or two why a permit waits.
func waitingFor(p *v1alpha1.MaintenancePermit) string {
	granted := meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionGranted)
	if granted == nil {
		return "for a manager"
	}
	return map[string]string{
		v1alpha1.ReasonBudgetUsed:    "for the budget",
		v1alpha1.ReasonBusy:          "for operations",
		v1alpha1.ReasonCannotTell:    "for a proof",
		v1alpha1.ReasonChecking:      "for a proof",
		v1alpha1.ReasonFrozen:        "policy is frozen",
		v1alpha1.ReasonInvalidPolicy: "policy is invalid",
		v1alpha1.ReasonOutsideWindow: "for a window",
	}[granted.Reason]
}
