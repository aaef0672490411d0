package celenv

import (
	"maps"

	"github.com/google/cel-go/common/ast"
)

// maxTypeSize is far beyond the type of any real expression, and is checked in a fraction of a second.
const maxTypeSize = 4096

// typeSizes estimates, before type checking, how many parts the types in an expression have. A map's type holds two others,
// so `cel.bind(x, {x: x}, ...)` doubles it, and the checker would write out twenty such steps in full.
type typeSizes struct {
	tooLarge bool
}

func hasHugeType(root ast.Expr) bool {
	var sizes typeSizes
	sizes.of(root, map[string]int{})
	return sizes.tooLarge
}

func (t *typeSizes) of(expr ast.Expr, locals map[string]int) int {
	size := 1
	switch expr.Kind() {
	case ast.IdentKind:
		size = max(locals[expr.AsIdent()], 1)
	case ast.SelectKind:
		size = t.of(expr.AsSelect().Operand(), locals)
	case ast.ListKind:
		size += t.largest(expr.AsList().Elements(), locals)
	case ast.MapKind:
		var keys, values []ast.Expr
		for _, entry := range expr.AsMap().Entries() {
			keys, values = append(keys, entry.AsMapEntry().Key()), append(values, entry.AsMapEntry().Value())
		}
		size += t.largest(keys, locals) + t.largest(values, locals)
	case ast.CallKind:
		size += t.ofCall(expr.AsCall(), locals)
	case ast.ComprehensionKind:
		loop, inner := expr.AsComprehension(), maps.Clone(locals)
		item := t.of(loop.IterRange(), locals)
		inner[loop.IterVar()], inner[loop.IterVar2()], inner[loop.AccuVar()] = item, item, t.of(loop.AccuInit(), locals)
		inner[loop.AccuVar()] = t.of(loop.LoopStep(), inner)
		size = t.of(loop.Result(), inner)
	default:
	}
	t.tooLarge = t.tooLarge || size > maxTypeSize
	return min(size, maxTypeSize)
}

func (t *typeSizes) ofCall(call ast.CallExpr, locals map[string]int) int {
	size := t.largest(call.Args(), locals)
	if call.IsMemberFunction() {
		size = max(size, t.of(call.Target(), locals))
	}
	// This is how transformMap makes a map of a loop's key and a value.
	if args := call.Args(); call.FunctionName() == "cel.@mapInsert" && len(args) == 3 {
		size += t.of(args[1], locals)
	}
	return size
}

func (t *typeSizes) largest(exprs []ast.Expr, locals map[string]int) (size int) {
	for _, expr := range exprs {
		size = max(size, t.of(expr, locals))
	}
	return size
}
