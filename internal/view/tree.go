package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/view/screen"
	"github.com/inflightops/inflightops/internal/view/tree"
)

const (
	// More than foldAbove siblings of one kind are folded to keptWhenFolded.
	foldAbove      = 10
	keptWhenFolded = 5
)

// Tree returns roots under their components and namespaces. Unless expand is set, large groups of siblings are folded.
func (v View) Tree(roots []*tree.Node, expand bool) []screen.Text {
	if len(roots) == 0 {
		return nil
	}
	titles := []string{"SUBJECT", "OPERATION", "AGE", "PROGRESS", "MESSAGE"}
	if v.Wide {
		titles = slices.Insert(titles, 4, "NODES")
	}
	t := treeRows{View: v, expand: expand, rows: [][]screen.Text{screen.Header(titles...)}}
	for _, component := range runs(roots, func(n *tree.Node) string { return n.Component }) {
		t.rows = append(t.rows, []screen.Text{screen.Bold.Text(cmp.Or(component[0].Component, "(no component)"))})
		namespaces := runs(component, func(n *tree.Node) string { return n.Namespace })
		for i, nodes := range namespaces {
			branch, below := branches("", i == len(namespaces)-1)
			namespace := nodes[0].Namespace
			t.rows = append(t.rows, []screen.Text{append(screen.Dim.Text(branch), screen.Bold.Text(cmp.Or(namespace, "(cluster)"))...)})
			t.siblings(nodes, below, namespace)
		}
	}
	return v.table().Lines(t.rows)
}

// runs splits nodes wherever key changes.
func runs(nodes []*tree.Node, key func(*tree.Node) string) [][]*tree.Node {
	var all [][]*tree.Node
	for i, node := range nodes {
		if i == 0 || key(node) != key(nodes[i-1]) {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], node)
	}
	return all
}

func branches(indent string, last bool) (branch, below string) {
	if last {
		return indent + "└─ ", indent + "   "
	}
	return indent + "├─ ", indent + "│  "
}

type treeRows struct {
	View
	expand bool
	rows   [][]screen.Text
}

func (t *treeRows) siblings(nodes []*tree.Node, indent, namespace string) {
	groups := runs(nodes, func(n *tree.Node) string { return n.Kind })
	for g, shown := range groups {
		var folded []*tree.Node
		if !t.expand && len(shown) > foldAbove {
			shown = troubledFirst(shown)
			shown, folded = shown[:keptWhenFolded], shown[keptWhenFolded:]
		}
		lastGroup := g == len(groups)-1
		for i, node := range shown {
			branch, below := branches(indent, lastGroup && folded == nil && i == len(shown)-1)
			t.rows = append(t.rows, t.row(node, branch, namespace))
			t.siblings(node.Children, below, node.Namespace)
		}
		if folded != nil {
			branch, _ := branches(indent, lastGroup)
			t.rows = append(t.rows, []screen.Text{screen.Dim.Textf("%s… %d more %s", branch, len(folded), folded[0].Kind), screen.Dim.Text(tally(folded))})
		}
	}
}

func (t *treeRows) row(node *tree.Node, branch, namespace string) []screen.Text {
	subject := append(screen.Dim.Text(branch), subjectCell(node.Kind, node.Name)...)
	if node.Namespace != namespace && node.Namespace != "" {
		subject = append(subject, screen.Dim.Text(" in "+node.Namespace)...)
	}
	if len(node.Operations) == 0 {
		return []screen.Text{subject}
	}
	var operations []screen.Text
	for _, op := range node.Operations {
		operations = append(operations, notedOperation(op))
	}
	lead := node.Operations[0]
	row := []screen.Text{subject, screen.Join(", ", operations...), t.ageCell(lead), t.progressCell(lead)}
	if t.Wide {
		row = append(row, t.nodesCell(lead))
	}
	return append(row, screen.Plain.Text(Message(lead)))
}

// notedOperation adds a note to an operation's name unless the operation is simply Working.
func notedOperation(op *v1alpha1.InFlightOperation) screen.Text {
	note := stalledCell(op)
	if !op.Active() {
		note = phaseCell(op)
	} else if class := op.EffectiveClass(); class != v1alpha1.ClassWorking {
		note = screen.Join(",", screen.Plain.Text(string(class)), note)
	}
	if len(note) == 0 {
		return operationCell(op)
	}
	return slices.Concat(operationCell(op), screen.Plain.Text(" ("), note, screen.Plain.Text(")"))
}

// troubledFirst keeps what is stalled or failing, at any depth, from being folded away first.
func troubledFirst(nodes []*tree.Node) []*tree.Node {
	var troubled, others []*tree.Node
	for _, node := range nodes {
		trouble := false
		node.Walk(func(n *tree.Node) {
			trouble = trouble || slices.ContainsFunc(n.Operations, func(op *v1alpha1.InFlightOperation) bool {
				return gate.Stalled(op) || op.Active() && op.EffectiveClass() == v1alpha1.ClassFailing
			})
		})
		if trouble {
			troubled = append(troubled, node)
		} else {
			others = append(others, node)
		}
	}
	return append(troubled, others...)
}

// tally counts the operations in and under nodes.
func tally(nodes []*tree.Node) string {
	counts := map[string]int{}
	for _, node := range nodes {
		node.Walk(func(n *tree.Node) {
			for _, op := range n.Operations {
				counts[op.Spec.Operation]++
			}
		})
	}
	var parts []string
	for _, operation := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[operation], operation))
	}
	return strings.Join(parts, ", ") + "; --expand shows them"
}
