package gate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
)

// Filter is what the user asked for. An operation must match every field that is set, by matching any one of its values.
type Filter struct {
	Namespaces []string
	Components []string
	Kinds      []string
	Operations []string
	Nodes      []string
	Classes    []v1alpha1.Class
	Selector   labels.Selector
	Stalled    bool
	// IgnoreUnplaced makes an operation whose nodes are only partly known match Nodes by its known nodes alone.
	IgnoreUnplaced bool

	// keepClusterWide lets cluster-wide operations fit Namespaces, as they do in a Question.
	keepClusterWide bool
}

// Matcher is a Filter whose names have been resolved in one cluster.
type Matcher struct {
	filter   Filter
	catalog  kinds.Catalog
	kinds    []kinds.Set
	ruleSets map[string]*v1alpha1.OperationRuleSet
}

// Matcher resolves the filter against what a cluster serves and the rulesets it holds.
func (f Filter) Matcher(catalog kinds.Catalog, ruleSets []*v1alpha1.OperationRuleSet) *Matcher {
	m := &Matcher{filter: f, catalog: catalog, ruleSets: map[string]*v1alpha1.OperationRuleSet{}}
	for _, name := range f.Kinds {
		m.kinds = append(m.kinds, catalog.Resolve(name))
	}
	for _, ruleSet := range ruleSets {
		m.ruleSets[ruleSet.Name] = ruleSet
	}
	return m
}

// Select returns the operations that fit. It does not look at the phase.
func (m *Matcher) Select(operations []*v1alpha1.InFlightOperation) []*v1alpha1.InFlightOperation {
	selected := []*v1alpha1.InFlightOperation{}
	for _, op := range operations {
		if m.fitsFilters(op) && m.involves(op) && m.fitsClass(op) {
			selected = append(selected, op)
		}
	}
	return selected
}

// fitsFilters applies every field of the filter but Nodes and Classes, which reports count separately.
func (m *Matcher) fitsFilters(op *v1alpha1.InFlightOperation) bool {
	f, subject := &m.filter, &op.Spec.Subject
	return (allows(f.Namespaces, namespaceOf(subject)) || f.keepClusterWide && op.Status.ClusterWide) &&
		allowsFold(f.Operations, op.Spec.Operation) &&
		m.fitsComponent(op) &&
		m.fitsKind(kinds.Of(subject.APIVersion, subject.Kind)) &&
		m.fitsSelector(op) &&
		(!f.Stalled || Stalled(op))
}

func (m *Matcher) fitsClass(op *v1alpha1.InFlightOperation) bool {
	return allows(m.filter.Classes, op.EffectiveClass())
}

// involves reports whether op counts on any of the filter's nodes.
func (m *Matcher) involves(op *v1alpha1.InFlightOperation) bool {
	return m.onAllNodes(op) || slices.ContainsFunc(knownNodes(op), func(node string) bool { return slices.Contains(m.filter.Nodes, node) })
}

// onAllNodes reports whether op counts whichever nodes the filter names.
func (m *Matcher) onAllNodes(op *v1alpha1.InFlightOperation) bool {
	return len(m.filter.Nodes) == 0 || op.Status.ClusterWide || op.Status.Nodes == nil && !m.filter.IgnoreUnplaced
}

// knownNodes returns the nodes that op is known to involve. There may be others if status.nodes is absent.
func knownNodes(op *v1alpha1.InFlightOperation) []string {
	nodes := slices.Concat(op.Status.Nodes, op.Status.PartialNodes)
	if subject := &op.Spec.Subject; isCore(subject, "Node") {
		return append(nodes, subject.Name)
	}
	return nodes
}

// namespaceOf returns the namespace that an operation on subject concerns. For a Namespace, that is itself.
func namespaceOf(subject *v1alpha1.Subject) string {
	if isCore(subject, "Namespace") {
		return subject.Name
	}
	return subject.Namespace
}

func isCore(subject *v1alpha1.Subject, kind string) bool {
	return subject.APIVersion == "v1" && subject.Kind == kind
}

// fitsComponent looks at every ruleset that detects op, since spec.component is only that of the first.
func (m *Matcher) fitsComponent(op *v1alpha1.InFlightOperation) bool {
	return allowsFold(m.filter.Components, op.Spec.Component) ||
		m.anyDetector(op, func(ruleSet *v1alpha1.OperationRuleSet) bool {
			return allowsFold(m.filter.Components, ruleSet.Spec.Component)
		})
}

// fitsSelector likewise tries the labels that op would have from each of its rulesets. A Namespace counts as inside itself too.
func (m *Matcher) fitsSelector(op *v1alpha1.InFlightOperation) bool {
	selector := m.filter.Selector
	return selector == nil || selector.Matches(labels.Set(op.Labels)) ||
		isCore(&op.Spec.Subject, "Namespace") && selector.Matches(labels.Merge(op.Labels, labels.Set{v1alpha1.LabelSubjectNamespace: op.Spec.Subject.Name})) ||
		m.anyDetector(op, func(ruleSet *v1alpha1.OperationRuleSet) bool {
			return ruleSet.Name != op.Spec.RuleSet && selector.Matches(labels.Merge(op.Labels, staticLabels(ruleSet)))
		})
}

func (m *Matcher) anyDetector(op *v1alpha1.InFlightOperation, fits func(*v1alpha1.OperationRuleSet) bool) bool {
	return slices.ContainsFunc(op.Status.DetectedBy, func(name string) bool { return m.ruleSets[name] != nil && fits(m.ruleSets[name]) })
}

func (m *Matcher) fitsKind(kind schema.GroupKind) bool {
	return len(m.kinds) == 0 || slices.ContainsFunc(m.kinds, func(set kinds.Set) bool { return set.Has(kind) })
}

// Stalled reports whether op is Active and has outlasted its rule's stallAfter.
func Stalled(op *v1alpha1.InFlightOperation) bool {
	return op.Active() && meta.IsStatusConditionTrue(op.Status.Conditions, v1alpha1.ConditionStalled)
}

func allows[T comparable](values []T, value T) bool {
	return len(values) == 0 || slices.Contains(values, value)
}

func allowsFold(values []string, value string) bool {
	return len(values) == 0 || slices.ContainsFunc(values, func(v string) bool { return strings.EqualFold(v, value) })
}
