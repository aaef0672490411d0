package diff

import (
	"slices"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// RuleChange is a ruleset, a rule or a field of either that was added, removed or changed.
type RuleChange struct {
	RuleSet string `json:"ruleSet"`
	// Operation is empty if the change is not within a rule.
	Operation string `json:"operation,omitempty"`
	Edit
}

func compareRuleSets(name string, old, current *ruleSet) []RuleChange {
	var changes []RuleChange
	add := func(operation string, edits ...Edit) {
		for _, edit := range edits {
			changes = append(changes, RuleChange{name, operation, edit})
		}
	}
	var before, after v1alpha1.OperationRuleSetSpec
	switch {
	case old == nil:
		after = current.Spec
		add("", addition(fieldsBesideRules(after)))
	case current == nil:
		before = old.Spec
		add("", Edit{Change: Removed})
	default:
		before, after = old.Spec, current.Spec
		add("", compareFields(fieldsBesideRules(before), fieldsBesideRules(after))...)
	}
	oldRules, newRules := byOperation(before.Rules), byOperation(after.Rules)
	for _, operation := range keysOfBoth(oldRules, newRules) {
		add(operation, compareRules(oldRules[operation], newRules[operation])...)
	}
	return changes
}

func fieldsBesideRules(spec v1alpha1.OperationRuleSetSpec) map[string]string {
	fields := specFields(spec, spec.Variables)
	delete(fields, "rules")
	return fields
}

func ruleFields(rule v1alpha1.Rule) map[string]string {
	fields := fieldsOf(rule)
	delete(fields, "operation")
	return fields
}

func byOperation(rules []v1alpha1.Rule) map[string][]v1alpha1.Rule {
	groups := map[string][]v1alpha1.Rule{}
	for _, rule := range rules {
		groups[rule.Operation] = append(groups[rule.Operation], rule)
	}
	return groups
}

// compareRules pairs one operation's rules in order, since the first to match supplies the details.
// Where their number changes, a rule whose expression the other side lacks is the one that came or went.
func compareRules(before, after []v1alpha1.Rule) []Edit {
	lacks := func(rules []v1alpha1.Rule, rule v1alpha1.Rule) bool {
		return !slices.ContainsFunc(rules, func(other v1alpha1.Rule) bool { return other.Expression == rule.Expression })
	}
	var edits []Edit
	for len(before)+len(after) > 0 {
		switch {
		case len(before) > len(after) && lacks(after, before[0]):
			edits, before = append(edits, Edit{Change: Removed, Old: before[0].Expression}), before[1:]
		case len(after) > len(before) && lacks(before, after[0]):
			edits, after = append(edits, addition(ruleFields(after[0]))), after[1:]
		default:
			edits = append(edits, compareFields(ruleFields(before[0]), ruleFields(after[0]))...)
			before, after = before[1:], after[1:]
		}
	}
	return edits
}
