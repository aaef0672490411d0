package gate

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
)

// relevant reports whether ruleSet could detect an operation that fits.
func (m *Matcher) relevant(ruleSet *v1alpha1.OperationRuleSet) bool {
	return len(m.rules(ruleSet)) > 0
}

// consulted returns the rulesets whose health the answer depends on.
func (j judge) consulted() []*v1alpha1.OperationRuleSet {
	return slices.DeleteFunc(slices.Clone(j.evidence.RuleSets), func(ruleSet *v1alpha1.OperationRuleSet) bool {
		return !j.relevant(ruleSet) && len(j.evidence.UnknownFields[ruleSet.Name]) == 0
	})
}

func targetOf(ruleSet *v1alpha1.OperationRuleSet) schema.GroupResource {
	return ruleSet.Spec.Target.GroupVersionResource().GroupResource()
}

// rules returns those of ruleSet's rules that could detect an operation that fits. It errs towards more:
// nodes, labels and age depend on the subject, so they rule nothing out.
func (m *Matcher) rules(ruleSet *v1alpha1.OperationRuleSet) []v1alpha1.Rule {
	f, spec := &m.filter, &ruleSet.Spec
	if !allowsFold(f.Components, spec.Component) || !m.mayTarget(spec.Target) {
		return nil
	}
	inNamespace := len(f.Namespaces) == 0 || slices.ContainsFunc(f.Namespaces, func(namespace string) bool { return m.covers(ruleSet, namespace) })
	var fitting []v1alpha1.Rule
	for _, rule := range spec.Rules {
		if !rule.Disabled &&
			allowsFold(f.Operations, rule.Operation) &&
			allows(f.Classes, cmp.Or(rule.Class, v1alpha1.ClassWorking)) &&
			(inNamespace || f.keepClusterWide && clusterWide(ruleSet, rule)) {
			fitting = append(fitting, rule)
		}
	}
	return fitting
}

func clusterWide(ruleSet *v1alpha1.OperationRuleSet, rule v1alpha1.Rule) bool {
	return *cmp.Or(rule.ClusterWide, ruleSet.Spec.ClusterWide, new(false))
}

func usesPods(ruleSet *v1alpha1.OperationRuleSet, rule v1alpha1.Rule) bool {
	return cmp.Or(rule.PodsExpression, ruleSet.Spec.PodsExpression) != ""
}

func mayStall(ruleSet *v1alpha1.OperationRuleSet, rule v1alpha1.Rule) bool {
	after, _ := time.ParseDuration(cmp.Or(rule.StallAfter, ruleSet.Spec.StallAfter)) // None is zero.
	return after > 0
}

func targetsNamespaces(ruleSet *v1alpha1.OperationRuleSet) bool {
	return targetOf(ruleSet) == schema.GroupResource{Resource: "namespaces"}
}

// staticLabels returns the labels that ruleSet gives to every operation.
func staticLabels(ruleSet *v1alpha1.OperationRuleSet) labels.Set {
	set := labels.Merge(ruleSet.Spec.Labels, labels.Set{v1alpha1.LabelRuleSet: ruleSet.Name})
	if ruleSet.Spec.Component != "" {
		set[v1alpha1.LabelComponent] = ruleSet.Spec.Component
	}
	for key, value := range set {
		set[key] = v1alpha1.LabelValue(value)
	}
	return set
}

// covers reports whether ruleSet could have subjects in namespace, or that Namespace itself.
func (m *Matcher) covers(ruleSet *v1alpha1.OperationRuleSet, namespace string) bool {
	kind, served := m.catalog.Serving(targetOf(ruleSet))
	return targetsNamespaces(ruleSet) || (kind.Namespaced || !served) && allows(ruleSet.Spec.Namespaces, namespace)
}

func (m *Matcher) mayTarget(target v1alpha1.Target) bool {
	if kind, served := m.catalog.Serving(target.GroupVersionResource().GroupResource()); served {
		return m.fitsKind(kind.GroupKind)
	}
	// A target that is not served has no known kind. It may be a misspelling of one in its group.
	return len(m.kinds) == 0 || m.catalog.Unavailable(target.Group) ||
		slices.ContainsFunc(m.kinds, func(set kinds.Set) bool { return set.InGroup(target.Group) })
}
