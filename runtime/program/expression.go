package program

import (
	"errors"
	"fmt"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/inflightops/inflightops/internal/celenv"
)

// ErrInvalid is the failure of an expression that is one of the program's Problems, or depends on one.
var ErrInvalid = errors.New("it is invalid")

// expression is compiled CEL at one place in one ruleset.
type expression struct {
	field string
	// code is nil if the expression is invalid.
	code  *compiled
	debts debts
}

func (e *expression) eval(subject *activation) (ref.Val, error) {
	return e.run(subject, (*celenv.Expression).Eval)
}

func (e *expression) evalVariable(subject *activation) (ref.Val, error) {
	return e.run(subject, (*celenv.Expression).EvalVariable)
}

func (e *expression) run(subject *activation, eval func(*celenv.Expression, cel.Activation) (ref.Val, error)) (ref.Val, error) {
	if e.code == nil {
		return nil, ErrInvalid
	}
	if err := e.debts.check(subject.namespace); err != nil {
		return nil, err
	}
	value, err := eval(e.code.Expression, subject)
	e.debts.note(subject.namespace, err)
	return value, err
}

// isEmptyList reports whether the expression is `[]`, which is how a rule turns off its ruleset's podsExpression.
func (e *expression) isEmptyList() bool {
	if e.code == nil {
		return false
	}
	root := e.code.AST().NativeRep().Expr()
	return root.Kind() == ast.ListKind && root.AsList().Size() == 0
}

// mayGive reports whether an expression of the checked type can give one of the kinds.
// A detail may also give an optional or null; a rule's expression may not.
func mayGive(checked *types.Type, kinds []types.Kind) bool {
	if checked.Kind() == types.DynKind || slices.Contains(kinds, checked.Kind()) {
		return true
	}
	if kinds[0] == types.BoolKind {
		return false
	}
	if checked.TypeName() == types.OptionalType.TypeName() {
		return mayGive(checked.Parameters()[0], kinds)
	}
	return checked.Kind() == types.NullTypeKind
}

func describe(kind types.Kind) string {
	switch kind {
	case types.BoolKind:
		return "a bool"
	case types.IntKind:
		return "a number"
	case types.ListKind:
		return "a list"
	case types.MapKind:
		return "a map"
	default:
		return "a string"
	}
}

func wrongType(value ref.Val, want types.Kind) error {
	return fmt.Errorf("the expression gives %s, not %s", value.Type().TypeName(), describe(want))
}
