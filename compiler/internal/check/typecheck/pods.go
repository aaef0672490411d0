package typecheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/celenv"
	"github.com/inflightops/inflightops/internal/text"
)

// mapKey is a key that a map in a result may have, with the type of its value.
type mapKey struct {
	name  string
	kinds kinds
}

// podFinders are the keys of a podsExpression's map that say how to find pods. A map has exactly one.
var podFinders = []string{"selector", "owner", "claim", "name"}

var (
	podKeys = []mapKey{
		{"selector", kindMap}, {"owner", kindMap}, {"claim", kindString}, {"name", kindString},
		{"namespace", kindString}, {"keep", kindInt}, {"wanted", kindInt},
	}
	ownerKeys    = []mapKey{{"kind", kindString}, {"name", kindString}}
	selectorKeys = []mapKey{{"matchLabels", kindMap}, {"matchExpressions", kindList}}
)

// checkPods checks the map, or each of the list of maps, that a podsExpression gives.
func (w *walker) checkPods(result value) {
	query := result
	if result.kinds&kindList != 0 {
		items := result.elements(kindList).stated()
		if !items.kinds.may(kindMap) {
			w.wrongResult("the expression gives %s, not a map or a list of maps", result.typeName())
			return
		}
		query = either(result, items)
	}
	w.checkKeys("a map of pods", query, podKeys)
	if owner, ok := query.entries["owner"]; ok {
		w.checkKeys("an owner", owner.stated(), ownerKeys)
		w.requireKeys("the owner", owner.stated(), "kind", "name")
	}
	if selector, ok := query.entries["selector"]; ok {
		w.checkKeys("a selector", selector.stated(), selectorKeys)
	}
	w.checkFinders(w.tree.Expr())
}

// checkKeys checks the keys that the expression writes out.
func (w *walker) checkKeys(what string, written value, allowed []mapKey) {
	var names []string
	for _, key := range allowed {
		names = append(names, key.name)
	}
	for _, name := range slices.Sorted(maps.Keys(written.entries)) {
		if at := slices.Index(names, name); at < 0 {
			w.wrongResult("%s has %s, but no %q%s", what, inWords(names), name, text.DidYouMean(name, names))
		} else if entry := written.entries[name].stated(); !entry.kinds.may(allowed[at].kinds) {
			w.wrongResult("in %s, %s is of type %s, not %s", what, name, entry.kinds, allowed[at].kinds)
		}
	}
}

// requireKeys reports each key that a map surely lacks, unless the map is empty.
func (w *walker) requireKeys(what string, result value, keys ...string) {
	for _, key := range keys {
		_, written := result.entries[key]
		field, _ := result.inSchema(key)
		if !written && field.kinds == 0 && result.item == nil && len(result.entries)+len(result.nodes) > 0 {
			w.wrongResult("%s has no %s", what, key)
		}
	}
}

// checkFinders looks at each map literal that is returned as it stands. A value would not do: it merges the branches' keys.
func (w *walker) checkFinders(expr ast.Expr) {
	parts := slices.Concat(alternatives(expr.AsCall()), expr.AsList().Elements())
	if expr.AsCall().FunctionName() == operators.Add {
		parts = expr.AsCall().Args()
	}
	for _, part := range parts {
		w.checkFinders(part)
	}
	certain, possible, hasNamespace := 0, 0, false
	for _, entry := range expr.AsMap().Entries() {
		key, isLiteral := entry.AsMapEntry().Key().AsLiteral().(types.String)
		hasNamespace = hasNamespace || key == "namespace" || !isLiteral
		if isFinder := slices.Contains(podFinders, string(key)); isFinder || !isLiteral {
			if possible++; isFinder && !entry.AsMapEntry().IsOptional() {
				certain++
			}
		}
	}
	if certain > 1 || possible == 0 && expr.AsMap().Size() > 0 {
		w.fail(expr, diag.ResultType, "a map of pods needs exactly one of %s; for several, give a list of maps", inWords(podFinders))
	}
	if possible > 0 && !hasNamespace && !w.inputs[celenv.ObjectName].Shape.Fields["metadata"].Fields["namespace"].Always {
		w.fail(expr, diag.ResultType, "the subject is cluster-scoped, so a map of pods needs a namespace")
	}
}

func inWords(names []string) string {
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
