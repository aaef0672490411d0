// Package mutate makes small wrong copies of a ruleset, each with one operator
// or literal changed. A copy that passes every test shows a gap in the tests.
package mutate

import (
	"fmt"
	"slices"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/check/syntax"
	"github.com/inflightops/inflightops/runtime/program"
)

// Mutant is one change to one expression. It may not compile.
type Mutant struct {
	// Field is the path to the expression, such as "spec.rules[2].expression".
	Field string
	// Offset is how many characters of the expression come before the change.
	Offset int
	// From and To are the text that changes, on one line. To is empty if it is removed.
	From, To string
	// Context is the part of the expression around the change, changed and on one line.
	Context string

	ruleSet    *v1alpha1.OperationRuleSet
	place      place
	expression string
}

// place is an expression that decides whether rules match.
type place struct {
	list  string
	index int
}

const (
	inVariables = "variables"
	inRules     = "rules"
)

// All returns the mutants of a ruleset's variables and rule expressions, those of disabled rules included.
// It leaves out a changed literal that provably makes no difference. The ruleset must compile.
func All(ruleSet *v1alpha1.OperationRuleSet) []Mutant {
	spec := &ruleSet.Spec
	values := flow{defines: map[*syntax.Node]string{}, reads: map[string][]*syntax.Node{}}
	var places []place
	var roots []*syntax.Node
	for i, variable := range spec.Variables {
		root := values.add(variable.Expression)
		values.defines[root] = variable.Name
		places, roots = append(places, place{inVariables, i}), append(roots, root)
	}
	for i, rule := range spec.Rules {
		places, roots = append(places, place{inRules, i}), append(roots, values.add(rule.Expression))
	}
	for _, detail := range detailExpressions(spec) {
		values.add(detail)
	}

	var mutants []Mutant
	for i, root := range roots {
		for node := range root.All() {
			context, isLiteral := node, len(node.Operands) == 0
			if isLiteral && node.Parent != nil {
				context = node.Parent
			}
			for _, change := range edits(node) {
				if isLiteral && values.indifferent(node, node.Text(), change.text) {
					continue
				}
				mutants = append(mutants, Mutant{
					Field:      fmt.Sprintf("spec.%s[%d].expression", places[i].list, places[i].index),
					Offset:     change.span.Offset(),
					From:       syntax.OneLine(change.span.Text()),
					To:         syntax.OneLine(change.text),
					Context:    syntax.OneLine(change.span.ReplaceWithin(context.Span, change.text)),
					ruleSet:    ruleSet,
					place:      places[i],
					expression: change.span.Replace(change.text),
				})
			}
		}
	}
	return mutants
}

// RuleSet returns the changed ruleset, which shares all but the change with the original.
func (m Mutant) RuleSet() *v1alpha1.OperationRuleSet {
	changed := *m.ruleSet
	if spec := &changed.Spec; m.place.list == inVariables {
		spec.Variables = slices.Clone(spec.Variables)
		spec.Variables[m.place.index].Expression = m.expression
	} else {
		spec.Rules = slices.Clone(spec.Rules)
		spec.Rules[m.place.index].Expression = m.expression
	}
	return &changed
}

// Compiles reports whether the operator would take the changed expression.
func (m Mutant) Compiles(cache *program.Cache) bool {
	changed := m.RuleSet()
	if m.place.list == inRules {
		changed.Spec.Rules[m.place.index].Disabled = false
	}
	return !slices.ContainsFunc(cache.Compile(changed).Problems(), func(p program.Problem) bool { return p.Field == m.Field })
}

// detailExpressions returns the expressions that are not mutated, but through which a changed variable can show.
func detailExpressions(spec *v1alpha1.OperationRuleSetSpec) []string {
	of := func(d v1alpha1.RuleDetails) []string {
		return []string{d.MessageExpression, d.ProgressExpression, d.StartedExpression, d.OutcomeExpression, d.PodsExpression}
	}
	all := append(of(spec.RuleDetails), spec.NodesExpression, spec.ParentExpression)
	for _, rule := range spec.Rules {
		all = append(append(all, of(rule.RuleDetails)...), rule.NodesExpression)
	}
	for _, label := range spec.LabelExpressions {
		all = append(all, label.Expression)
	}
	return slices.DeleteFunc(all, func(source string) bool { return source == "" })
}
