package typecheck

import (
	"cmp"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// The lengths that the cost estimate assumes. Few schemas bound their lists, so a worst case would
// condemn every loop; these are lengths that a large cluster does reach.
const (
	longList = 100
	// shortList is for conditions and containers.
	shortList = 20
	// innerList is for a list within each item of another.
	innerList = 5
)

const (
	// bindMarker is the iteration variable of the comprehension that cel.bind and optMap expand to.
	bindMarker = "#unused"
	// itemMarker starts the part of a path that stands for each item in turn.
	itemMarker = "[*"
)

func assumedLength(v value) int {
	if v.kinds&(kindList|kindMap) == 0 {
		return 0
	}
	length := longList
	switch name := strings.ToLower(lastName(v.label)); {
	case strings.Contains(v.path, itemMarker):
		length = innerList
	case strings.Contains(name, "conditions"), strings.Contains(name, "container"), name == "ownerreferences":
		length = shortList
	}
	for _, node := range v.nodes {
		length = min(length, cmp.Or(node.MaxItems, length))
	}
	return length
}

func (w *walker) comprehension(expr ast.Expr) value {
	loop := expr.AsComprehension()
	outer, repeats := len(w.locals), w.repeats
	defer func() { w.locals, w.repeats = w.locals[:outer], repeats }()

	initial := w.eval(loop.AccuInit())
	if loop.IterVar() == bindMarker {
		w.declare(loop.AccuVar(), initial, w.formula(loop.AccuInit()))
		return w.eval(loop.Result())
	}
	over := w.eval(loop.IterRange())
	if !over.kinds.may(kindList | kindMap) {
		over = w.fail(expr, diag.WrongType, "%s is of type %s, not a list or a map%s", over.described(), over.kinds, hintFor(over))
	}
	w.declareIterators(loop, over)
	w.declare(loop.AccuVar(), value{shape: initial.shape}, over.path)
	length := cmp.Or(over.length, longList)
	w.repeats *= float64(length)
	w.eval(loop.LoopCondition())
	step := w.eval(loop.LoopStep())
	w.repeats = repeats

	w.declare(loop.AccuVar(), value{shape: either(initial, step).shape}, over.path)
	result := value{shape: w.eval(loop.Result()).shape}
	switch operator := loop.LoopStep().AsCall().FunctionName(); {
	case operator == operators.LogicalOr && initial.constant == types.False:
		result = implying(over.ifNotEmpty(), false)
	case operator == operators.LogicalAnd && initial.constant == types.True:
		result = implying(over.ifNotEmpty(), true)
		if !over.filled && over.kinds != anyKind {
			result.risks = []risk{{needs: fact{path: over.path, claim: hasItems}, at: w.placeOf(expr)}}
		}
	case result.kinds&(kindList|kindMap) != 0:
		result.length = length
	}
	return result.after(over, step)
}

// declareIterators declares a list's item, a map's key or, with two names, index and item or key and value.
func (w *walker) declareIterators(loop ast.ComprehensionExpr, over value) {
	key := value{shape: shape{kinds: anyJSON}, varies: over.varies}
	switch {
	case over.kinds == kindList:
		key.kinds = kindInt
	case over.kinds == kindMap && over.item == nil:
		key.kinds = kindString
	}
	item := over.elements(over.kinds & (kindList | kindMap))
	item.constant = nil

	declare := func(name string, v value) {
		v.path = over.path + itemMarker + name + "]"
		w.declare(name, v, v.path)
	}
	switch {
	case loop.HasIterVar2():
		declare(loop.IterVar(), key)
		declare(loop.IterVar2(), item)
	case over.kinds == kindMap:
		declare(loop.IterVar(), key)
	default:
		declare(loop.IterVar(), item)
	}
}
