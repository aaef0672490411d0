package lint

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/check/typecheck"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/celenv"
	"github.com/inflightops/inflightops/runtime/program"
)

// expressions compiles each expression as the operator does, and checks it against the subject's shape.
func (c *checker) expressions(subject *schema.Node) {
	spec := &c.set.Spec
	types := typecheck.New(subject, variableNames(spec.Variables))
	for i, variable := range spec.Variables {
		types.Variable(variable.Name, c.compile(fmt.Sprintf("spec.variables[%d].expression", i), variable.Expression))
	}
	premises := make([]typecheck.Premise, len(spec.Rules))
	for i, rule := range spec.Rules {
		premises[i] = types.Rule(c.compile(fmt.Sprintf("spec.rules[%d].expression", i), rule.Expression), spec.Selector != nil)
	}
	c.ruleDetails(types, premises)
	types.Detail(c.compile("spec.parentExpression", spec.ParentExpression), typecheck.Parent, premises...)
	for i, label := range spec.LabelExpressions {
		types.Detail(c.compile(fmt.Sprintf("spec.labelExpressions[%d].expression", i), label.Expression), typecheck.Label, premises...)
	}
	c.addFindings(types.Findings)
}

func variableNames(variables []v1alpha1.Variable) []string {
	names := make([]string, len(variables))
	for i, variable := range variables {
		names[i] = variable.Name
	}
	return names
}

// ruleDetails checks the details that a rule may state, each under the rules for which it is evaluated.
func (c *checker) ruleDetails(types *typecheck.Checker, premises []typecheck.Premise) {
	defaults := v1alpha1.Rule{NodesExpression: c.set.Spec.NodesExpression, RuleDetails: c.set.Spec.RuleDetails}
	for _, detail := range []struct {
		key    string
		role   typecheck.Role
		source func(v1alpha1.Rule) string
	}{
		{"messageExpression", typecheck.Message, func(d v1alpha1.Rule) string { return d.MessageExpression }},
		{"progressExpression", typecheck.Progress, func(d v1alpha1.Rule) string { return d.ProgressExpression }},
		{"startedExpression", typecheck.Started, func(d v1alpha1.Rule) string { return d.StartedExpression }},
		{"outcomeExpression", typecheck.Outcome, func(d v1alpha1.Rule) string { return d.OutcomeExpression }},
		{"nodesExpression", typecheck.Nodes, func(d v1alpha1.Rule) string { return d.NodesExpression }},
		{"podsExpression", typecheck.Pods, func(d v1alpha1.Rule) string { return d.PodsExpression }},
	} {
		var inheriting []typecheck.Premise
		for i, rule := range c.set.Spec.Rules {
			premise := premises[i]
			if detail.role == typecheck.Outcome {
				premise = typecheck.Premise{} // An outcome is asked for once the rule has stopped matching.
			}
			if source := detail.source(rule); source != "" {
				types.Detail(c.compile(fmt.Sprintf("spec.rules[%d].%s", i, detail.key), source), detail.role, premise)
			} else {
				inheriting = append(inheriting, premise)
			}
		}
		types.Detail(c.compile("spec."+detail.key, detail.source(defaults)), detail.role, inheriting...)
	}
}

func (c *checker) compile(field, source string) typecheck.Expression {
	if source == "" {
		return typecheck.Expression{Field: field}
	}
	c.foldedComments(field)
	expression, findings := compile(c.programs, field, source)
	c.addFindings(findings)
	return expression
}

func compile(programs *program.Cache, field, source string) (typecheck.Expression, []typecheck.Finding) {
	code, err := programs.Expression(source)
	var findings []typecheck.Finding
	if failure, ok := errors.AsType[*celenv.CompileError](err); ok {
		findings = compileFindings(field, source, failure.Issues)
	}
	return typecheck.Expression{Field: field, Code: code}, findings
}

func compileFindings(field, source string, issues []celenv.Issue) []typecheck.Finding {
	var findings []typecheck.Finding
	for _, issue := range issues {
		message, isSyntax := explain(issue.Message)
		message += advice(issue.Message, source)
		findings = append(findings, typecheck.Finding{
			Field: field, Offset: offsetOf(source, issue), Severity: diag.Error, Code: diag.InvalidExpression, Message: message,
		})
		if isSyntax {
			break // What follows a syntax error is the parser's confusion.
		}
	}
	return findings
}

func offsetOf(source string, issue celenv.Issue) int {
	offset := issue.Column - 1
	for i, line := range strings.SplitAfter(source, "\n") {
		if i+1 < issue.Line {
			offset += utf8.RuneCountInString(line)
		}
	}
	return offset
}
