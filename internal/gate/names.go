package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/text"
)

const seeRuleSets = "`kubectl get operationrulesets` shows what is watched."

// NamedNamespaces returns the namespaces that the filter names, in Namespaces or in its selector.
func (f Filter) NamedNamespaces() []string {
	return slices.Concat(f.Namespaces, requiredValues(f.Selector, v1alpha1.LabelSubjectNamespace))
}

func (e Evidence) missingNodes(nodes []string) []Doubt {
	return missing("node", nodes, e.Nodes)
}

// missingNamespaces skips a namespace whose deletion the question was waiting for.
func (j judge) missingNamespaces() []Doubt {
	names := slices.DeleteFunc(j.filter.NamedNamespaces(), func(name string) bool {
		return slices.ContainsFunc(j.question.seen, func(op *v1alpha1.InFlightOperation) bool {
			return isCore(&op.Spec.Subject, "Namespace") && op.Spec.Subject.Name == name
		})
	})
	return missing("namespace", names, j.evidence.Namespaces)
}

func missing(noun string, names []string, existing sets.Set[string]) []Doubt {
	var doubts []Doubt
	for _, name := range names {
		if existing != nil && !existing.Has(name) {
			doubts = append(doubts, unknown("`kubectl get "+noun+"s` lists them.", "there is no %s %q", noun, name))
		}
	}
	return doubts
}

// Components returns the components that ruleSets name.
func Components(ruleSets []*v1alpha1.OperationRuleSet) []string {
	var names []string
	for _, ruleSet := range ruleSets {
		names = append(names, ruleSet.Spec.Component)
	}
	return distinct(names)
}

// Operations returns the operations that ruleSets name.
func Operations(ruleSets []*v1alpha1.OperationRuleSet) []string {
	var names []string
	for _, ruleSet := range ruleSets {
		for _, rule := range ruleSet.Spec.Rules {
			names = append(names, rule.Operation)
		}
	}
	return distinct(names)
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

func unknownNames(filter Filter, evidence Evidence) []Doubt {
	var doubts []Doubt
	for _, name := range filter.Kinds {
		if !evidence.Kinds.Resolve(name).Served() {
			doubts = append(doubts, unknown("`kubectl api-resources` lists the kinds.",
				"this cluster has no kind %q%s", name, text.DidYouMean(name, evidence.Kinds.Names())))
		}
	}
	lookUp := func(noun string, asked, known []string, hint func(name string) string) {
		for _, name := range asked {
			if !slices.ContainsFunc(known, func(k string) bool { return strings.EqualFold(k, name) }) {
				doubts = append(doubts, unknown(seeRuleSets, "no ruleset has the %s %q%s", noun, name, cmp.Or(hint(name), text.DidYouMean(name, known))))
			}
		}
	}
	lookUp("component", filter.Components, Components(evidence.RuleSets), func(name string) string { return packHint(name, evidence.RuleSets) })
	lookUp("operation", filter.Operations, Operations(evidence.RuleSets), func(string) string { return "" })
	return doubts
}

// packHint is for a user who gave the name of a pack, such as velero, whose component is called something else.
// A ruleset that was applied without `ifoctl build` has no label that names its pack, but its own name often begins so.
func packHint(name string, ruleSets []*v1alpha1.OperationRuleSet) string {
	name = strings.ToLower(name)
	inPack := slices.DeleteFunc(slices.Clone(ruleSets), func(ruleSet *v1alpha1.OperationRuleSet) bool {
		if pack, labelled := ruleSet.Labels[v1alpha1.Group+"/pack"]; labelled {
			return strings.TrimPrefix(pack, "builtin-") != name
		}
		return !strings.HasPrefix(ruleSet.Name, name+"-")
	})
	components := Components(inPack)
	if len(components) == 0 {
		return ""
	}
	return fmt.Sprintf("; the %s rules have the component %s, so use -c %s", name, strings.Join(components, " or "), strings.Join(components, ","))
}
