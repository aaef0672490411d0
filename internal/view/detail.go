package view

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// Details returns all that is known of each operation.
func (v View) Details(operations []*v1alpha1.InFlightOperation) []screen.Text {
	var rows [][]screen.Text
	for i, op := range operations {
		if i > 0 {
			rows = append(rows, nil)
		}
		rows = append(rows, v.detailRows(op)...)
	}
	return (&screen.Table{}).Lines(rows)
}

func (v View) detailRows(op *v1alpha1.InFlightOperation) [][]screen.Text {
	var rows [][]screen.Text
	add := func(title string, values ...screen.Text) {
		for _, value := range values {
			if len(value) > 0 {
				rows = append(rows, []screen.Text{screen.Bold.Text(title), value})
				title = ""
			}
		}
	}
	plain, subject, status := screen.Plain.Text, &op.Spec.Subject, &op.Status

	add("Name:", plain(op.Name))
	add("Operation:", operationCell(op))
	add("Subject:", screen.Join(" ", subjectCell(subject.Kind, subject.Name), screen.Dim.Text("("+subject.APIVersion+")")))
	add("Namespace:", plain(subject.Namespace))
	add("Class:", classCell(op))
	add("Status:", screen.Join(" by ", phaseCell(op), plain(status.SupersededBy)))
	add("Started:", v.moment(op.StartTime()))
	if !op.Active() {
		add("Completed:", v.moment(End(op, v.Now)))
		add("Duration:", plain(span(End(op, v.Now).Sub(op.StartTime()))))
	}
	add("Progress:", v.progressCell(op))
	var message []screen.Text
	for line := range strings.Lines(status.Message) {
		message = append(message, plain(strings.TrimSpace(line)))
	}
	add("Message:", message...)
	add("Cause:", plain(status.Cause))
	add("Nodes:", v.nodesCell(op))
	if parent := status.Parent; parent != nil {
		add("Parent:", plain(gate.Ref{Kind: parent.Kind, Namespace: parent.Namespace, Name: parent.Name}.String()))
	}
	var owners []screen.Text
	for _, owner := range subject.OwnerReferences {
		owners = append(owners, subjectCell(owner.Kind, owner.Name))
	}
	add("Owners:", owners...)
	add("Component:", plain(op.Spec.Component))
	if len(status.DetectedBy) > 0 {
		add("Detected by:", plain(strings.Join(status.DetectedBy, ", ")))
	} else {
		add("Detected by:", plain(op.Spec.RuleSet))
	}
	add("Labels:", v.labels(op)...)
	return rows
}

func (v View) moment(t time.Time) screen.Text {
	return screen.Join(" ", screen.Plain.Text(t.In(v.Now.Location()).Format(time.RFC3339)), screen.Dim.Text("("+span(v.Now.Sub(t))+" ago)"))
}

// labels leaves out, unless the view is wide, the built-in labels, which repeat other fields.
func (v View) labels(op *v1alpha1.InFlightOperation) []screen.Text {
	var labels []screen.Text
	for _, key := range slices.Sorted(maps.Keys(op.Labels)) {
		builtIn := strings.HasPrefix(key, v1alpha1.Group+"/") && key != v1alpha1.LabelCorrelationGroup && key != v1alpha1.LabelCorrelationRole
		if v.Wide || !builtIn {
			labels = append(labels, screen.Plain.Text(key+"="+op.Labels[key]))
		}
	}
	return labels
}
