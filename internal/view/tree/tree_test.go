package tree_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
	"github.com/inflightops/inflightops/internal/view/tree"
)

type operations = []*v1alpha1.InFlightOperation

func op(namespace, name string, patches ...string) *v1alpha1.InFlightOperation {
	return gatetest.Operation("Thing/"+namespace+"/"+name, "Working", patches...)
}

func owner(name, uid string) string {
	return fmt.Sprintf(`spec: {subject: {ownerReferences: [{apiVersion: example.com/v1, kind: Thing, name: %s, uid: %s}]}}`, name, uid)
}

func parent(namespace, name string) string {
	return fmt.Sprintf(`status: {parent: {kind: Thing, namespace: %q, name: %s}}`, namespace, name)
}

func role(role string) string {
	return fmt.Sprintf(`metadata: {labels: {%s: stack, %s: %s}}`, v1alpha1.LabelCorrelationGroup, v1alpha1.LabelCorrelationRole, role)
}

// shape writes children in brackets, and marks a node that has no operation with a question mark.
func shape(nodes []*tree.Node) string {
	var parts []string
	for _, node := range nodes {
		part := node.Name
		if len(node.Operations) == 0 {
			part += "?"
		}
		if len(node.Children) > 0 {
			part += "(" + shape(node.Children) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestParents(t *testing.T) {
	for name, c := range map[string]struct {
		operations operations
		want       string
	}{
		"two operations on one subject":   {operations{op("x", "a"), gatetest.Operation("Thing/x/a", "Other")}, "a"},
		"owners and parents, mixed":       {operations{op("x", "c", parent("x", "b")), op("x", "b", owner("a", "a")), op("x", "a")}, "a(b(c))"},
		"an idle owner":                   {operations{op("x", "b", owner("a", "a")), op("x", "c", parent("x", "a"))}, "a?(b c)"},
		"an owner that was recreated":     {operations{op("x", "a"), op("x", "b", owner("a", "earlier"))}, "a a?(b)"},
		"a cluster-scoped owner":          {operations{op("", "a"), op("x", "b", owner("a", "a"))}, "a(b)"},
		"a parent in another namespace":   {operations{op("y", "a"), op("x", "b", parent("y", "a"))}, "a(b)"},
		"its own parent":                  {operations{op("x", "a", parent("x", "a"))}, "a"},
		"a cycle":                         {operations{op("x", "a", owner("b", "b")), op("x", "b", owner("a", "a"))}, "b(a)"},
		"a group stays in its namespace":  {operations{op("x", "r", role("root")), op("x", "a", role("child")), op("y", "b", role("child"))}, "r(a) b"},
		"a root in each namespace":        {operations{op("x", "r", role("root")), op("y", "s", role("root")), op("y", "b", role("child"))}, "r s(b)"},
		"a cluster-scoped member":         {operations{op("x", "r", role("root")), op("", "a", role("child"))}, "r(a)"},
		"an owner comes before the group": {operations{op("x", "r", role("root")), op("x", "a", role("child")), op("x", "b", role("child"), owner("a", "a"))}, "r(a(b))"},
		"the group before an idle owner":  {operations{op("x", "r", role("root")), op("x", "b", role("child"), owner("a", "a"))}, "r(b)"},
	} {
		NewWithT(t).Expect(shape(tree.Build(c.operations))).To(Equal(c.want), name)
	}
}

func TestFocusKeepsAncestorsAndDescendants(t *testing.T) {
	roots := tree.Build(operations{op("x", "b", parent("x", "a")), op("x", "c", parent("x", "b")), op("x", "sibling", parent("x", "a")), op("x", "other")})
	for name, want := range map[string]string{"b": "a?(b(c))", "a": "a?(b(c) sibling)", "nothing": ""} {
		NewWithT(t).Expect(shape(tree.Focus(roots, gate.Ref{Kind: "thing", Name: name}.Resolve(gatetest.Catalog())))).To(Equal(want))
	}
}

func TestEveryOperationAppearsOnce(t *testing.T) {
	NewWithT(t).Expect(flag.Set("rapid.seed", "1")).To(Succeed())
	rapid.Check(t, func(t *rapid.T) {
		names, namespaces := rapid.SampledFrom([]string{"a", "b", "c", "d"}), rapid.SampledFrom([]string{"", "x", "z"})
		all := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *v1alpha1.InFlightOperation {
			other := names.Draw(t, "other")
			links := rapid.SliceOfN(rapid.SampledFrom([]string{owner(other, other), parent(namespaces.Draw(t, "its namespace"), other), role("root"), role("child")}), 0, 3)
			return op(namespaces.Draw(t, "namespace"), names.Draw(t, "name"), links.Draw(t, "links")...)
		}), 0, 12).Draw(t, "operations")

		seen := map[*v1alpha1.InFlightOperation]int{}
		for _, root := range tree.Build(all) {
			root.Walk(func(node *tree.Node) {
				for _, op := range node.Operations {
					seen[op]++
				}
			})
		}
		for _, op := range all {
			if seen[op] != 1 {
				t.Fatalf("%s appears %d times", op.Name, seen[op])
			}
		}
	})
}
