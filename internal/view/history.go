package view

import (
	"slices"
	"strings"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// Widths of the timeline. The least has room for two dates.
const (
	leastTimeline = 28
	usualTimeline = 40
	mostTimeline  = 100
)

// History returns operations, which come oldest first, as bars between since and until. Either may be zero.
func (v View) History(operations []*v1alpha1.InFlightOperation, since, until time.Time) []screen.Text {
	if len(operations) == 0 {
		return nil
	}
	line := v.timelineFor(operations, since, until)
	layout := time.TimeOnly
	if day := v.Now.Format(time.DateOnly); line.from.Format(time.DateOnly) != day || line.to.Format(time.DateOnly) != day {
		layout = "Jan 02 15:04"
	}

	rows := [][]screen.Text{screen.Header("NAMESPACE", "SUBJECT", "OPERATION", "DURATION", "OUTCOME")}
	if v.Wide {
		rows[0] = append(rows[0], screen.Header("STARTED", "NODES")...)
	}
	for _, op := range operations {
		row := []screen.Text{
			orDash(screen.Plain.Text(op.Spec.Subject.Namespace)), subjectCell(op.Spec.Subject.Kind, op.Spec.Subject.Name), operationCell(op),
			screen.Plain.Text(span(End(op, v.Now).Sub(op.StartTime()))), phaseCell(op),
		}
		if v.Wide {
			row = append(row, screen.Plain.Text(op.StartTime().In(v.Now.Location()).Format(layout)), orDash(v.nodesCell(op)))
		}
		rows = append(rows, row)
	}

	line.cells = usualTimeline
	if v.Width > 0 {
		// Laying the header out with a one-column timeline measures everything before it.
		measured := slices.Clone(rows)
		for i, row := range measured {
			measured[i] = append(slices.Clip(row), screen.Plain.Text("|"))
		}
		room := v.Width - (&screen.Table{}).Lines(measured)[0].Width() + 1
		if room < leastTimeline {
			room = v.Width - screen.Gap
		}
		line.cells = min(max(room, leastTimeline), mostTimeline)
	}
	rows[0] = append(rows[0], line.axis(layout))
	for i, op := range operations {
		rows[i+1] = append(rows[i+1], line.bar(op, End(op, v.Now)))
	}
	return (&screen.Table{Limit: v.Width, StackBelow: leastTimeline}).Lines(rows)
}

type timeline struct {
	from, to time.Time
	cells    int
}

// timelineFor starts by default with the first operation that has ended, so that
// a state which has lasted for months does not squeeze the rest into one cell.
func (v View) timelineFor(operations []*v1alpha1.InFlightOperation, since, until time.Time) timeline {
	if since.IsZero() {
		first := slices.IndexFunc(operations, func(op *v1alpha1.InFlightOperation) bool { return !op.Active() })
		since = operations[max(first, 0)].StartTime()
	}
	if until.IsZero() {
		for _, op := range operations {
			if end := End(op, v.Now); end.After(until) {
				until = end
			}
		}
	}
	if !until.After(since) {
		until = since.Add(time.Second)
	}
	return timeline{from: since.In(v.Now.Location()), to: until.In(v.Now.Location())}
}

func (t timeline) cell(at time.Time) int {
	share := at.Sub(t.from).Seconds() / t.to.Sub(t.from).Seconds()
	return int(min(max(share*float64(t.cells), 0), float64(t.cells-1)))
}

func (t timeline) axis(layout string) screen.Text {
	from, to := t.from.Format(layout), t.to.Format(layout)
	rule := " " + strings.Repeat("─", t.cells-len(from)-len(to)-2) + " "
	return slices.Concat(screen.Bold.Text(from), screen.Dim.Text(rule), screen.Bold.Text(to))
}

// bar has an arrow where the operation runs past the timeline, or has yet to end.
func (t timeline) bar(op *v1alpha1.InFlightOperation, end time.Time) screen.Text {
	first := t.cell(op.StartTime())
	last := max(t.cell(end), first)
	cells := slices.Repeat([]rune{'■'}, last-first+1)
	if op.StartTime().Before(t.from) {
		cells[0] = '◂'
	}
	if op.Active() || end.After(t.to) {
		cells[len(cells)-1] = '▸'
	}
	return slices.Concat(screen.Dim.Text(strings.Repeat("·", first)), operationStyle(op).Text(string(cells)), screen.Dim.Text(strings.Repeat("·", t.cells-1-last)))
}
