package program

import (
	"slices"

	"github.com/google/cel-go/common/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// Evaluate judges a subject, given as Decode returns it. It does not change the subject.
func (p *Program) Evaluate(object map[string]any) *Result {
	result := &Result{RuleSet: p.name, program: p}
	if !p.covers(&unstructured.Unstructured{Object: object}) {
		return result
	}
	result.activation = p.activation(object)
	result.Rules = make([]Verdict, len(p.rules))
	for i := range p.rules {
		result.Rules[i] = result.judge(&p.rules[i])
	}

	result.Findings = make([]Finding, len(p.operations))
	var shared *Details
	for i, operation := range p.operations {
		finding := Finding{Operation: operation.name, SupersededBy: result.superseder(operation.name)}
		for _, at := range operation.rules {
			if finding.Verdict = max(finding.Verdict, result.Rules[at]); finding.Verdict != Match {
				continue
			}
			if shared == nil {
				shared = result.subjectDetails(operation.name, result.activation.namespace)
			}
			finding.Details = result.ruleDetails(&p.rules[at], *shared, result.place(operation.rules, result.activation.namespace))
			break
		}
		result.Findings[i] = finding
	}
	return result
}

func (p *Program) covers(subject *unstructured.Unstructured) bool {
	if len(p.namespaces) > 0 {
		if namespace := subject.GetNamespace(); namespace != "" && !slices.Contains(p.namespaces, namespace) {
			return false
		}
	}
	return !p.selects() || p.selector.Matches(labels.Set(subject.GetLabels()))
}

// selects reports whether the subject's labels decide if it is in scope.
func (p *Program) selects() bool {
	return p.selector != nil && !p.selector.Empty()
}

func (r *Result) judge(rule *rule) Verdict {
	if rule.match == nil {
		return NoMatch
	}
	matches, err := r.matches(rule)
	switch {
	case err != nil:
		r.Failures = append(r.Failures, Failure{Field: rule.match.field, Operation: rule.operation, Err: err})
		return Unknown
	case matches:
		return Match
	default:
		return NoMatch
	}
}

func (r *Result) matches(rule *rule) (bool, error) {
	if r.program.selector == nil {
		return false, ErrInvalid
	}
	value, err := rule.match.eval(r.activation)
	if err != nil {
		return false, err
	}
	matches, ok := value.(types.Bool)
	if !ok {
		return false, wrongType(value, types.BoolKind)
	}
	return bool(matches), nil
}

// superseder names an operation whose matching rule supersedes the given one.
// It prefers one that is not superseded in turn, since only that one opens.
func (r *Result) superseder(operation string) string {
	found := ""
	for i, verdict := range r.Rules {
		if rule := &r.program.rules[i]; verdict == Match && slices.Contains(rule.supersedes, operation) {
			if !r.superseded(rule.operation) {
				return rule.operation
			}
			found = rule.operation
		}
	}
	return found
}

func (r *Result) superseded(operation string) bool {
	for i, verdict := range r.Rules {
		if verdict == Match && slices.Contains(r.program.rules[i].supersedes, operation) {
			return true
		}
	}
	return false
}

// Outcome returns the first verdict that the outcome expressions of an operation's rules give, or "".
// It is evaluated on demand because it matters only for an operation that is open.
func (r *Result) Outcome(operation string) v1alpha1.Outcome {
	var asked *expression
	for i := range r.Rules {
		rule := &r.program.rules[i]
		if rule.operation != operation || rule.outcome == asked {
			continue
		}
		asked = rule.outcome
		if outcome := detail(r, operation, rule.outcome, toOutcome); outcome != "" {
			return outcome
		}
	}
	return ""
}
