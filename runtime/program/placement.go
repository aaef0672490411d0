package program

import (
	"errors"
	"fmt"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/placement"
)

// maxSelectors bounds the work that one subject adds to each pod event.
const maxSelectors = 1000

// errWantedSupersedes prevents an operation that may never open from ending another.
var errWantedSupersedes = errors.New("a rule with supersedes cannot use the key wanted")

// place says where an operation runs. Each matching rule adds nodes.
// A rule whose verdict is unknown might add more, unless it has the same placement expressions as a matching rule.
func (r *Result) place(rules []int, namespace string) placement.Spec {
	spec := placement.Spec{Complete: true}
	var placed []placedBy
	for _, at := range rules {
		if rule := &r.program.rules[at]; r.Rules[at] == Match && !slices.Contains(placed, rule.placedBy) {
			placed = append(placed, rule.placedBy)
			spec = spec.Merge(r.placeRule(rule, namespace))
		}
	}
	for _, at := range rules {
		if r.Rules[at] == Unknown && !slices.Contains(placed, r.program.rules[at].placedBy) {
			spec.Complete = false
		}
		if rule := &r.program.rules[at]; r.Rules[at] == Match && len(rule.supersedes) > 0 && rule.pods != nil && spec.OnlyWhileShort() {
			spec.Complete = false
			r.Failures = append(r.Failures, Failure{Field: rule.pods.field, Operation: rule.operation, Detail: true, Err: errWantedSupersedes})
		}
	}
	return spec
}

func (r *Result) placeRule(rule *rule, namespace string) placement.Spec {
	spec := placement.Spec{Complete: rule.nodes != nil || rule.pods != nil}
	if rule.nodes != nil {
		spec = spec.Merge(detail(r, rule.operation, rule.nodes, toNodes))
	}
	if rule.pods != nil {
		spec = spec.Merge(r.podsOf(rule, namespace))
	}
	return spec
}

func (r *Result) podsOf(rule *rule, namespace string) placement.Spec {
	return detail(r, rule.operation, rule.pods, func(value ref.Val) (placement.Spec, error) { return toPods(value, namespace) })
}

// Whereabouts is what a subject's state says of where an operation runs, whether or not it matches.
type Whereabouts struct {
	// Named comes from nodesExpression, and Pods from podsExpression.
	Named, Pods placement.Spec
}

// Whereabouts evaluates the placement of an operation's rules of one class. The result is unknown unless there is such a
// rule, and each has a podsExpression. It adds no Failures, since these expressions may fail in a state that their rule
// does not match.
func (r *Result) Whereabouts(operation string, class v1alpha1.Class) Whereabouts {
	quiet := &Result{program: r.program, activation: r.activation}
	var found Whereabouts
	asked := false
	for i := range r.Rules {
		rule := &r.program.rules[i]
		if rule.operation != operation || rule.class != class {
			continue
		}
		if !asked {
			asked, found.Named.Complete, found.Pods.Complete = true, true, true
		}
		found.Pods = found.Pods.Merge(quiet.podsOf(rule, r.activation.namespace))
		if rule.nodes != nil {
			found.Named = found.Named.Merge(detail(quiet, operation, rule.nodes, toNodes))
		}
	}
	return found
}

// toNodes treats an empty name as "not scheduled yet": dropping it would turn unknown nodes into no nodes.
// Even with an error, it returns the names that it could read.
func toNodes(value ref.Val) (placement.Spec, error) {
	list, ok := value.(traits.Lister)
	if !ok {
		return placement.Spec{}, wrongType(value, types.ListKind)
	}
	spec := placement.Spec{Complete: true}
	var failure error
	for entries := list.Iterator(); entries.HasNext() == types.True; {
		name, err := toOptionalName(entries.Next())
		if failure == nil {
			failure = err
		}
		if name == "" {
			spec.Complete = false
		} else {
			spec.Nodes = append(spec.Nodes, name)
		}
	}
	slices.Sort(spec.Nodes)
	if spec.Nodes = slices.Compact(spec.Nodes); len(spec.Nodes) > placement.MaxNodes {
		failure = fmt.Errorf("%d nodes are more than the %d that a record holds", len(spec.Nodes), placement.MaxNodes)
		spec = placement.Spec{Nodes: slices.Clone(spec.Nodes[:placement.MaxNodes])}
	}
	return spec, failure
}

// toOptionalName returns "" for no value.
func toOptionalName(value ref.Val) (string, error) {
	if value = unwrap(value); value == nil {
		return "", nil
	}
	return toName(value)
}

// toPods reads one selector or a list of them. Even with an error, it returns those that it could read.
func toPods(value ref.Val, namespace string) (placement.Spec, error) {
	list, ok := value.(traits.Lister)
	if !ok {
		list = types.NewRefValList(types.DefaultTypeAdapter, []ref.Val{value})
	}
	spec := placement.Spec{Complete: true}
	var failure error
	for count, entries := 0, list.Iterator(); entries.HasNext() == types.True; count++ {
		if count == maxSelectors {
			spec.Complete = false
			return spec, fmt.Errorf("the expression gives more than %d selectors", maxSelectors)
		}
		selector, err := toSelector(entries.Next(), namespace)
		if err == nil {
			spec.Selectors = append(spec.Selectors, selector.For(namespace))
			continue
		}
		if spec.Complete = false; failure == nil && !errors.Is(err, errNoValue) && !errors.Is(err, placement.ErrNoReplicas) {
			failure = err
		}
	}
	return spec, failure
}
