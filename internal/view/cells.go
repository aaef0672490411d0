// Package view turns operations and verdicts into lines of text. It reads nothing and decides nothing.
package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/history"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// View holds what every view depends on.
type View struct {
	Now time.Time
	// Width is that of the terminal, or 0 for a pipe.
	Width int
	// Wide adds columns, and cuts nothing short.
	Wide bool
	// NodesOmitted says that the operations are a tenant's records, which name no nodes even when they are known.
	NodesOmitted bool
	// Estimates are shown beside blockers.
	Estimates history.Estimates
}

const (
	barCells = 8
	// leastWidthForBars is the narrowest terminal on which a bar is worth the room it takes from the message.
	leastWidthForBars = 130
)

func (v View) table() *screen.Table {
	if v.Wide {
		return &screen.Table{}
	}
	return &screen.Table{Limit: v.Width}
}

// orDash keeps a column from being empty, so that awk counts fields rightly.
func orDash(cell screen.Text) screen.Text {
	if len(cell) == 0 {
		return screen.Dim.Text("-")
	}
	return cell
}

func classStyle(class v1alpha1.Class) screen.Style {
	switch class {
	case v1alpha1.ClassWaiting:
		return screen.Yellow
	case v1alpha1.ClassFailing:
		return screen.Red
	case v1alpha1.ClassSteady:
		return screen.Blue
	default:
		return screen.Cyan
	}
}

func outcomeStyle(outcome v1alpha1.Outcome) screen.Style {
	switch outcome {
	case v1alpha1.OutcomeSucceeded:
		return screen.Green
	case v1alpha1.OutcomeFailed:
		return screen.Red
	case v1alpha1.OutcomeUntracked:
		return screen.Yellow
	default:
		return screen.Plain
	}
}

func operationStyle(op *v1alpha1.InFlightOperation) screen.Style {
	if !op.Active() {
		return outcomeStyle(op.Status.Outcome)
	}
	return classStyle(op.EffectiveClass())
}

func subjectCell(kind, name string) screen.Text {
	return append(screen.Dim.Text(kind+"/"), screen.Plain.Text(name)...)
}

func operationCell(op *v1alpha1.InFlightOperation) screen.Text {
	return operationStyle(op).Text(op.Spec.Operation)
}

func stalledCell(op *v1alpha1.InFlightOperation) screen.Text {
	if !gate.Stalled(op) {
		return nil
	}
	return screen.Red.Bold().Text("Stalled")
}

func classCell(op *v1alpha1.InFlightOperation) screen.Text {
	return screen.Join(",", screen.Plain.Text(string(op.EffectiveClass())), stalledCell(op))
}

// phaseCell says Active, or how the operation ended.
func phaseCell(op *v1alpha1.InFlightOperation) screen.Text {
	if op.Active() {
		return operationStyle(op).Text(string(v1alpha1.PhaseActive))
	}
	return operationStyle(op).Text(cmp.Or(string(op.Status.Outcome), string(v1alpha1.PhaseCompleted)))
}

func (v View) nodesCell(op *v1alpha1.InFlightOperation) screen.Text {
	switch {
	case op.Status.ClusterWide:
		return screen.Bold.Text(nodeNames(op))
	case v.NodesOmitted:
		return nil
	case op.Status.Nodes == nil:
		return screen.Yellow.Text(nodeNames(op))
	case len(op.Status.Nodes) == 0:
		return screen.Dim.Text("<none>")
	}
	return screen.Plain.Text(nodeNames(op))
}

// nodeNames is empty if op involves no node.
func nodeNames(op *v1alpha1.InFlightOperation) string {
	switch {
	case op.Status.ClusterWide:
		return "<all>"
	case op.Status.Nodes == nil:
		return strings.Join(append(slices.Clip(op.Status.PartialNodes), "<unknown>"), ",")
	}
	return strings.Join(op.Status.Nodes, ",")
}

// Message returns op's message, after its cause if it has one: a narrow terminal cuts off the end.
func Message(op *v1alpha1.InFlightOperation) string {
	if op.Status.Cause == "" || op.Status.Message == "" {
		return op.Status.Cause + op.Status.Message
	}
	return op.Status.Cause + "; " + op.Status.Message
}

func (v View) ageCell(op *v1alpha1.InFlightOperation) screen.Text {
	return screen.Plain.Text(span(v.Now.Sub(op.StartTime())))
}

func percentCell(op *v1alpha1.InFlightOperation) screen.Text {
	if op.Status.Progress == nil {
		return nil
	}
	return screen.Plain.Textf("%d%%", *op.Status.Progress)
}

func (v View) progressCell(op *v1alpha1.InFlightOperation) screen.Text {
	if op.Status.Progress == nil || v.Width < leastWidthForBars {
		return percentCell(op)
	}
	return screen.Join(" ", bar(operationStyle(op), float64(*op.Status.Progress)/100), percentCell(op))
}

func bar(style screen.Style, share float64) screen.Text {
	filled := min(max(int(share*barCells), 0), barCells)
	return append(style.Text(strings.Repeat("█", filled)), screen.Dim.Text(strings.Repeat("░", barCells-filled))...)
}

// span formats a duration as kubectl formats ages. A subject's clock may be ahead, so a negative duration is shown as zero.
func span(d time.Duration) string {
	return duration.HumanDuration(max(d, 0))
}

// End returns when op ended, or now if it has not.
func End(op *v1alpha1.InFlightOperation, now time.Time) time.Time {
	switch {
	case op.Active():
		return now
	case op.Status.Completed != nil:
		return op.Status.Completed.Time
	}
	return op.StartTime()
}
