package guard

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/version"
	admissioncel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/inflightops/inflightops/internal/celenv"
)

// oldestEnvironment has what Kubernetes 1.32, the oldest supported version, accepts in a new policy.
// That is the CEL of 1.31, since a cluster may be rolled back by one version.
var oldestEnvironment = sync.OnceValue(func() *environment.EnvSet {
	return environment.MustBaseEnvSet(version.MajorMinor(1, 31))
})

// Admission is a policy as an API server compiles it. It is safe for concurrent use.
type Admission struct {
	// Issues holds, by the variable's index, why an API server would not accept it.
	Issues [][]celenv.Issue

	policy                      Policy
	match, validation, messages admissioncel.ConditionEvaluator
}

// newAdmission compiles a policy. It declares no authorizer, whose answers a test could not know.
func newAdmission(policy Policy) (*Admission, error) {
	compiler, err := admissioncel.NewCompositedCompiler(oldestEnvironment())
	if err != nil {
		return nil, fmt.Errorf("preparing the admission environment: %w", err)
	}
	declared, spec := admissioncel.OptionalVariableDeclarations{HasParams: true}, policy.Definition.Spec
	a := &Admission{policy: policy}
	for _, v := range spec.Variables {
		result := compiler.CompileAndStoreVariable(&validating.Variable{Name: v.Name, Expression: v.Expression}, declared, environment.NewExpressions)
		a.Issues = append(a.Issues, issuesOf(result.Error))
	}
	var match, validation, messages []admissioncel.ExpressionAccessor
	for _, condition := range spec.MatchConditions {
		match = append(match, (*matchconditions.MatchCondition)(&condition))
	}
	for _, v := range spec.Validations {
		validation = append(validation, &validating.ValidationCondition{Expression: v.Expression, Message: v.Message, Reason: v.Reason})
		messages = append(messages, &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression})
	}
	a.match = compiler.CompileCondition(match, declared, environment.NewExpressions)
	a.validation = compiler.CompileCondition(validation, declared, environment.NewExpressions)
	a.messages = compiler.CompileCondition(messages, declared, environment.NewExpressions)
	return a, nil
}

// Err says why an API server would not accept the policy, and is nil if it would.
func (a *Admission) Err() error {
	var errs []error
	for _, issues := range a.Issues {
		if len(issues) > 0 {
			errs = append(errs, &celenv.CompileError{Issues: issues})
		}
	}
	for _, part := range []admissioncel.ConditionEvaluator{a.match, a.validation, a.messages} {
		errs = append(errs, part.CompilationErrors()...)
	}
	return errors.Join(errs...)
}

func issuesOf(err *apiservercel.Error) []celenv.Issue {
	if err == nil {
		return nil
	}
	failure, ok := errors.AsType[*apiservercel.CompilationError](err.Cause)
	if !ok {
		return []celenv.Issue{{Line: 1, Column: 1, Message: strings.TrimSpace(err.Detail)}}
	}
	return celenv.IssuesOf(failure.Issues)
}
