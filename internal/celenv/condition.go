package celenv

import (
	"maps"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// ConditionFunction is the call that condition() expands to. Rule authors cannot call it directly.
const ConditionFunction = "@condition"

// conditionMacro expands condition(x, t) to @condition(x.?status.?conditions, t),
// which shows the path to type checking and field analysis.
func conditionMacro() cel.Macro {
	return cel.GlobalMacro("condition", 2, func(factory cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
		conditions := optionalSelect(factory, optionalSelect(factory, args[0], "status"), "conditions")
		return factory.NewCall(ConditionFunction, conditions, args[1]), nil
	})
}

func conditionFunction() cel.EnvOption {
	entry := cel.TypeParamType("T")
	return cel.Function(ConditionFunction, cel.Overload("condition_optional_list_string",
		[]*cel.Type{cel.OptionalType(cel.ListType(entry)), cel.StringType}, entry,
		cel.BinaryBinding(findCondition)))
}

// findCondition returns the first condition of a type. Its four common fields are
// always there to read, as empty strings if they or the condition are absent.
func findCondition(conditions, wanted ref.Val) ref.Val {
	result := map[string]any{"type": "", "status": "", "reason": "", "message": ""}
	optional, ok := conditions.(*types.Optional)
	if !ok {
		return types.MaybeNoSuchOverloadErr(conditions)
	}
	if !optional.HasValue() {
		return types.DefaultTypeAdapter.NativeToValue(result)
	}
	list, ok := optional.GetValue().(traits.Lister)
	if !ok {
		return types.NewErr("status.conditions is a %s, not a list", optional.GetValue().Type().TypeName())
	}
	for entries := list.Iterator(); entries.HasNext() == types.True; {
		entry := entries.Next()
		fields, ok := entry.Value().(map[string]any)
		if !ok {
			return types.NewErr("status.conditions holds a %s, not a condition", entry.Type().TypeName())
		}
		if fields["type"] == wanted.Value() {
			maps.Copy(result, fields)
			break
		}
	}
	return types.DefaultTypeAdapter.NativeToValue(result)
}
