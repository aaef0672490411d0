package celenv

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// HasValueFunction is the call that has() expands to.
const HasValueFunction = "hasValue"

// hasMacro makes has() safe at every step of its path: has(a.b[0].c) becomes a.?b[?0].?c.hasValue().
func hasMacro() cel.Macro {
	return cel.GlobalMacro(operators.Has, 1, func(factory cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
		path := args[0]
		if path.Kind() != ast.SelectKind {
			return nil, factory.NewError(path.ID(), "has() takes a field selection, such as has(object.status.phase)")
		}
		if _, isVariable := VariableName(path); isVariable {
			return nil, factory.NewError(path.ID(), "a variable is always present; if it holds an optional, use hasValue()")
		}
		makeOptional(factory, path)
		return factory.NewMemberCall(HasValueFunction, path), nil
	})
}

// makeOptional rewrites each step of a path in place, so that it keeps its source position.
func makeOptional(factory cel.MacroExprFactory, step ast.Expr) {
	if _, isVariable := VariableName(step); isVariable {
		return
	}
	switch step.Kind() {
	case ast.SelectKind:
		selection := step.AsSelect()
		makeOptional(factory, selection.Operand())
		step.SetKindCase(optionalSelect(factory, selection.Operand(), selection.FieldName()))
	case ast.CallKind:
		call := step.AsCall()
		switch call.FunctionName() {
		case operators.Index:
			makeOptional(factory, call.Args()[0])
			step.SetKindCase(factory.NewCall(operators.OptIndex, call.Args()...))
		case operators.OptIndex, operators.OptSelect:
			makeOptional(factory, call.Args()[0])
		}
	default:
	}
}

func optionalSelect(factory cel.MacroExprFactory, operand ast.Expr, field string) ast.Expr {
	return factory.NewCall(operators.OptSelect, operand, factory.NewLiteral(types.String(field)))
}

// VariableName returns NAME if expr is `variables.NAME`.
func VariableName(expr ast.Expr) (string, bool) {
	if expr.Kind() != ast.SelectKind {
		return "", false
	}
	selection := expr.AsSelect()
	return selection.FieldName(), selection.Operand().AsIdent() == VariablesName
}
