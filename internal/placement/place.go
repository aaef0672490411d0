package placement

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inflightops/inflightops/internal/clip"
)

// Spec is what rules say about where an operation runs. The zero value says that nothing is known.
// Its slices are shared, and must not be changed.
type Spec struct {
	// Nodes are the nodes that are named outright, sorted.
	Nodes []string
	// Selectors pick the pods whose nodes are added to those.
	Selectors []Selector
	// Complete is false if the operation may involve still other nodes.
	Complete bool
}

// Merge returns the spec of an operation that both specs describe.
func (s Spec) Merge(other Spec) Spec {
	merged := Spec{Nodes: Union(s.Nodes, other.Nodes), Selectors: slices.Clip(s.Selectors), Complete: s.Complete && other.Complete}
	for _, selector := range other.Selectors {
		if !slices.ContainsFunc(s.Selectors, selector.equal) {
			merged.Selectors = append(merged.Selectors, selector)
		}
	}
	return merged
}

// Placement is where an operation runs, in the form of an InFlightOperation's status.
type Placement struct {
	// Nodes is sorted. It is nil if some nodes are unknown, and empty if there are none.
	Nodes []string
	// PartialNodes has the known nodes, sorted, while Nodes is nil.
	PartialNodes []string
	// Cause says why one of the pods is not running.
	Cause string
}

// Place finds an operation's nodes. While some of its pods are unknown, the nodes of
// its last placement stay as partial ones, since its work is most likely still there.
func (x *Index) Place(spec Spec, last Placement) Placement {
	found := tally{nodes: slices.Clone(spec.Nodes)}
	podsKnown := true
	for _, selector := range spec.Selectors {
		if x.Known(selector.namespace) {
			found.add(x, selector)
		} else {
			podsKnown = false
		}
	}
	if !podsKnown {
		found.nodes = slices.Concat(found.nodes, last.Nodes, last.PartialNodes)
	}
	slices.Sort(found.nodes)
	placed := Of(slices.Compact(found.nodes), spec.Complete && podsKnown)
	if pod := found.troubled; pod != nil {
		name := clip.String(pod.Name, validation.DNS1123SubdomainMaxLength)
		if found.foreign {
			name = pod.Namespace + "/" + name
		}
		placed.Cause = "pod " + name + ": " + pod.reason.Value()
	}
	return placed
}

// InOtherNamespace reports whether a cause is about a pod outside the subject's namespace.
func InOtherNamespace(cause string) bool {
	pod, _, _ := strings.Cut(cause, ":")
	return strings.Contains(pod, "/")
}

// tally gathers what the pods of an operation's selectors say.
type tally struct {
	nodes []string
	// troubled is the pod in the worst trouble. The first name wins a tie, so that the cause does not depend on the order of events.
	troubled *Pod
	// foreign says that it is outside the subject's namespace.
	foreign bool
}

func (t *tally) add(index *Index, selector Selector) {
	if index.hasWanted(selector) {
		return
	}
	onNode, total := map[string]int{}, 0
	for pod := range index.selected(selector) {
		if pod.replica || pod.working && selector.keep == keepAll {
			onNode[pod.node.Value()]++
			total++
		}
		if worst := t.troubled; pod.trouble != none &&
			(worst == nil || pod.trouble > worst.trouble || pod.trouble == worst.trouble && pod.Name < worst.Name) {
			t.troubled, t.foreign = pod, selector.foreign
		}
	}
	for node, here := range onNode {
		if selector.keep == keepAll || total-here < selector.keep {
			t.nodes = append(t.nodes, node)
		}
	}
}
