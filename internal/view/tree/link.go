package tree

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
)

type name struct{ kind, namespace, name string }

type index struct {
	nodes  []*Node
	byName map[name][]*Node
}

func newIndex() *index {
	return &index{byName: map[name][]*Node{}}
}

// sameUID takes a missing UID to fit any: a parent is named without one.
func sameUID(a, b types.UID) bool {
	return a == b || a == "" || b == ""
}

// obtain returns the node for an object, adding it if there is none.
func (x *index) obtain(wanted Node) *Node {
	key := name{wanted.Kind, wanted.Namespace, wanted.Name}
	for _, node := range x.byName[key] {
		if node.Group == wanted.Group && sameUID(node.uid, wanted.uid) {
			return node
		}
	}
	wanted.Operations, wanted.Children = []*v1alpha1.InFlightOperation{}, []*Node{}
	x.byName[key] = append(x.byName[key], &wanted)
	x.nodes = append(x.nodes, &wanted)
	return &wanted
}

// find returns the node that a reference names. A reference does not say whether its
// object is namespaced, and one with no group may have left it out.
func (x *index) find(ref Node) *Node {
	for _, namespace := range []string{ref.Namespace, ""} {
		for _, node := range x.byName[name{ref.Kind, namespace, ref.Name}] {
			if (ref.Group == "" || ref.Group == node.Group) && sameUID(node.uid, ref.uid) {
				return node
			}
		}
	}
	return nil
}

// link gives each subject the first parent that has an operation: by status.parent, by owner, then by
// correlation. Failing that it goes under a parent that has none, so that siblings still stay together.
func (x *index) link() {
	subjects := slices.Clone(x.nodes)
	roots := correlationRoots(subjects)
	for _, node := range subjects {
		for _, ref := range references(node) {
			adopt(x.find(ref), node)
		}
	}
	// This runs after all the explicit links, so that if the two kinds would form a cycle, the correlation link is dropped.
	for _, node := range subjects {
		adopt(roots.of(node), node)
	}
	for _, node := range subjects {
		if refs := references(node); node.parent == nil && len(refs) > 0 {
			parent := x.find(refs[0])
			if parent == nil {
				parent = x.obtain(refs[0])
			}
			adopt(parent, node)
		}
	}
}

// adopt puts child under parent, unless it has one already or that would close a cycle.
func adopt(parent, child *Node) {
	if parent == nil || child.parent != nil {
		return
	}
	for ancestor := parent; ancestor != nil; ancestor = ancestor.parent {
		if ancestor == child {
			return
		}
	}
	child.parent = parent
	parent.Children = append(parent.Children, child)
}

// references returns the parents that a subject names: status.parent, its controller, then its other owners.
func references(node *Node) []Node {
	var parents, controllers, owners []Node
	for _, op := range node.Operations {
		if p := op.Status.Parent; p != nil {
			parents = append(parents, Node{Group: p.Group, Kind: p.Kind, Namespace: p.Namespace, Name: p.Name, Component: node.Component})
		}
		for _, owner := range op.Spec.Subject.OwnerReferences {
			ref := Node{Group: kinds.Of(owner.APIVersion, owner.Kind).Group, Kind: owner.Kind,
				Namespace: node.Namespace, Name: owner.Name, Component: node.Component, uid: owner.UID}
			if ptr.Deref(owner.Controller, false) {
				controllers = append(controllers, ref)
			} else {
				owners = append(owners, ref)
			}
		}
	}
	return slices.Concat(parents, controllers, owners)
}

// groupRoots holds the roots of each correlation group.
type groupRoots map[string][]*Node

func correlation(node *Node) (group string, root bool) {
	for _, op := range node.Operations {
		if group := op.Labels[v1alpha1.LabelCorrelationGroup]; group != "" {
			return group, op.Labels[v1alpha1.LabelCorrelationRole] == v1alpha1.CorrelationRoleRoot
		}
	}
	return "", false
}

func correlationRoots(subjects []*Node) groupRoots {
	roots := groupRoots{}
	for _, node := range subjects {
		if group, root := correlation(node); root {
			roots[group] = append(roots[group], node)
		}
	}
	return roots
}

// of returns the root in member's namespace, or else the first root where it or the member is cluster-scoped.
func (r groupRoots) of(member *Node) *Node {
	group, root := correlation(member)
	if root {
		return nil
	}
	var unparted *Node
	for _, candidate := range r[group] {
		if candidate.Namespace == member.Namespace {
			return candidate
		}
		if unparted == nil && (candidate.Namespace == "" || member.Namespace == "") {
			unparted = candidate
		}
	}
	return unparted
}
