package guard

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
)

// Covers reports whether an operation that the rule detects has one of the wanted names and classes.
func (p Protects) Covers(rule v1alpha1.Rule) bool {
	return (len(p.Operations) == 0 || slices.Contains(p.Operations, rule.Operation)) &&
		(len(p.Classes) == 0 || slices.Contains(p.Classes, cmp.Or(rule.Class, v1alpha1.ClassWorking)))
}

// selector leaves the ruleset to CEL: its label names only the first of those that detect an operation.
func (p Protects) selector() *metav1.LabelSelector {
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{v1alpha1.LabelPhase: string(v1alpha1.PhaseActive)}}
	if p.Kind != "" {
		selector.MatchLabels[v1alpha1.LabelSubjectKind] = v1alpha1.LabelValue(p.Kind)
	}
	selector.MatchExpressions = slices.Concat(oneOf(v1alpha1.LabelOperation, p.Operations), oneOf(v1alpha1.LabelClass, p.Classes))
	return selector
}

func oneOf[T ~string](label string, values []T) []metav1.LabelSelectorRequirement {
	if len(values) == 0 {
		return nil
	}
	requirement := metav1.LabelSelectorRequirement{Key: label, Operator: metav1.LabelSelectorOpIn}
	for _, value := range values {
		requirement.Values = append(requirement.Values, v1alpha1.LabelValue(string(value)))
	}
	return []metav1.LabelSelectorRequirement{requirement}
}

// TargetsKind reports whether a ruleset's target has objects of the kind.
func TargetsKind(target v1alpha1.Target, kind string, schemas *schema.Catalog) bool {
	// A schema that cannot be read is reported with the ruleset.
	is, _ := schemas.HasKind(target.GroupVersionResource().GroupResource(), kschema.GroupKind{Group: target.Group, Kind: kind})
	return is
}
