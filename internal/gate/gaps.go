package gate

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// gaps returns the gaps of one ruleset that could affect the answer.
func (j judge) gaps(ruleSet *v1alpha1.OperationRuleSet) []Gap {
	var gaps []Gap
	for _, gap := range j.evidence.Gaps {
		if gap.RuleSet == ruleSet.Name {
			gaps = append(gaps, gap)
		}
	}
	if j.evidence.Proof.Method != DirectRead {
		gaps = append(gaps, j.evidence.statusGaps(ruleSet)...)
	}
	return slices.DeleteFunc(gaps, func(gap Gap) bool {
		return gap.PodsOnly && len(j.filter.Nodes) == 0 ||
			len(gap.Namespaces) > 0 && !slices.ContainsFunc(gap.Namespaces, func(namespace string) bool { return j.asksAbout(ruleSet, namespace) })
	})
}

// asksAbout reports whether a subject of ruleSet in that namespace could block.
func (j judge) asksAbout(ruleSet *v1alpha1.OperationRuleSet, namespace string) bool {
	if namespace == "" || len(j.evidence.UnknownFields[ruleSet.Name]) > 0 {
		return true
	}
	// A Namespace's own operations do not carry the label, so no selector on it leaves them out.
	selected := matchAll(onKey(requirementsOf(j.filter.Selector), v1alpha1.LabelSubjectNamespace), labels.Set{v1alpha1.LabelSubjectNamespace: namespace})
	if !targetsNamespaces(ruleSet) && (!selected || j.question.IgnoreSelectors.matchesAllOf(namespace)) {
		return false
	}
	return allows(j.filter.Namespaces, namespace) ||
		slices.ContainsFunc(j.rules(ruleSet), func(rule v1alpha1.Rule) bool { return j.filter.keepClusterWide && clusterWide(ruleSet, rule) })
}

// podGaps returns, by ruleset name, the gaps in what is known of pods that matter to a question about nodes.
func (j judge) podGaps() map[string][]Gap {
	byRuleSet := map[string][]Gap{}
	for _, ruleSet := range j.evidence.RuleSets {
		for _, gap := range j.gaps(ruleSet) {
			if gap.PodsOnly {
				byRuleSet[ruleSet.Name] = append(byRuleSet[ruleSet.Name], gap)
			}
		}
	}
	return byRuleSet
}

// podDoubts returns why op may be on other nodes than it says: it is placed by its pods, and those are not known.
func (j judge) podDoubts(op *v1alpha1.InFlightOperation) []Doubt {
	if len(j.blindToPods) == 0 || op.Status.ClusterWide {
		return nil
	}
	var doubts []Doubt
	for _, name := range distinct(append([]string{op.Spec.RuleSet}, op.Status.DetectedBy...)) {
		for _, gap := range j.blindToPods[name] {
			if allows(gap.Namespaces, op.Spec.Subject.Namespace) && j.needsPods(j.ruleSets[name], op.Spec.Operation) {
				doubts = append(doubts, gap.Doubt)
			}
		}
	}
	return doubts
}

func (j judge) needsPods(ruleSet *v1alpha1.OperationRuleSet, operation string) bool {
	return len(j.evidence.UnknownFields[ruleSet.Name]) > 0 || slices.ContainsFunc(ruleSet.Spec.Rules, func(rule v1alpha1.Rule) bool {
		return !rule.Disabled && rule.Operation == operation && usesPods(ruleSet, rule)
	})
}

// SameRules reports whether the rulesets that the question depends on are the same in both, and as healthy.
// A fault that cannot affect the question is no difference.
func SameRules(question Question, a, b Evidence) bool {
	return slices.Equal(newJudge(question, a).fingerprints(), newJudge(question, b).fingerprints())
}

func (j judge) fingerprints() []string {
	var prints []string
	for _, ruleSet := range j.consulted() {
		var reasons []Reason
		for _, gap := range j.gaps(ruleSet) {
			reasons = append(reasons, gap.Reason)
		}
		prints = append(prints, fmt.Sprint(ruleSet.UID, ruleSet.Generation, ruleSet.Status.WatchActive, reasons))
	}
	slices.Sort(prints)
	return prints
}
