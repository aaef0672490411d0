package typecheck

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// Role is what a detail expression is for.
type Role int

// The roles.
const (
	Message Role = iota
	Label
	Progress
	Started
	Outcome
	Nodes
	Parent
	Pods
)

func (r Role) wants() (kinds, string) {
	switch r {
	case Progress:
		return anyNumber, "a number"
	case Started:
		return kindString | kindTimestamp, "a date-time string or a timestamp"
	case Nodes:
		return kindList, "a list of strings"
	case Parent:
		return kindMap, "a map"
	case Pods:
		return kindMap | kindList, "a map or a list of maps"
	default:
		return kindString, "a string"
	}
}

// stated returns a detail without the optionals and null that stand for "no value".
func (v value) stated() value {
	if v.kinds == kindOptional {
		return v.unwrapped().stated()
	}
	if v.kinds&kindOptional != 0 {
		return anything()
	}
	v.kinds &^= kindNull
	return v
}

func (w *walker) checkDetail(role Role, result value) {
	result = result.stated()
	wanted, description := role.wants()
	switch {
	case !result.kinds.may(wanted), role == Nodes && !result.elements(kindList).stated().kinds.may(kindString):
		w.wrongResult("the expression gives %s, not %s", result.typeName(), description)
	case role == Parent:
		w.checkParent(result)
	case role == Pods:
		w.checkPods(result)
	case role == Outcome:
		w.checkOutcomes(w.tree.Expr())
	}
}

func (w *walker) checkParent(parent value) {
	keys := []string{"group", "kind", "name", "namespace"}
	for _, key := range slices.Sorted(maps.Keys(parent.entries)) {
		if entry := parent.entries[key].stated(); !slices.Contains(keys, key) {
			w.wrongResult("a parent has group, kind, name and namespace, but no %q%s", key, text.DidYouMean(key, keys))
		} else if !entry.kinds.may(kindString) {
			w.wrongResult("the parent's %s is of type %s, not string", key, entry.kinds)
		}
	}
	w.requireKeys("the parent", parent, "kind", "name")
}

// checkOutcomes checks only the literals that are returned unchanged.
// A field's values are not checked, since the conditions around it may allow only the valid ones.
func (w *walker) checkOutcomes(expr ast.Expr) {
	for _, alternative := range alternatives(expr.AsCall()) {
		w.checkOutcomes(alternative)
	}
	verdicts := []string{string(v1alpha1.OutcomeSucceeded), string(v1alpha1.OutcomeFailed), string(v1alpha1.OutcomeSuperseded)}
	if literal, ok := expr.AsLiteral().(types.String); ok && literal != "" && !slices.Contains(verdicts, string(literal)) {
		w.fail(expr, diag.EnumValue, "an outcome is Succeeded, Failed, Superseded or empty, not %q%s", literal, text.DidYouMean(string(literal), verdicts))
	}
}

// alternatives returns the arguments of a call that returns one of them unchanged, apart from wrapping or unwrapping an optional.
func alternatives(call ast.CallExpr) []ast.Expr {
	switch call.FunctionName() {
	case operators.Conditional:
		return call.Args()[1:]
	case "optional.of":
		return call.Args()
	case "or", "orValue", "value":
		return append([]ast.Expr{call.Target()}, call.Args()...)
	case operators.Index, operators.OptIndex:
		var values []ast.Expr
		for _, entry := range call.Args()[0].AsMap().Entries() {
			values = append(values, entry.AsMapEntry().Value())
		}
		return values
	}
	return nil
}
