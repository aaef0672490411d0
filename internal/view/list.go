package view

import (
	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// leastMessage is the narrowest width at which a message is still useful.
const leastMessage = 20

// Columns chooses the optional columns of a list.
type Columns struct {
	Phase, Nodes, Estimate bool
}

type column struct {
	title string
	shown bool
	cell  func(*v1alpha1.InFlightOperation) screen.Text
}

func (v View) columns(optional Columns) []column {
	type op = v1alpha1.InFlightOperation
	return []column{
		{"NAMESPACE", true, func(o *op) screen.Text { return screen.Plain.Text(o.Spec.Subject.Namespace) }},
		{"SUBJECT", true, func(o *op) screen.Text { return subjectCell(o.Spec.Subject.Kind, o.Spec.Subject.Name) }},
		{"OPERATION", true, operationCell},
		{"CLASS", true, classCell},
		{"STATUS", optional.Phase, phaseCell},
		{"AGE", true, v.ageCell},
		{"ESTIMATE", optional.Estimate, v.estimateCell},
		{"PROGRESS", true, v.progressCell},
		{"NODES", optional.Nodes || v.Wide, v.nodesCell},
		{"COMPONENT", v.Wide, func(o *op) screen.Text { return screen.Plain.Text(o.Spec.Component) }},
		{"NAME", v.Wide, func(o *op) screen.Text { return screen.Plain.Text(o.Name) }},
	}
}

// List returns a table of operations, or nothing if there are none.
func (v View) List(operations []*v1alpha1.InFlightOperation, optional Columns) []screen.Text {
	return (&Feed{Columns: optional}).Lines(v, operations...)
}

// Feed is a list that grows. Its header comes with its first row.
type Feed struct {
	Columns Columns
	table   *screen.Table
}

// Lines returns the lines for further operations.
func (f *Feed) Lines(v View, operations ...*v1alpha1.InFlightOperation) []screen.Text {
	if len(operations) == 0 {
		return nil
	}
	columns := v.columns(f.Columns)
	rows := make([][]screen.Text, 0, len(operations)+1)
	if f.table == nil {
		f.table = v.table()
		f.table.StackBelow = leastMessage
		var titles []string
		for _, c := range columns {
			if c.shown {
				titles = append(titles, c.title)
			}
		}
		rows = append(rows, screen.Header(append(titles, "MESSAGE")...))
	}
	for _, op := range operations {
		row := make([]screen.Text, 0, len(columns)+1)
		for _, c := range columns {
			if c.shown {
				row = append(row, orDash(c.cell(op)))
			}
		}
		rows = append(rows, append(row, screen.Plain.Text(Message(op))))
	}
	return f.table.Lines(rows)
}
