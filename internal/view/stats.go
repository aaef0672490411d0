package view

import (
	"slices"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/history"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// Stats returns a table of how long each type of operation took, or nothing if there are none.
func (v View) Stats(stats []history.Stat) []screen.Text {
	if len(stats) == 0 {
		return nil
	}
	rows := [][]screen.Text{screen.Header("KIND", "OPERATION", "COUNT", "MEDIAN", "P95", "LONGEST", "FAILED")}
	for _, stat := range stats {
		kind := stat.Kind
		if stat.Group != "" && (v.Wide || slices.ContainsFunc(stats, func(other history.Stat) bool { return other.Kind == stat.Kind && other.Group != stat.Group })) {
			kind += "." + stat.Group
		}
		failed := screen.Plain.Text("0%")
		if stat.Failed > 0 {
			failed = screen.Red.Textf("%.3g%%", 100*stat.FailureRate)
		}
		rows = append(rows, []screen.Text{screen.Plain.Text(kind), screen.Plain.Text(stat.Operation), screen.Plain.Textf("%d", stat.Count),
			secondsCell(stat.Median), secondsCell(stat.P95), secondsCell(stat.Longest), failed})
	}
	return (&screen.Table{}).Lines(rows)
}

func secondsCell(seconds history.Seconds) screen.Text {
	return screen.Plain.Text(span(seconds.Duration()))
}

func (v View) estimateCell(op *v1alpha1.InFlightOperation) screen.Text {
	estimate, found := v.Estimates.For(op)
	if !found {
		return nil
	}
	return screen.Join(" ", screen.Dim.Text("usually"), secondsCell(estimate.Median))
}

// Estimated returns the line that tells a wait's log how long a type of operation usually takes.
func (v View) Estimated(e history.Estimate) screen.Text {
	return v.stamped(screen.Plain.Textf("estimate: %s (%s) usually takes %s, and seldom more than %s, going by %d earlier ones",
		e.Operation, e.Kind, span(e.Median.Duration()), span(e.P95.Duration()), e.Count))
}
