package typecheck

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/traits"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/celenv"
)

// call evaluates the calls that test or follow a path itself, and leaves the others to their declarations.
func (w *walker) call(expr ast.Expr) value {
	call := expr.AsCall()
	operands := call.Args()
	if call.IsMemberFunction() {
		operands = slices.Concat([]ast.Expr{call.Target()}, operands)
	}
	args := make([]value, len(operands))
	for i, operand := range operands {
		args[i] = w.eval(operand)
	}
	test := func(i int) value { return w.asBool(operands[i], args[i]) }

	switch name := call.FunctionName(); name {
	case operators.LogicalAnd:
		return and(test(0), test(1))
	case operators.LogicalOr:
		return or(test(0), test(1))
	case operators.LogicalNot:
		return not(test(0))
	case operators.Conditional:
		return choose(test(0), args[1], args[2])
	case operators.Index, operators.OptIndex:
		return w.step(operands[1], args[0], args[1], name == operators.OptIndex)
	case operators.OptSelect:
		return w.step(expr, args[0], args[1], true)
	case operators.Equals:
		return w.equal(expr, args[0], args[1])
	case operators.NotEquals:
		return not(w.equal(expr, args[0], args[1]))
	case operators.In:
		return w.contains(expr, args[0], args[1])
	case celenv.ConditionFunction:
		return w.conditionOf(call, args[0], args[1])
	}
	result, ok := w.overload(call, args)
	if !ok {
		return w.fail(expr, diag.WrongType, "%s", describeMisuse(call, args))
	}
	return w.refine(expr, result, args).after(args...)
}

// refine adds what a declaration cannot say about a function's result.
func (w *walker) refine(expr ast.Expr, result value, args []value) value {
	switch name := expr.AsCall().FunctionName(); name {
	case celenv.HasValueFunction:
		if result = implying(args[0].given, false); args[0].filled {
			result.constant = types.True
		}
	case "value":
		result = args[0].unwrapped()
		for _, needed := range args[0].given {
			if needed.claim == isPresent && !args[0].filled {
				result.risks = merged(result.risks, []risk{{needs: needed, at: w.placeOf(expr)}})
			}
		}
	case "orValue":
		return w.orValue(expr.AsCall().Args()[0], args[0], args[1])
	case "optional.of":
		result.filled = true
	case overloads.Size:
		result.fallback, result.given = types.IntZero, args[0].ifNotEmpty()
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		return order(name, args[0], args[1])
	case operators.Add, operators.Subtract, operators.Multiply, operators.Divide, operators.Modulo:
		if i := slices.IndexFunc(args, value.isJSONNumber); i >= 0 {
			return w.fail(expr, diag.WrongType, "%s arrives as an int when it is whole and as a double when not; convert it with double()", args[i].described())
		}
	case "lists.range":
		if length, ok := args[0].constant.(types.Int); ok {
			result.length, result.filled = int(length), length > 0
		}
	}
	return result
}

func (v value) isJSONNumber() bool { return v.kinds == kindInt|kindDouble && v.nodes != nil }

func (w *walker) asBool(expr ast.Expr, v value) value {
	if !v.kinds.may(kindBool) {
		return w.fail(expr, diag.WrongType, "%s is of type %s, not bool%s", v.described(), v.kinds, hintFor(v))
	}
	return v
}

func (w *walker) orValue(expr ast.Expr, optional, fallback value) value {
	content := optional.unwrapped()
	if !content.kinds.mayEqual(fallback.kinds) {
		return w.fail(expr, diag.WrongType, "%s is of type %s, but its default is of type %s", content.described(), content.kinds, fallback.kinds)
	}
	result := either(content, fallback)
	if fallback.constant != nil {
		result.path, result.given, result.fallback = content.path, optional.given, fallback.constant
	}
	if truth, ok := fallback.constant.(types.Bool); ok {
		tested := implying(optional.given, bool(truth))
		result.whenTrue, result.whenFalse = tested.whenTrue, tested.whenFalse
	}
	return result
}

// ifNotEmpty returns what holds if a list, map or string has anything in it.
func (v value) ifNotEmpty() facts {
	known := facts{{path: v.path, claim: hasItems}}
	if fallback, ok := v.fallback.(traits.Sizer); ok && fallback.Size() == types.IntZero {
		return merged(known, v.given)
	}
	return known
}

// overload returns what any of the function's overloads that accept the arguments may give.
func (w *walker) overload(call ast.CallExpr, args []value) (result value, accepted bool) {
	function, declared := w.functions[call.FunctionName()]
	if !declared {
		return anything(), true
	}
	for _, overload := range function.OverloadDecls() {
		parameters := bindings{}
		if overload.IsMemberFunction() == call.IsMemberFunction() && slices.EqualFunc(overload.ArgTypes(), args, parameters.bind) {
			result, accepted = either(result, parameters.valueOf(overload.ResultType())), true
		}
	}
	// A function's result is not the place, nor the constant, that it was made from.
	result = value{shape: result.shape, label: result.label, varies: result.varies}
	if result.kinds == kindList {
		for _, arg := range args {
			result.length += arg.length
		}
	}
	return result, accepted
}

// bindings are the values that an overload's type parameters stand for.
type bindings map[string]value

func (b bindings) bind(parameter *types.Type, arg value) bool {
	wanted := kindsOfType(parameter)
	switch {
	case !arg.kinds.may(wanted):
		return false
	case parameter.Kind() == types.TypeParamKind:
		b[parameter.TypeName()] = either(b[parameter.TypeName()], *arg.part())
	case wanted == kindList:
		return b.bind(parameter.Parameters()[0], arg.elements(kindList))
	case wanted == kindMap:
		return b.bind(parameter.Parameters()[1], arg.elements(kindMap))
	case wanted == kindOptional:
		return b.bind(parameter.Parameters()[0], arg.unwrapped())
	}
	return true
}

func (b bindings) valueOf(t *types.Type) value {
	if t.Kind() == types.TypeParamKind {
		return b[t.TypeName()]
	}
	v := value{shape: shape{kinds: kindsOfType(t)}}
	switch v.kinds {
	case kindList:
		v.item = b.valueOf(t.Parameters()[0]).part()
	case kindMap:
		v.item = b.valueOf(t.Parameters()[1]).part()
	case kindOptional:
		v.content = b.valueOf(t.Parameters()[0]).part()
		v.content.path, v.label = "", v.content.label
	}
	return v
}

func describeMisuse(call ast.CallExpr, args []value) string {
	names, hint := make([]string, len(args)), ""
	var all kinds
	for i, arg := range args {
		names[i], hint, all = arg.typeName(), max(hint, hintFor(arg)), all|arg.kinds
	}
	if all&kindString != 0 && (all&(kindTimestamp|kindDuration) != 0 || strings.HasPrefix(call.FunctionName(), "get")) {
		hint = "; a date-time arrives as a string, so convert it with timestamp()"
	}
	if symbol, isOperator := operators.FindReverse(call.FunctionName()); isOperator {
		return "operator " + symbol + " does not apply to " + strings.Join(names, " and ") + hint
	}
	return call.FunctionName() + "() does not apply to " + strings.Join(names, " and ") + hint
}

func (v value) typeName() string {
	if item := v.elements(kindList); v.kinds == kindList && item.kinds != 0 {
		return "list of " + item.kinds.String()
	}
	return v.kinds.String()
}

func hintFor(v value) string {
	if v.kinds == kindOptional {
		return "; take the optional's value with orValue()"
	}
	return ""
}
