package mutate

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/inflightops/inflightops/compiler/internal/check/syntax"
	"github.com/inflightops/inflightops/internal/celenv"
)

// flow follows a value from the place where it is written to the places where it is used.
type flow struct {
	// defines names the variable, if any, that a whole expression is the value of.
	defines map[*syntax.Node]string
	// reads holds every `variables.NAME` of the ruleset, by name.
	reads map[string][]*syntax.Node
}

// add parses an expression and notes which variables it reads. One that does not parse has no parts.
func (f flow) add(source string) *syntax.Node {
	root, err := syntax.Parse(source)
	if err != nil {
		return &syntax.Node{}
	}
	for node := range root.All() {
		if name := node.Variable(); name != "" {
			f.reads[name] = append(f.reads[name], node)
		}
	}
	return root
}

// indifferent reports whether it provably makes no difference which of two
// constants n stands for. The fallback in `phase.orValue('None') == 'Running'`
// is the usual example: no case could tell 'None' from 'None~'.
func (f flow) indifferent(n *syntax.Node, one, other string) bool {
	parent := n.Parent
	switch {
	case parent == nil:
		reads := f.reads[f.defines[n]]
		for _, read := range reads {
			if !f.indifferent(read, one, other) {
				return false
			}
		}
		return len(reads) > 0
	case passesThrough(n):
		return f.indifferent(parent, one, other)
	}
	for _, sibling := range parent.Operands {
		if sibling != n && !sibling.Constant() {
			return false
		}
	}
	one, other = n.ReplaceWithin(parent.Span, "("+one+")"), n.ReplaceWithin(parent.Span, "("+other+")")
	// A list or map that holds different constants differs, so there is no need to evaluate it.
	if parent.Kind != syntax.Aggregate {
		a, b := constant(one), constant(other)
		if a == nil || b == nil {
			return false
		}
		if a.Equal(b) == types.True {
			return true
		}
	}
	return f.indifferent(parent, one, other)
}

// passesThrough reports whether n's value, whenever it is used, becomes its parent's unchanged.
func passesThrough(n *syntax.Node) bool {
	parent := n.Parent
	return parent.Kind == syntax.Group ||
		(parent.Kind == syntax.Conditional || parent.Calls("orValue")) && n != parent.Operands[0]
}

// constant returns the value of an expression that reads nothing, or nil if it has none.
func constant(source string) ref.Val {
	expression, err := celenv.Compile(source)
	if err != nil {
		return nil
	}
	value, err := expression.Eval(cel.NoVars())
	if err != nil {
		return nil
	}
	return value
}
