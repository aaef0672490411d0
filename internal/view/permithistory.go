package view

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// PermitHistory returns a table of permits, each followed by the operations that it waited for.
func (v View) PermitHistory(permits []*v1alpha1.MaintenancePermit) []screen.Text {
	if len(permits) == 0 {
		return nil
	}
	now := &metav1.Time{Time: v.Now}
	rows := [][]screen.Text{screen.Header("NODE", "HOLDER", "REQUESTED", "WAITED", "HELD", "STATUS", "REASON")}
	for _, p := range permits {
		status := &p.Status
		var held screen.Text
		if status.Granted != nil {
			held = screen.Plain.Text(span(cmp.Or(status.Released, status.Completed, now).Sub(status.Granted.Time)))
		}
		rows = append(rows, []screen.Text{
			screen.Plain.Text(p.Spec.Node), screen.Plain.Text(p.Spec.Holder), screen.Plain.Text(p.CreationTimestamp.In(v.Now.Location()).Format(time.Stamp)),
			screen.Plain.Text(span(cmp.Or(status.Granted, status.Completed, now).Sub(p.CreationTimestamp.Time))), orDash(held),
			permitStatusCell(p), orDash(screen.Plain.Text(p.Spec.Reason)),
		})
		for _, blocker := range status.WaitedFor {
			line := screen.Join(" ", screen.Dim.Text("waited for"), screen.Plain.Textf("%s on %s", blocker.Operation, blocker.Subject))
			rows = append(rows, []screen.Text{nil, screen.Join(", ", line, screen.Plain.Text(blocker.Cause))})
		}
		if permit.Phase(p) == v1alpha1.PermitWaiting && status.Message != "" {
			rows = append(rows, []screen.Text{nil, screen.Join(" ", screen.Dim.Text("now:"), screen.Plain.Text(status.Message))})
		}
	}
	return v.table().Lines(rows)
}

// permitStatusCell says a permit's phase, or how it ended.
func permitStatusCell(p *v1alpha1.MaintenancePermit) screen.Text {
	state := screen.Cyan.Text(string(permit.Phase(p)))
	if ended := meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionCompleted); ended != nil && ended.Status == metav1.ConditionTrue {
		state = screen.Plain.Text(ended.Reason)
	} else if meta.IsStatusConditionTrue(p.Status.Conditions, v1alpha1.ConditionOverdue) {
		state = screen.Join(",", state, screen.Red.Text(v1alpha1.ConditionOverdue))
	}
	if p.Spec.Force {
		state = screen.Join(",", state, screen.Yellow.Text(v1alpha1.ReasonForced))
	}
	return state
}
