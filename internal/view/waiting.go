package view

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/history"
	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// Waiting is the state of a wait, as a terminal shows it.
type Waiting struct {
	Filter gate.Filter
	// Report has no verdict before the first reading.
	Report                            gate.Report
	Estimates                         history.Estimates
	Elapsed, Timeout, Quiet, QuietFor time.Duration
}

// Waiting returns one frame of a wait. It never uses a verdict's words, so that no frame is taken for the answer.
func (v View) Waiting(w Waiting) []screen.Text {
	v.Estimates = w.Estimates
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	spinner := string(frames[int(w.Elapsed/FrameInterval)%len(frames)])
	clock := span(w.Elapsed)
	if w.Timeout > 0 {
		clock += " of " + span(w.Timeout)
	}
	title := func(style screen.Style, parts ...screen.Text) screen.Text {
		return screen.Join(" ", style.Text(spinner), screen.Join(" ", parts...), screen.Dim.Text("("+clock+")"))
	}

	switch {
	case w.Report.Verdict == gate.CannotTell:
		return append([]screen.Text{title(screen.Yellow, screen.Bold.Text("Waiting until the records can be trusted")), nil},
			doubtLines(screen.Yellow.Text("  •"), w.Report.Doubts)...)
	case w.Report.Verdict == gate.Busy:
		what := screen.Bold.Textf("Waiting for %s on %s", text.Count(len(w.Report.Blockers), "operation"), scope(w.Filter))
		return append([]screen.Text{title(screen.Cyan, what), nil}, v.shortList(w.Report.Blockers, w.Filter)...)
	case w.Report.Verdict == gate.Clear && w.Quiet < w.QuietFor:
		return []screen.Text{title(screen.Cyan, screen.Bold.Text("Waiting for the quiet to last"),
			bar(screen.Cyan, w.Quiet.Seconds()/w.QuietFor.Seconds()), screen.Plain.Textf("%s to go", (w.QuietFor-w.Quiet+time.Second-1).Truncate(time.Second)))}
	case w.Report.Verdict == gate.Clear:
		return []screen.Text{title(screen.Cyan, screen.Bold.Text("Confirming with the operator"))}
	}
	return []screen.Text{title(screen.Cyan, screen.Bold.Text("Asking the operator for proof"))}
}

// FrameInterval is how often a terminal's frame is worth drawing.
const FrameInterval = 200 * time.Millisecond

func (v View) stamped(parts ...screen.Text) screen.Text {
	return screen.Join(" ", append([]screen.Text{screen.Dim.Text(v.Now.Format(time.TimeOnly))}, parts...)...)
}

func operationPhrase(op *v1alpha1.InFlightOperation) screen.Text {
	return screen.Join(" ", operationCell(op), screen.Plain.Text("on "+gate.SubjectRef(op).String()))
}

func (v View) blockerPhrase(op *v1alpha1.InFlightOperation) screen.Text {
	return screen.Join(", ", operationPhrase(op), v.ageCell(op), stalledCell(op), percentCell(op), screen.Plain.Text(Message(op)))
}

// Ended returns the line for an operation that no longer blocks.
func (v View) Ended(op *v1alpha1.InFlightOperation) screen.Text {
	outcome := screen.Plain.Text("removed")
	if !op.Active() {
		outcome = phaseCell(op)
	}
	return v.stamped(screen.Plain.Text("ended:"), screen.Join(", ", operationPhrase(op), outcome), screen.Plain.Text("after "+span(End(op, v.Now).Sub(op.StartTime()))))
}

// Disturbed returns the line for a quiet period that starts again.
func (v View) Disturbed(why string) screen.Text {
	return v.stamped(screen.Plain.Text("the quiet period starts again: " + why))
}

// Log tells the course of a wait in plain lines, one for each change.
type Log struct {
	QuietFor time.Duration

	told       map[types.UID]blockerState
	doubts     []gate.Doubt
	quietSince time.Time
}

// blockerState is what is worth a new line when it changes.
type blockerState struct {
	progress int32
	cause    string
	stalled  bool
}

// Lines returns what is new since the last call.
func (l *Log) Lines(v View, report gate.Report, quietSince time.Time) []screen.Text {
	var lines []screen.Text
	if !slices.Equal(report.Doubts, l.doubts) {
		lines = doubtLines(v.stamped(screen.Yellow.Text("in doubt:")), report.Doubts)
	}
	states, news := make(map[types.UID]blockerState, len(report.Blockers)), 0
	for _, op := range report.Blockers {
		states[op.UID] = blockerState{ptr.Deref(op.Status.Progress, -1), op.Status.Cause, gate.Stalled(op)}
		if before, told := l.told[op.UID]; told && before == states[op.UID] {
			continue
		}
		if news++; news <= mostBlockers {
			lines = append(lines, v.stamped(screen.Plain.Text("waiting:"), v.blockerPhrase(op)))
		}
	}
	if news > mostBlockers {
		lines = append(lines, v.stamped(screen.Plain.Textf("waiting: … and %d more", news-mostBlockers)))
	}
	if !quietSince.IsZero() && !quietSince.Equal(l.quietSince) && l.QuietFor > 0 {
		lines = append(lines, v.stamped(screen.Plain.Textf("quiet: nothing blocks now, which must last for %s", l.QuietFor)))
	}
	l.told, l.doubts, l.quietSince = states, report.Doubts, quietSince
	return lines
}
