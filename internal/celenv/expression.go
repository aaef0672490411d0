package celenv

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
)

// Expression is compiled CEL. It is immutable, and safe for concurrent use.
type Expression struct {
	checked   *cel.Ast
	program   cel.Program
	variables []string
}

// Issue is one fault in an expression. Line and Column count from 1, in characters.
type Issue struct {
	Line, Column int
	Message      string
}

// CompileError says why an expression does not compile.
type CompileError struct {
	Issues []Issue
}

func (e *CompileError) Error() string {
	parts := make([]string, len(e.Issues))
	for i, issue := range e.Issues {
		parts[i] = fmt.Sprintf("%d:%d: %s", issue.Line, issue.Column, issue.Message)
	}
	return strings.Join(parts, "; ")
}

// IssuesOf returns the errors of a compilation.
func IssuesOf(issues *cel.Issues) []Issue {
	var all []Issue
	for _, issue := range issues.Errors() {
		all = append(all, Issue{Line: max(issue.Location.Line(), 1), Column: max(issue.Location.Column(), 0) + 1, Message: issue.Message})
	}
	return all
}

// Compile compiles source as the operator does. Its error is a *CompileError.
func Compile(source string) (*Expression, error) {
	parsed, issues := Untyped().Parse(source)
	if issues.Err() != nil {
		return nil, &CompileError{Issues: IssuesOf(issues)}
	}
	if hasHugeType(parsed.NativeRep().Expr()) {
		return nil, &CompileError{Issues: []Issue{{Line: 1, Column: 1, Message: "the expression nests maps in each other too often to be checked"}}}
	}
	checked, issues := Untyped().Check(parsed)
	if issues.Err() != nil {
		return nil, &CompileError{Issues: IssuesOf(issues)}
	}
	variables, err := bindVariables(checked.NativeRep())
	if err != nil {
		return nil, err
	}
	program, err := plan(checked.NativeRep())
	if err != nil {
		return nil, &CompileError{Issues: []Issue{{Line: 1, Column: 1, Message: err.Error()}}}
	}
	return &Expression{checked: checked, program: program, variables: variables}, nil
}

// bindVariables makes each `variables.NAME` one qualified name, and returns the NAMEs.
// Unlike a map's entry, such a name may hold an optional and be selected from.
func bindVariables(tree *ast.AST) ([]string, error) {
	var names []string
	bound := map[int64]bool{}
	failure := &CompileError{}
	ast.PreOrderVisit(tree.Expr(), ast.NewExprVisitor(func(expr ast.Expr) {
		if name, ok := VariableName(expr); ok {
			tree.SetReference(expr.ID(), ast.NewIdentReference(VariablesName+"."+name, nil))
			bound[expr.AsSelect().Operand().ID()] = true
			names = append(names, name)
		} else if expr.AsIdent() == VariablesName && !bound[expr.ID()] {
			at := tree.SourceInfo().GetStartLocation(expr.ID())
			failure.Issues = append(failure.Issues,
				Issue{Line: at.Line(), Column: at.Column() + 1, Message: "a variable is read as variables.NAME"})
		}
	}))
	if len(failure.Issues) > 0 {
		return nil, failure
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// AST returns the checked syntax tree, which callers must not change.
func (e *Expression) AST() *cel.Ast { return e.checked }

// Variables returns the names of the variables that the expression reads, sorted.
func (e *Expression) Variables() []string { return e.variables }

// Eval evaluates the expression. The activation resolves "object" and each "variables.NAME".
// It also checks that the result can be traversed within the cost limit, since a list with shared parts can be huge.
func (e *Expression) Eval(activation cel.Activation) (ref.Val, error) {
	value, err := e.EvalVariable(activation)
	if err == nil && !fits(value) {
		return nil, ErrCostLimit
	}
	return value, err
}

// EvalVariable is Eval for a value that only other expressions read.
// They are charged for their use of it, so its size is not checked.
func (e *Expression) EvalVariable(activation cel.Activation) (ref.Val, error) {
	m := &meter{Activation: activation}
	value, _, err := e.program.Eval(m)
	if err == nil {
		return value, nil
	}
	if _, cancelled := errors.AsType[interpreter.EvalCancelledError](err); cancelled {
		return nil, m.exceeded()
	}
	return nil, err
}

// fits reports whether going through a value once stays within the cost limit.
func fits(value ref.Val) (ok bool) {
	// The only panic here is the meter's.
	defer func() { ok = recover() == nil }()
	(&meter{}).traverse(value, 1)
	return true
}
