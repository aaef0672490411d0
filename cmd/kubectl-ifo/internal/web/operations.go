package web

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/history"
	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/tree"
)

type operationRow struct {
	ID        string         `json:"id"`
	Operation string         `json:"operation"`
	Kind      string         `json:"kind"`
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	Component string         `json:"component"`
	Class     v1alpha1.Class `json:"class"`
	// Type is the key of its estimate.
	Type string `json:"type"`
	// Path is the operation's place in the tree: a component, a namespace, its subject's ancestors, and the subject.
	Path    []string `json:"path"`
	Started int64    `json:"started"`
	// Ended and Outcome are set once it is Completed.
	Ended    int64            `json:"ended,omitempty"`
	Outcome  v1alpha1.Outcome `json:"outcome,omitempty"`
	Progress *int32           `json:"progress,omitempty"`
	Message  string           `json:"message,omitempty"`
	Cause    string           `json:"cause,omitempty"`
	// Nodes are those that it is known to involve. If it is Unplaced there may be others.
	Nodes         []string `json:"nodes"`
	FormerNodes   []string `json:"formerNodes,omitempty"`
	Unplaced      bool     `json:"unplaced,omitempty"`
	ClusterWide   bool     `json:"clusterWide,omitempty"`
	Stalled       bool     `json:"stalled,omitempty"`
	Interruptible bool     `json:"interruptible,omitempty"`
	Drains        bool     `json:"drains,omitempty"`
	RuleSets      []string `json:"ruleSets"`
}

// operationTable encodes an operation again only if it has changed, or has moved in the tree.
type operationTable struct {
	operations []*v1alpha1.InFlightOperation
	encoded    map[*v1alpha1.InFlightOperation]placedRow
	rows       rows
	estimates  map[string]estimate
}

type placedRow struct {
	path []string
	row  json.RawMessage
}

func (t *operationTable) update(operations []*v1alpha1.InFlightOperation) rows {
	if slices.Equal(operations, t.operations) {
		return t.rows
	}
	before := t.encoded
	*t = operationTable{operations, make(map[*v1alpha1.InFlightOperation]placedRow, len(operations)), make(rows, len(operations)), estimates(operations)}
	var visit func(node *tree.Node, above []string)
	visit = func(node *tree.Node, above []string) {
		label := node.Kind + "/" + node.Name
		if node.Namespace != "" && node.Namespace != above[1] {
			label = node.Kind + "/" + node.Namespace + "/" + node.Name
		}
		path := append(slices.Clip(above), label)
		for _, op := range node.Operations {
			placed := before[op]
			if !slices.Equal(placed.path, path) {
				placed = placedRow{path, marshal(newOperationRow(op, path))}
			}
			t.encoded[op], t.rows[op.Name] = placed, placed.row
		}
		for _, child := range node.Children {
			visit(child, path)
		}
	}
	for _, root := range tree.Build(operations) {
		visit(root, []string{root.Component, root.Namespace})
	}
	return t.rows
}

func newOperationRow(op *v1alpha1.InFlightOperation, path []string) operationRow {
	subject, status := &op.Spec.Subject, &op.Status
	nodes := slices.Concat(status.Nodes, status.PartialNodes)
	if subject.APIVersion == "v1" && subject.Kind == "Node" && !slices.Contains(nodes, subject.Name) {
		nodes = append(nodes, subject.Name)
	}
	row := operationRow{
		ID: op.Name, Operation: text.Printable(op.Spec.Operation), Component: text.Printable(op.Spec.Component), Class: op.EffectiveClass(),
		Kind: text.Printable(subject.Kind), Namespace: text.Printable(subject.Namespace), Name: text.Printable(subject.Name),
		Type: typeKey(history.TypeOf(op)), FormerNodes: allPrintable(status.FormerNodes),
		Path: allPrintable(path), Started: op.StartTime().UnixMilli(), Progress: status.Progress,
		Message: text.Printable(status.Message), Cause: text.Printable(status.Cause),
		Nodes: allPrintable(nodes), Unplaced: status.Nodes == nil && !status.ClusterWide, ClusterWide: status.ClusterWide,
		Stalled: gate.Stalled(op), Interruptible: status.Interruptible, Drains: status.Drains, RuleSets: allPrintable(status.DetectedBy),
	}
	if !op.Active() {
		row.Ended, row.Outcome = view.End(op, op.StartTime()).UnixMilli(), cmp.Or(status.Outcome, v1alpha1.OutcomeEnded)
	}
	return row
}

func allPrintable(texts []string) []string {
	all := make([]string, len(texts))
	for i, s := range texts {
		all[i] = text.Printable(s)
	}
	return all
}
