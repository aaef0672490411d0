package gate

import (
	"fmt"
	"slices"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
)

const addRule = "Change the filters, or add a rule; " + seeRuleSets

// uncovered finds the parts of a question that no rule could ever answer with "busy".
func uncovered(filter Filter, evidence Evidence) []Doubt {
	anyClass := filter
	anyClass.Classes = nil
	if !evidence.covers(filter) && evidence.covers(anyClass) {
		return []Doubt{notCovered("Name their class with --class.", "the only rules that fit the filters are of another class")}
	}

	var doubts []Doubt
	each := func(noun string, covers func(Filter) bool, field func(*Filter) *[]string) {
		for _, value := range *field(&filter) {
			narrowed := filter
			*field(&narrowed) = []string{value}
			if !covers(narrowed) {
				doubts = append(doubts, notCovered(addRule, "no enabled rule that fits the filters covers the %s %q", noun, value))
			}
		}
	}
	// The kind is served, so a ruleset whose target is not served must be about another kind.
	served := evidence.withTargets(func(kinds.Kind) bool { return true })
	each("kind", served.covers, func(f *Filter) *[]string { return &f.Kinds })
	each("component", evidence.covers, func(f *Filter) *[]string { return &f.Components })
	each("operation", evidence.covers, func(f *Filter) *[]string { return &f.Operations })
	each("namespace", evidence.coversNamespace, func(f *Filter) *[]string { return &f.Namespaces })
	if len(filter.Namespaces) == 0 && len(doubts) == 0 {
		filter.Namespaces = requiredValues(filter.Selector, v1alpha1.LabelSubjectNamespace)
		each("namespace", evidence.coversNamespace, func(f *Filter) *[]string { return &f.Namespaces })
	}

	switch {
	case len(doubts) > 0:
	case !evidence.covers(filter):
		doubts = append(doubts, notCovered("Enable a rule; "+seeRuleSets, "every rule is disabled"))
	case filter.Stalled && !evidence.anyMayStall(filter):
		doubts = append(doubts, notCovered("Drop --stalled, or give a rule a stallAfter.", "no rule that fits the filters has a stallAfter"))
	}
	return doubts
}

func (e Evidence) covers(filter Filter) bool {
	return slices.ContainsFunc(e.RuleSets, filter.Matcher(e.Kinds, nil).relevant)
}

// withTargets keeps the rulesets whose target is served, and is one of the wanted kinds.
func (e Evidence) withTargets(wanted func(kinds.Kind) bool) Evidence {
	e.RuleSets = slices.DeleteFunc(slices.Clone(e.RuleSets), func(ruleSet *v1alpha1.OperationRuleSet) bool {
		kind, served := e.Kinds.Serving(targetOf(ruleSet))
		return !served || !wanted(kind)
	})
	return e
}

// coversNamespace is covers for a filter with one namespace. A cluster-wide rule, or one whose target
// is absent, counts for every namespace, but does not show that anything looks inside this one.
func (e Evidence) coversNamespace(filter Filter) bool {
	inside, anywhere := filter, filter
	inside.keepClusterWide, anywhere.Namespaces = false, nil
	if namespaced := e.withTargets(func(kind kinds.Kind) bool { return kind.Namespaced }); namespaced.covers(anywhere) {
		return namespaced.covers(inside)
	}
	return e.covers(filter) && e.covers(Filter{Namespaces: filter.Namespaces})
}

func (e Evidence) anyMayStall(filter Filter) bool {
	matcher := filter.Matcher(e.Kinds, nil)
	return slices.ContainsFunc(e.RuleSets, func(ruleSet *v1alpha1.OperationRuleSet) bool {
		return slices.ContainsFunc(matcher.rules(ruleSet), func(rule v1alpha1.Rule) bool { return mayStall(ruleSet, rule) })
	})
}

func notCovered(remedy, format string, args ...any) Doubt {
	return Doubt{Reason: NotCovered, Message: fmt.Sprintf(format, args...), Remedy: remedy}
}
