package gate

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/text"
)

func ownerKeys() []string {
	return []string{v1alpha1.LabelOwnerUID, v1alpha1.LabelOwnerName, v1alpha1.LabelOwnerKind, v1alpha1.LabelOwnerGroup, v1alpha1.LabelOwnerVersion}
}

// subjectKeys are the built-in labels whose values come from the subject. None is ever empty.
func subjectKeys() []string {
	return append(ownerKeys(), v1alpha1.LabelSubjectName, v1alpha1.LabelSubjectNamespace, v1alpha1.LabelSubjectUID)
}

// ruleKeys are the built-in labels whose values come from the rule.
func ruleKeys() []string {
	return []string{
		v1alpha1.LabelRuleSet, v1alpha1.LabelComponent, v1alpha1.LabelSubjectKind, v1alpha1.LabelOperation, v1alpha1.LabelClass, v1alpha1.LabelPhase,
	}
}

func setByOperator(op *v1alpha1.InFlightOperation, key string) bool {
	return slices.Contains(slices.Concat(subjectKeys(), ruleKeys(), strings.Split(op.Annotations[v1alpha1.AnnotationRuleSetLabels], ",")), key)
}

// selectorDoubts finds a selector that no operation which fits the rest of the filter could ever match.
func (j judge) selectorDoubts() []Doubt {
	all := requirementsOf(j.filter.Selector)
	if len(all) == 0 {
		return nil
	}
	shapes := j.shapes()
	if doubts := misspeltLabels(all, shapes); len(doubts) > 0 {
		return doubts
	}
	// A rule for an API that is not installed could have subjects anywhere.
	// It must not hide that no running rule covers the namespace.
	elsewhere := slices.DeleteFunc(slices.Clone(all), func(r labels.Requirement) bool { return r.Key() == v1alpha1.LabelSubjectNamespace })
	if slices.ContainsFunc(shapes, func(s shape) bool { return s.inside && s.admits(elsewhere) }) {
		shapes = slices.DeleteFunc(shapes, func(s shape) bool { return !s.served })
	}
	// An operation that several rulesets detect has labels from all of them, which no single shape shows.
	fits := func(op *v1alpha1.InFlightOperation) bool { return j.fitsFilters(op) && j.fitsClass(op) }
	if slices.ContainsFunc(shapes, func(s shape) bool { return s.admits(all) }) ||
		len(j.question.seen) > 0 || slices.ContainsFunc(j.evidence.Operations, fits) {
		return nil
	}
	return []Doubt{notCovered("A comma means \"and\"; for either of two values write 'key in (a,b)'. `kubectl get ifos --show-labels` shows the labels.",
		"no operation can fit both the selector %q and the other filters", j.filter.Selector.String())}
}

// misspeltLabels finds the keys and values that the selector requires, and no rule sets.
// A typo in a negation only selects more, so it is let through.
func misspeltLabels(all labels.Requirements, shapes []shape) []Doubt {
	const remedy = "The selector reads the labels of operations, not of subjects, and narrows the other filters, --class among them; " +
		"`kubectl get ifos --show-labels` shows the labels."
	var doubts []Doubt
	for _, requirement := range all {
		key := requirement.Key()
		if !needsLabel(requirement) {
			continue
		}
		if slices.Contains(subjectKeys(), key) {
			if slices.Contains(namedValues(requirement), "") {
				doubts = append(doubts, unknown("A shell variable may be unset.", "the label %s is never empty", key))
			}
			continue
		}
		known, keys, listed := knownValues(key, shapes)
		switch {
		case !listed:
		case len(known) == 0:
			doubts = append(doubts, unknown(remedy, "no rule that fits the filters sets the label %q%s", key, text.DidYouMean(key, keys)))
		default:
			for _, value := range namedValues(requirement) {
				if !slices.Contains(known, value) {
					doubts = append(doubts, unknown(remedy, "no rule that fits the filters sets the label %s to %q%s", key, value, text.DidYouMean(value, known)))
				}
			}
		}
	}
	return doubts
}

// knownValues returns the values that key can have, and all the keys. It reports false if the values are computed.
func knownValues(key string, shapes []shape) (values, keys []string, listed bool) {
	for _, s := range shapes {
		// The kind of an unserved target is unknown, but that is no reason to accept every misspelt kind.
		if s.labels[key].anyValue && key != v1alpha1.LabelSubjectKind {
			return nil, nil, false
		}
		values, keys = append(values, s.labels[key].values...), slices.AppendSeq(keys, maps.Keys(s.labels))
	}
	return values, distinct(keys), true
}

func requirementsOf(selector labels.Selector) labels.Requirements {
	if selector == nil {
		return nil
	}
	all, _ := selector.Requirements()
	return all
}

func onKey(all labels.Requirements, key string) labels.Requirements {
	return slices.DeleteFunc(slices.Clone(all), func(r labels.Requirement) bool { return r.Key() != key })
}

func matchAll(requirements labels.Requirements, set labels.Set) bool {
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return !r.Matches(set) })
}

func needsLabel(requirement labels.Requirement) bool {
	return !requirement.Matches(labels.Set{})
}

func namedValues(requirement labels.Requirement) []string {
	if requirement.Operator() == selection.GreaterThan || requirement.Operator() == selection.LessThan {
		return nil
	}
	return requirement.ValuesUnsorted()
}

// requiredValues returns the values of key that selector asks for.
func requiredValues(selector labels.Selector, key string) []string {
	var values []string
	for _, requirement := range onKey(requirementsOf(selector), key) {
		if needsLabel(requirement) {
			values = append(values, namedValues(requirement)...)
		}
	}
	return distinct(values)
}
