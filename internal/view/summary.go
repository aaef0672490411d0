package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// Counts is the machine form of a summary.
type Counts struct {
	Total       int            `json:"total"`
	Completed   int            `json:"completed"`
	Stalled     int            `json:"stalled"`
	ByComponent map[string]int `json:"byComponent"`
	ByKind      map[string]int `json:"byKind"`
	ByOperation map[string]int `json:"byOperation"`
	ByClass     map[string]int `json:"byClass"`
}

// Count counts operations.
func Count(operations []*v1alpha1.InFlightOperation) Counts {
	c := Counts{Total: len(operations), ByComponent: map[string]int{}, ByKind: map[string]int{}, ByOperation: map[string]int{}, ByClass: map[string]int{}}
	for _, op := range operations {
		c.ByComponent[op.Spec.Component]++
		c.ByKind[op.Spec.Subject.Kind]++
		c.ByOperation[op.Spec.Operation]++
		c.ByClass[string(op.EffectiveClass())]++
		if !op.Active() {
			c.Completed++
		}
		if gate.Stalled(op) {
			c.Stalled++
		}
	}
	return c
}

// Summary returns the counts, each group's largest first.
func (v View) Summary(counts Counts) []screen.Text {
	if counts.Total == 0 {
		return nil
	}
	head := []screen.Text{screen.Bold.Text(text.Count(counts.Total-counts.Completed, "operation") + " in flight")}
	if counts.Stalled > 0 {
		head = append(head, screen.Red.Textf("%d stalled", counts.Stalled))
	}
	if counts.Completed > 0 {
		head = append(head, screen.Plain.Textf("%d completed", counts.Completed))
	}
	rows := [][]screen.Text{{screen.Join(", ", head...)}}
	section := func(title string, group map[string]int, style func(name string) screen.Style) {
		rows = append(rows, nil, screen.Header(title, "COUNT", ""))
		names := slices.SortedFunc(maps.Keys(group), func(a, b string) int { return cmp.Or(group[b]-group[a], strings.Compare(a, b)) })
		for _, name := range names {
			var share screen.Text
			if v.Width > 0 {
				const widest = 24
				share = style(name).Text(strings.Repeat("■", (group[name]*widest+counts.Total-1)/counts.Total))
			}
			rows = append(rows, []screen.Text{orDash(screen.Plain.Text(name)), screen.Plain.Textf("%5d", group[name]), share})
		}
	}
	dim := func(string) screen.Style { return screen.Dim }
	section("CLASS", counts.ByClass, func(name string) screen.Style { return classStyle(v1alpha1.Class(name)) })
	section("COMPONENT", counts.ByComponent, dim)
	section("KIND", counts.ByKind, dim)
	section("OPERATION", counts.ByOperation, dim)
	return v.table().Lines(rows)
}
