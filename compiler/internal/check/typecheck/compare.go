package typecheck

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

func (w *walker) equal(expr ast.Expr, a, b value) value {
	operands := expr.AsCall().Args()
	if !w.mayEqual(expr, operands[0], operands[1], a, b) {
		return anything().after(a, b)
	}
	if a.constant != nil {
		a, b = b, a
	}
	result := boolean()
	switch {
	case a.constant != nil:
		result.constant = a.constant.Equal(b.constant)
	case a.path != "" && a.path == b.path && a.fallback == nil && b.fallback == nil:
		result.constant = types.True
	case a.kinds == kindOptional && b.filled:
		result = implying(a.given, false)
	case b.constant != nil && b.kinds == kindList && !b.filled:
		result = implying(a.ifNotEmpty(), true)
	case b.constant == types.True:
		result.whenTrue, result.whenFalse = a.whenTrue, a.whenFalse
	case b.constant == types.False:
		result.whenTrue, result.whenFalse = a.whenFalse, a.whenTrue
	case b.constant != nil && a.fallback != nil:
		result = implying(a.given, a.fallback.Equal(b.constant) == types.True)
	}
	if wanted, ok := b.text(); ok && a.path != "" {
		result.whenTrue = merged(result.whenTrue, facts{{a.path, equals, wanted}})
	}
	return result.after(a, b)
}

// mayEqual reports values that can never be equal, which CEL would compare without complaint.
func (w *walker) mayEqual(expr, left, right ast.Expr, a, b value) bool {
	if a.kinds == kindOptional && b.kinds == kindOptional {
		a, b = a.unwrapped(), b.unwrapped()
	}
	if a.kinds == kindNull && b.kinds == kindOptional {
		a, b = b, a
	}
	if a.kinds == kindOptional && b.kinds == kindNull {
		w.fail(expr, diag.WrongType, "%s is an optional, which is never null, even when empty; test it with hasValue()", a.described())
		return false
	}
	if !a.kinds.mayEqual(b.kinds) {
		if a.label == "" {
			a, b = b, a
		}
		w.fail(expr, diag.WrongType, "%s is of type %s, and never equals a value of type %s%s", a.described(), a.kinds, b.kinds, max(hintFor(a), hintFor(b)))
		return false
	}
	return w.checkEnum(right, a, b) && w.checkEnum(left, b, a)
}

// checkEnum reports the strings written at expr that the subject's value can never be.
// The empty string passes, since comparing with it is a common way to ask whether a field is set.
func (w *walker) checkEnum(expr ast.Expr, subject, written value) bool {
	if subject.enum == nil || !subject.varies || written.varies {
		return true
	}
	allowed := slices.DeleteFunc(slices.Clone(subject.enum), func(s string) bool { return s == "" })
	sound := true
	for _, literal := range written.enum {
		if literal == "" || slices.Contains(allowed, literal) {
			continue
		}
		at := expr
		if i := slices.IndexFunc(expr.AsList().Elements(), func(e ast.Expr) bool { return e.AsLiteral() == types.String(literal) }); i >= 0 {
			at = expr.AsList().Elements()[i]
		}
		hint := text.DidYouMean(literal, allowed)
		if hint == "" {
			hint = "; it is one of " + strings.Join(allowed, ", ")
		}
		w.fail(at, diag.EnumValue, "%s is never %q%s", subject.described(), literal, hint)
		sound = false
	}
	return sound
}

// contains evaluates `needle in collection`.
func (w *walker) contains(expr ast.Expr, needle, collection value) value {
	operands := expr.AsCall().Args()
	result := boolean()
	_, named := needle.text()
	switch {
	case !collection.kinds.may(kindList | kindMap):
		result = w.fail(expr, diag.WrongType, "`in` needs a list or a map, but %s is of type %s%s", collection.described(), collection.kinds, hintFor(collection))
	case collection.kinds == kindList:
		if !w.mayEqual(expr, operands[0], operands[1], needle, collection.elements(kindList)) {
			break
		}
		result = implying(collection.ifNotEmpty(), false)
		if list, ok := collection.constant.(traits.Container); ok && needle.fallback != nil {
			result = implying(needle.given, list.Contains(needle.fallback) == types.True)
		}
	case collection.kinds == kindMap && (named || collection.nodes != nil):
		entry, _ := w.member(operands[0], collection, needle)
		result = implying(merged(collection.ifNotEmpty(), facts{{path: entry.path}}), false)
	}
	return result.after(needle, collection)
}

// order evaluates <, <=, > and >=.
func order(operator string, a, b value) value {
	switch {
	case a.fallback != nil && b.constant != nil:
		return orderWithConstant(a, func(v ref.Val) bool { return holds(operator, v, b.constant) }, b.constant)
	case b.fallback != nil && a.constant != nil:
		return orderWithConstant(b, func(v ref.Val) bool { return holds(operator, a.constant, v) }, a.constant)
	}
	return boolean()
}

func orderWithConstant(v value, test func(ref.Val) bool, bound ref.Val) value {
	result := implying(v.given, test(v.fallback))
	isSize := v.kinds == kindInt && len(v.given) > 0 && v.given[0].claim == hasItems
	if isSize && bound == types.IntZero && test(types.IntZero) == test(types.IntOne) {
		result.constant = types.Bool(test(types.IntZero))
	}
	return result
}

func holds(operator string, a, b ref.Val) bool {
	comparer, ok := a.(traits.Comparer)
	if !ok {
		return false
	}
	switch comparer.Compare(b) {
	case types.IntNegOne:
		return operator == operators.Less || operator == operators.LessEquals
	case types.IntOne:
		return operator == operators.Greater || operator == operators.GreaterEquals
	}
	return operator == operators.LessEquals || operator == operators.GreaterEquals
}
