package typecheck

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/debug"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/celenv"
	"github.com/inflightops/inflightops/internal/text"
)

// walker evaluates one expression over values in place of a subject.
type walker struct {
	*Checker
	field  string
	tree   *ast.AST
	source []rune
	locals []local
	// repeats is how often the node at hand is evaluated, and cost the sum of that over all nodes.
	repeats, cost float64
}

// local is a name that a comprehension or cel.bind declares.
type local struct {
	name  string
	value value
	// origin tells apart locals of one name. It is a digest, since each origin may hold those of all before it.
	origin [sha256.Size]byte
}

// formula identifies a computed value by its text, and by what each local in that text stands for.
func (w *walker) formula(expr ast.Expr) string {
	mentioned := sets.New[string]()
	ast.PreOrderVisit(expr, ast.NewExprVisitor(func(part ast.Expr) { mentioned.Insert(part.AsIdent()) }))
	parts := []string{debug.ToDebugString(expr)}
	for _, declared := range slices.Backward(w.locals) {
		if mentioned.Has(declared.name) {
			mentioned.Delete(declared.name)
			parts = append(parts, fmt.Sprintf("%x", declared.origin))
		}
	}
	return "(" + strings.Join(parts, " ") + ")"
}

// declare adds a local that takes its values from source.
func (w *walker) declare(name string, v value, source string) {
	w.locals = append(w.locals, local{name: name, value: v, origin: sha256.Sum256([]byte(source))})
}

// place is a character of the expression at a field of the ruleset.
type place struct {
	field  string
	offset int
}

// placeOf moves from the dot or parenthesis, where CEL puts a selection or a call, to the name.
func (w *walker) placeOf(expr ast.Expr) place {
	span, _ := w.tree.SourceInfo().GetOffsetRange(expr.ID())
	offset := max(int(span.Start), 0)
	switch {
	case offset >= len(w.source) || expr.Kind() == ast.LiteralKind:
	case w.source[offset] == '.':
		for offset < len(w.source)-1 && !isNameRune(w.source[offset]) {
			offset++
		}
	case w.source[offset] == '(':
		for offset > 0 && isNameRune(w.source[offset-1]) {
			offset--
		}
	}
	return place{w.field, offset}
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// fail reports an error, and returns a value that causes no further ones.
func (w *walker) fail(expr ast.Expr, code diag.Code, format string, args ...any) value {
	w.report(w.placeOf(expr), diag.Error, code, fmt.Sprintf(format, args...))
	return anything()
}

func (w *walker) eval(expr ast.Expr) value {
	if expr.Kind() == ast.LiteralKind {
		return constant(expr.AsLiteral())
	}
	w.cost += w.repeats
	var v value
	switch expr.Kind() {
	case ast.IdentKind:
		return w.ident(expr)
	case ast.SelectKind:
		if name, ok := celenv.VariableName(expr); ok {
			return w.variable(expr, name)
		}
		v = w.step(expr, w.eval(expr.AsSelect().Operand()), constant(types.String(expr.AsSelect().FieldName())), false)
	case ast.CallKind:
		v = w.call(expr)
	case ast.ListKind:
		v = w.list(expr.AsList())
	case ast.MapKind:
		v = w.mapping(expr.AsMap())
	case ast.ComprehensionKind:
		v = w.comprehension(expr)
	default:
		return anything()
	}
	// A computed value is identified by its formula, so that a test of it guards the same formula elsewhere.
	if v.path == "" && v.varies && v.kinds&(kindList|kindMap|kindOptional) != 0 {
		v.path = w.formula(expr)
	}
	if v.kinds == kindOptional && v.given == nil && !v.filled {
		v.given = facts{{path: v.path}}
	}
	return v
}

func (w *walker) ident(expr ast.Expr) value {
	name := expr.AsIdent()
	for _, declared := range slices.Backward(w.locals) {
		if declared.name == name {
			return declared.value
		}
	}
	name = strings.TrimPrefix(name, ".")
	if input, ok := w.inputs[name]; ok {
		return w.input(expr, name, input)
	}
	return value{shape: shape{kinds: kindOther}} // The name of a type.
}

func (w *walker) variable(expr ast.Expr, name string) value {
	if v, declared := w.variables[name]; declared {
		return v
	}
	if slices.Contains(w.variableNames, name) {
		return w.fail(expr, diag.UnknownVariable, "variable %q is not declared yet: a variable sees only those before it", name)
	}
	return w.fail(expr, diag.UnknownVariable, "there is no variable %q%s", name, text.DidYouMean(name, w.variableNames))
}

func (w *walker) list(literal ast.ListExpr) value {
	list := value{shape: shape{kinds: kindList, length: literal.Size(), filled: literal.Size() > len(literal.OptionalIndices())}}
	var item value
	var constants []ref.Val
	for i, element := range literal.Elements() {
		v := w.eval(element)
		if list = list.after(v); literal.IsOptional(int32(i)) {
			v = v.unwrapped()
		} else if v.constant != nil {
			constants = append(constants, v.constant)
		}
		item = either(item, v)
	}
	if list.item = item.part(); len(constants) == literal.Size() {
		list.constant = types.NewRefValList(types.DefaultTypeAdapter, constants)
	}
	return list
}

func (w *walker) mapping(literal ast.MapExpr) value {
	result := value{shape: shape{kinds: kindMap, entries: map[string]value{}, length: literal.Size(), filled: literal.Size() > 0}}
	if literal.Size() == 0 {
		result.hollow, result.constant = true, types.NewRefValMap(types.DefaultTypeAdapter, nil)
	}
	for _, entry := range literal.Entries() {
		key, v := w.eval(entry.AsMapEntry().Key()), w.eval(entry.AsMapEntry().Value())
		if result = result.after(key, v); entry.AsMapEntry().IsOptional() {
			v = v.unwrapped()
		}
		if name, ok := key.text(); ok {
			result.entries[name] = *v.part()
		} else {
			result.item = eitherPart(result.item, v.part())
		}
	}
	return result
}
