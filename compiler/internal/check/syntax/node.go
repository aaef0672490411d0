// Package syntax parses a CEL expression as it was written. CEL's own tree
// expands macros, drops parentheses and knows only where a node begins; this
// one keeps the exact text of every part, so that a part can be quoted or replaced.
package syntax

import (
	"iter"
	"unicode/utf8"
)

// Kind tells the forms of expression apart.
type Kind int

// The kinds, with what their Operators and Operands hold.
const (
	// Ident is a bare name.
	Ident Kind = iota
	// String, Number, Bool and OtherLiteral (null and bytes) are constants.
	String
	Number
	Bool
	OtherLiteral
	// Group is one operand in parentheses.
	Group
	// Unary is `!` or `-` before one operand.
	Unary
	// Binary is a comparison or arithmetic on two operands.
	Binary
	// Logical is a chain of `&&`, or of `||`, with one more operand than operators.
	Logical
	// Conditional has a condition and two branches.
	Conditional
	// Select reads the field Name of its operand.
	Select
	// Index has a container and a key.
	Index
	// Function calls Name, which may be a macro, with the operands.
	Function
	// Method calls Name on the first operand with the others.
	Method
	// Aggregate is a list, or a map with keys and values in turn.
	Aggregate
)

// Span is a stretch of an expression's source.
type Span struct {
	source     string
	start, end int
}

// Text returns the source that the span covers.
func (s Span) Text() string {
	return s.source[s.start:s.end]
}

// Offset returns how many characters come before the span.
func (s Span) Offset() int {
	return utf8.RuneCountInString(s.source[:s.start])
}

// Replace returns the whole expression with text in the span's place.
func (s Span) Replace(text string) string {
	return s.source[:s.start] + text + s.source[s.end:]
}

// ReplaceWithin returns the text of outer, which encloses s, with text in the place of s.
func (s Span) ReplaceWithin(outer Span, text string) string {
	return s.source[outer.start:s.start] + text + s.source[s.end:outer.end]
}

// Node is an expression or a part of one.
type Node struct {
	Span
	Kind Kind
	// Name is the field of a Select, or what a Function or Method calls.
	Name      Span
	Operators []Span
	Operands  []*Node
	// Parent is nil for the whole expression.
	Parent *Node
}

// All yields the node and everything below it, parents first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, operand := range n.Operands {
		if !operand.walk(yield) {
			return false
		}
	}
	return true
}

// Constant reports whether the node reads nothing: a literal, or something built of literals only.
func (n *Node) Constant() bool {
	for part := range n.All() {
		if part.Kind == Ident {
			return false
		}
	}
	return true
}

// Variable returns NAME if the node is `variables.NAME`, and otherwise "".
func (n *Node) Variable() string {
	if n.Kind == Select && n.Operands[0].Text() == "variables" {
		return n.Name.Text()
	}
	return ""
}

// Calls reports whether the node is a call of the function or method name.
func (n *Node) Calls(name string) bool {
	return (n.Kind == Function || n.Kind == Method) && n.Name.Text() == name
}
