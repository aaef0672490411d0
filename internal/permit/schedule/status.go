package schedule

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/clip"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit"
)

const (
	maxBlockers     = 10
	maxMessageBytes = 1024
)

// say plans a write of the permit's status, unless the permit already has that status.
func (p *planner) say(request *v1alpha1.MaintenancePermit, phase v1alpha1.PermitPhase, reason, message string, blockers ...*v1alpha1.InFlightOperation) {
	status := p.status(request, phase, reason, message)
	for _, op := range blockers[:min(len(blockers), maxBlockers)] {
		blocker := v1alpha1.PermitBlocker{Name: op.Name, Operation: op.Spec.Operation, Subject: gate.SubjectRef(op).String(), Cause: op.Status.Cause}
		status.Blockers = append(status.Blockers, blocker)
		if len(status.WaitedFor) < maxBlockers && !slices.ContainsFunc(status.WaitedFor, func(b v1alpha1.PermitBlocker) bool { return b.Name == op.Name }) {
			status.WaitedFor = append(status.WaitedFor, blocker)
		}
	}
	switch {
	// The status began as a copy, so the slower equality.Semantic is not needed. This runs for the whole queue every second.
	case reflect.DeepEqual(status, request.Status):
	case phase == permit.Phase(request) && Overdue(status) == Overdue(request.Status):
		p.plan.Notes = append(p.plan.Notes, Update{request, status})
	default:
		p.plan.Updates = append(p.plan.Updates, Update{request, status})
	}
}

func (p *planner) status(request *v1alpha1.MaintenancePermit, phase v1alpha1.PermitPhase, reason, message string) v1alpha1.MaintenancePermitStatus {
	now := metav1.NewTime(p.Now.Truncate(time.Second))
	status := *request.Status.DeepCopy()
	status.Phase, status.Message, status.Blockers, status.ObservedGeneration = phase, clip.String(message, maxMessageBytes), nil, request.Generation
	switch phase {
	case v1alpha1.PermitGranted:
		status.Granted = cmp.Or(status.Granted, &now)
	case v1alpha1.PermitCompleted:
		status.Completed = cmp.Or(status.Completed, &now)
	}
	if reason == v1alpha1.ReasonReleased || reason == v1alpha1.ReasonRecovered {
		status.Released = cmp.Or(status.Released, &now)
	}

	set := func(kind string, holds bool, reason, message string) {
		condition := metav1.Condition{Type: kind, Status: metav1.ConditionFalse, Reason: reason, Message: message, ObservedGeneration: request.Generation, LastTransitionTime: now}
		if holds {
			condition.Status = metav1.ConditionTrue
		}
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	set(v1alpha1.ConditionGranted, phase == v1alpha1.PermitGranted, reason, status.Message)
	if phase == v1alpha1.PermitCompleted {
		set(v1alpha1.ConditionCompleted, true, reason, "")
	} else {
		set(v1alpha1.ConditionCompleted, false, string(phase), "")
	}
	set(v1alpha1.ConditionOverdue, phase != v1alpha1.PermitCompleted && p.overdue(request), string(phase), "")
	return status
}

// keepRecord deletes a Completed permit when it expires.
// Until then it keeps observedGeneration current, or `kubectl wait` would hang.
func (p *planner) keepRecord(request *v1alpha1.MaintenancePermit) {
	expiry := cmp.Or(request.Status.Completed, &request.CreationTimestamp).Add(p.KeepFor)
	if !p.Now.Before(expiry) {
		if request.DeletionTimestamp == nil {
			p.plan.Expired = append(p.plan.Expired, request)
		}
		return
	}
	if p.plan.NextExpiry.IsZero() || expiry.Before(p.plan.NextExpiry) {
		p.plan.NextExpiry = expiry
	}
	if request.Status.ObservedGeneration != request.Generation {
		p.say(request, v1alpha1.PermitCompleted, reasonOf(request), request.Status.Message)
	}
}

func (p *planner) overdue(request *v1alpha1.MaintenancePermit) bool {
	return request.Status.Granted != nil && !p.Now.Before(due(request))
}

func due(request *v1alpha1.MaintenancePermit) time.Time {
	return cmp.Or(request.Status.Granted, &request.CreationTimestamp).Add(permit.Duration(request))
}

// Overdue reports whether a status has the condition Overdue set to True.
func Overdue(status v1alpha1.MaintenancePermitStatus) bool {
	return meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionOverdue)
}

// Reason returns why a permit with this status is in its phase, or "Unknown" if the status does not say.
func Reason(status v1alpha1.MaintenancePermitStatus) string {
	if condition := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionGranted); condition != nil {
		return condition.Reason
	}
	return "Unknown"
}

func reasonOf(request *v1alpha1.MaintenancePermit) string {
	return Reason(request.Status)
}

func grantMessage(due time.Time) string {
	return "The node may be taken down. Waiting for the holder to release it by " + stamp(due)
}

func busyMessage(blockers []*v1alpha1.InFlightOperation) string {
	if len(blockers) == 0 {
		return "Waiting for operations in flight"
	}
	first := blockers[0]
	message := fmt.Sprintf("Waiting for %s of %s", first.Spec.Operation, gate.SubjectRef(first))
	if first.Status.Cause != "" {
		message += " (" + first.Status.Cause + ")"
	}
	return message + andMore(len(blockers))
}

func doubtMessage(doubts []gate.Doubt) string {
	if len(doubts) == 0 {
		return "Cannot tell whether the node is clear"
	}
	return "Cannot tell whether the node is clear: " + doubts[0].Message + andMore(len(doubts))
}

func andMore(total int) string {
	if total == 1 {
		return ""
	}
	return fmt.Sprintf(", and %d more", total-1)
}

func stamp(t time.Time) string {
	return t.UTC().Format(time.RFC3339)
}
