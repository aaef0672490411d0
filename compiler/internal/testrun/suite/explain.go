package suite

import (
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/check/syntax"
	"github.com/inflightops/inflightops/internal/celenv"
	"github.com/inflightops/inflightops/internal/clip"
)

// maxValueLength keeps a whole list of conditions readable and a whole object off the screen.
const maxValueLength = 240

// explain says why an expression has its value. It returns one line for each deciding part of source, such as
// `variables.phase is "Running"`, indented below the part that it decides.
// Of `a && b` that is false, only the false operands decide.
func explain(source string, variables []v1alpha1.Variable, activation cel.Activation) []string {
	root, err := syntax.Parse(source)
	if err != nil {
		return []string{"does not parse: " + err.Error()}
	}
	e := &explainer{variables: variables, activation: activation, opened: map[string]bool{}}
	e.explain(root, scope{})
	return e.lines
}

type explainer struct {
	variables  []v1alpha1.Variable
	activation cel.Activation
	// opened holds the variables whose definitions have been shown.
	opened map[string]bool
	lines  []string
}

// scope is where in the explanation a part stands.
type scope struct {
	depth int
	// bindings opens each cel.bind around the part.
	bindings []string
}

func (s scope) below() scope {
	s.depth++
	return s
}

// explain shows n. If n only combines or picks among its operands, it explains those instead.
func (e *explainer) explain(n *syntax.Node, s scope) {
	switch {
	case n.Kind == syntax.Group:
		e.explain(n.Operands[0], s)
	case n.Kind == syntax.Logical:
		whole := e.value(n, s)
		for _, operand := range n.Operands {
			value := e.value(operand, s)
			if isBool(value) == isBool(whole) && (!isBool(whole) || value == whole) {
				e.explain(operand, s)
			}
		}
	case n.Kind == syntax.Conditional:
		e.explain(n.Operands[0], s)
		switch e.value(n.Operands[0], s) {
		case types.True:
			e.explain(n.Operands[1], s)
		case types.False:
			e.explain(n.Operands[2], s)
		}
	case n.Calls("bind") && len(n.Operands) == 4:
		s.bindings = append(slices.Clip(s.bindings), "cel.bind("+n.Operands[1].Text()+", "+n.Operands[2].Text()+", ")
		e.explain(n.Operands[3], s)
	case !n.Constant() || n.Parent == nil:
		e.show(n, s)
	}
}

// show prints n's value, and below it the values that n is made from.
func (e *explainer) show(n *syntax.Node, s scope) {
	value := e.value(n, s)
	e.lines = append(e.lines, strings.Repeat("  ", s.depth)+syntax.OneLine(n.Text())+" "+describe(value))
	if name := n.Variable(); name != "" {
		e.open(name, s.below())
		return
	}
	for _, input := range inputs(n) {
		// `!x is false` says all there is to say about x, unless x has parts of its own.
		if n.Kind != syntax.Unary || len(inputs(input)) > 0 || input.Variable() != "" {
			e.explain(input, s.below())
		}
	}
}

// open explains a variable's definition, once.
func (e *explainer) open(name string, s scope) {
	i := slices.IndexFunc(e.variables, func(v v1alpha1.Variable) bool { return v.Name == name })
	if i < 0 || e.opened[name] {
		return
	}
	e.opened[name] = true
	if root, err := syntax.Parse(e.variables[i].Expression); err == nil && !root.Constant() {
		e.explain(root, scope{depth: s.depth})
	}
}

// inputs returns the operands of n that are worth showing and have a value of their own.
func inputs(n *syntax.Node) []*syntax.Node {
	switch n.Kind {
	case syntax.Binary, syntax.Unary, syntax.Group, syntax.Logical, syntax.Conditional:
		return n.Operands
	case syntax.Select, syntax.Index:
		// Only a variable is shown below a path: it hides where the value came from.
		for base := n.Operands[0]; base.Kind == syntax.Select || base.Kind == syntax.Index; base = base.Operands[0] {
			if base.Variable() != "" {
				return []*syntax.Node{base}
			}
		}
	case syntax.Function:
		if !n.Calls("has") && !n.Calls("condition") {
			return n.Operands
		}
	case syntax.Method:
		if n.Operands[0].Kind == syntax.Ident && isNamespace(n.Operands[0].Text()) {
			return n.Operands[1:]
		}
		// The arguments of a comprehension have no value outside it.
		if !n.Calls("orValue") && !n.Calls("hasValue") {
			return n.Operands[:1]
		}
	}
	return nil
}

// isNamespace reports whether name is the first half of a function's name, as in `sets.contains`.
func isNamespace(name string) bool {
	for function := range celenv.Untyped().Functions() {
		if strings.HasPrefix(function, name+".") {
			return true
		}
	}
	return false
}

// value evaluates n by itself, as the operator would. A failure is an error value.
func (e *explainer) value(n *syntax.Node, s scope) ref.Val {
	expression, err := celenv.Compile(strings.Join(s.bindings, "") + n.Text() + strings.Repeat(")", len(s.bindings)))
	if err != nil {
		return types.WrapErr(err)
	}
	value, err := expression.Eval(e.activation)
	if err != nil {
		return types.WrapErr(err)
	}
	return value
}

func isBool(value ref.Val) bool {
	return value.Type() == types.BoolType
}

func describe(value ref.Val) string {
	if err, failed := value.(*types.Err); failed {
		return "fails: " + err.Error()
	}
	return "is " + clip.String(types.Format(value), maxValueLength)
}
