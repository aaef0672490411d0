// Package tree arranges the subjects of operations under their parents.
package tree

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
	"github.com/inflightops/inflightops/internal/gate"
)

// Node is one subject, or a parent that has no operation of its own. Its JSON form is the output of tree.
type Node struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Component string `json:"component,omitempty"`
	// Operations come most blocking first.
	Operations []*v1alpha1.InFlightOperation `json:"operations"`
	Children   []*Node                       `json:"children"`

	uid    types.UID
	parent *Node
}

// GroupKind returns the node's kind.
func (n *Node) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: n.Group, Kind: n.Kind}
}

// Walk visits n and everything under it, parents first.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

// Build returns the roots, ordered by component and namespace. Every subject appears exactly once.
func Build(operations []*v1alpha1.InFlightOperation) []*Node {
	operations = slices.Clone(operations)
	gate.Sort(operations, "class")
	// Stable, so that an operation in flight leads one that has ended, whatever their classes.
	slices.SortStableFunc(operations, func(a, b *v1alpha1.InFlightOperation) int { return cmp.Compare(ended(a), ended(b)) })

	all := newIndex()
	for _, op := range operations {
		subject := &op.Spec.Subject
		node := all.obtain(Node{Group: kinds.Of(subject.APIVersion, subject.Kind).Group, Kind: subject.Kind,
			Namespace: subject.Namespace, Name: subject.Name, Component: op.Spec.Component, uid: subject.UID})
		node.Operations = append(node.Operations, op)
	}
	slices.SortStableFunc(all.nodes, compare)
	all.link()

	roots := []*Node{}
	for _, node := range all.nodes {
		slices.SortStableFunc(node.Children, compare)
		if node.parent == nil {
			roots = append(roots, node)
		}
	}
	slices.SortStableFunc(roots, func(a, b *Node) int {
		return cmp.Or(strings.Compare(a.Component, b.Component), strings.Compare(a.Namespace, b.Namespace), compare(a, b))
	})
	return roots
}

func ended(op *v1alpha1.InFlightOperation) int {
	if op.Active() {
		return 0
	}
	return 1
}

func compare(a, b *Node) int {
	return cmp.Or(strings.Compare(a.Kind, b.Kind), strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
}

// Focus keeps the nodes that ref names, what is under them, and their ancestors.
func Focus(nodes []*Node, ref gate.ResolvedRef) []*Node {
	kept := []*Node{}
	for _, node := range nodes {
		if ref.NamesObject(node.GroupKind(), node.Namespace, node.Name) {
			kept = append(kept, node)
		} else if children := Focus(node.Children, ref); len(children) > 0 {
			ancestor := *node
			ancestor.Children = children
			kept = append(kept, &ancestor)
		}
	}
	return kept
}
