package gate

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// domain holds the states that one label can be in. The zero domain is a label that is never there.
type domain struct {
	values   []string
	anyValue bool
	required bool
}

func oneOf(values ...string) domain {
	d := domain{required: true}
	for _, value := range values {
		d.values = append(d.values, v1alpha1.LabelValue(value))
	}
	return d
}

// admits reports whether one state meets all the requirements, which are on that label's key.
func (d domain) admits(key string, requirements labels.Requirements) bool {
	candidates := d.values
	if d.anyValue {
		// It is enough to try the values that are named, those next to a bound, and one that no selector can name.
		candidates = []string{"?"}
		for _, requirement := range requirements {
			for _, value := range requirement.ValuesUnsorted() {
				candidates = append(candidates, value)
				if n, err := strconv.ParseInt(value, 10, 64); err == nil {
					candidates = append(candidates, strconv.FormatInt(n-1, 10), strconv.FormatInt(n+1, 10))
				}
			}
		}
	}
	return !d.required && matchAll(requirements, nil) ||
		slices.ContainsFunc(candidates, func(value string) bool { return matchAll(requirements, labels.Set{key: value}) })
}

// shape holds the labels that some of one rule's operations can carry.
type shape struct {
	labels map[string]domain
	// inside says that the rule's target is served, and is namespaced.
	inside bool
	served bool
}

// admits reports whether an operation of this shape can meet all the requirements at once.
func (s shape) admits(all labels.Requirements) bool {
	return !slices.ContainsFunc(all, func(r labels.Requirement) bool { return !s.labels[r.Key()].admits(r.Key(), onKey(all, r.Key())) })
}

// shapes returns the shapes of all the operations that could fit the filter, its selector aside.
func (j judge) shapes() []shape {
	var shapes []shape
	added := j.addedLabels()
	for _, ruleSet := range j.evidence.RuleSets {
		kind, served := j.catalog.Serving(targetOf(ruleSet))
		for _, rule := range j.rules(ruleSet) {
			if j.filter.Stalled && !mayStall(ruleSet, rule) {
				continue
			}
			unowned := maps.Clone(added)
			maps.Copy(unowned, j.ruleLabels(ruleSet, rule))
			owned := maps.Clone(unowned)
			for _, key := range ownerKeys() {
				owned[key] = domain{anyValue: true, required: key != v1alpha1.LabelOwnerGroup}
			}
			shapes = append(shapes, shape{unowned, kind.Namespaced, served}, shape{owned, kind.Namespaced, served})
		}
	}
	return shapes
}

// ruleLabels returns the labels of a rule's operations on subjects that have no owner.
func (j judge) ruleLabels(ruleSet *v1alpha1.OperationRuleSet, rule v1alpha1.Rule) map[string]domain {
	all, always := map[string]domain{}, domain{anyValue: true, required: true}
	for _, computed := range ruleSet.Spec.LabelExpressions {
		all[computed.Key] = domain{anyValue: true}
	}
	for key, value := range staticLabels(ruleSet) {
		all[key] = oneOf(value)
	}
	all[v1alpha1.LabelOperation] = oneOf(rule.Operation)
	all[v1alpha1.LabelClass] = oneOf(string(cmp.Or(rule.Class, v1alpha1.ClassWorking)))
	all[v1alpha1.LabelPhase] = oneOf(string(v1alpha1.PhaseActive))
	if j.evidence.AllPhases {
		all[v1alpha1.LabelPhase] = oneOf(string(v1alpha1.PhaseActive), string(v1alpha1.PhaseCompleted))
	}
	all[v1alpha1.LabelSubjectName], all[v1alpha1.LabelSubjectUID], all[v1alpha1.LabelSubjectKind] = always, always, always

	namespace := always
	if asked := j.filter.Namespaces; len(asked) > 0 && (!j.filter.keepClusterWide || !clusterWide(ruleSet, rule)) {
		namespace = oneOf(slices.DeleteFunc(slices.Clone(asked), func(name string) bool { return !j.covers(ruleSet, name) })...)
	} else if len(ruleSet.Spec.Namespaces) > 0 && !targetsNamespaces(ruleSet) {
		namespace = oneOf(ruleSet.Spec.Namespaces...)
	}
	kind, served := j.catalog.Serving(targetOf(ruleSet))
	if served {
		all[v1alpha1.LabelSubjectKind] = oneOf(kind.Kind)
	}
	switch {
	case targetsNamespaces(ruleSet):
		all[v1alpha1.LabelSubjectName], namespace.required = namespace, false
	case !served:
		namespace.required = false
	case !kind.Namespaced:
		namespace = domain{}
	}
	all[v1alpha1.LabelSubjectNamespace] = namespace
	return all
}

// addedLabels returns the labels that people or other controllers have put on operations, as far as the selector reads them.
func (j judge) addedLabels() map[string]domain {
	added := map[string]domain{}
	for _, requirement := range requirementsOf(j.filter.Selector) {
		key, values := requirement.Key(), map[string]bool{}
		for _, op := range slices.Concat(j.evidence.Operations, j.question.seen) {
			if value, labelled := op.Labels[key]; labelled && !setByOperator(op, key) {
				values[value] = true
			}
		}
		if len(values) > 0 {
			added[key] = domain{values: slices.Collect(maps.Keys(values))}
		}
	}
	return added
}
