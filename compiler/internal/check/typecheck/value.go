package typecheck

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/inflightops/inflightops/compiler/internal/load/schema"
)

// value is all that can be told about an expression's result without a subject. The zero value is no value.
type value struct {
	shape
	// path is equal for expressions that read the same place, and is what facts are about. It may be empty.
	path string
	// label names the place in messages, such as object.status.conditions[].
	label string

	// varies is true if the value depends on the subject.
	varies   bool
	constant ref.Val

	// given holds if an optional has a value, or if another value differs from its fallback.
	given    facts
	fallback ref.Val
	// whenTrue and whenFalse are the facts that hold if a bool is true, and if it is false.
	whenTrue, whenFalse facts

	// risks are the reads made for this value that no guard covers so far.
	risks []risk
}

// shape is the part of a value that is like a type. The parts that it points to have no risks.
type shape struct {
	kinds kinds
	// nodes are the schemas of the parts of the subject that the value may be.
	nodes []*schema.Node
	// item is what a list or map made by the expression holds, and entries are such a map's literal keys.
	item    *value
	entries map[string]value
	// content is what an optional holds.
	content *value
	// enum lists all that a string may be. Nil is any.
	enum []string

	// present lists the paths below the value, such as ".a.b", that are known to be there.
	present []string
	// hollow is true if the value may be a stand-in that lacks even its schema's required fields.
	hollow bool
	// filled is true for an optional that surely has a value, and for a list that surely has an item.
	filled bool
	// condition is true for an entry of a list of conditions.
	condition bool
	// length is the number of items that the cost estimate assumes. Zero is not known.
	length int
}

func anything() value { return value{shape: shape{kinds: anyKind}, varies: true} }

func boolean() value { return value{shape: shape{kinds: kindBool}} }

func constant(literal ref.Val) value {
	v := value{shape: shape{kinds: anyKind}, constant: literal}
	if t, ok := literal.Type().(*types.Type); ok {
		v.kinds = kindsOfType(t)
	}
	if text, ok := literal.(types.String); ok {
		v.enum = []string{string(text)}
	}
	return v
}

func fromSchema(node *schema.Node) value {
	return value{shape: shape{kinds: kindsOfSchema(node.Type), nodes: []*schema.Node{node}, enum: node.Enum, filled: node.NonEmpty}, varies: true}
}

func optionalOf(content value) value {
	return value{shape: shape{kinds: kindOptional, content: content.part()}, path: content.path, label: content.label, varies: content.varies}
}

// part returns the value as a piece of another one.
func (v value) part() *value {
	v.risks = nil
	return &v
}

// after returns the value as the result of evaluating the operands.
func (v value) after(operands ...value) value {
	for _, operand := range operands {
		v.varies = v.varies || operand.varies && v.constant == nil
		v.risks = merged(v.risks, operand.risks)
	}
	return v
}

func (v value) text() (string, bool) {
	text, ok := v.constant.(types.String)
	return string(text), ok
}

// unwrapped returns what an optional holds.
func (v value) unwrapped() value {
	if v.content == nil {
		return anything()
	}
	content := *v.content
	if content.path == "" {
		content.path = v.path
	}
	return content
}

// elements returns what a list holds or, of kind map, the values of a map.
func (v value) elements(of kinds) value {
	if v.kinds == anyKind {
		return anything()
	}
	var all value
	if v.item != nil {
		all = *v.item
	}
	for _, entry := range v.entries {
		all = either(all, entry)
	}
	for _, node := range v.nodes {
		switch {
		case kindsOfSchema(node.Type)&of == 0:
		case node.Elem == nil || len(node.Fields) > 0:
			all = either(all, fromSchema(&schema.Node{}))
		default:
			element := fromSchema(node.Elem)
			element.label, element.condition = v.label+"[]", node.Elem.Type == schema.Object && lastName(v.label) == "conditions"
			all = either(all, element)
		}
	}
	return all
}

// either returns a value that may be a or b.
func either(a, b value) value {
	if a.kinds == 0 {
		return b.after(a)
	}
	if b.kinds == 0 {
		return a.after(b)
	}
	v := value{shape: eitherShape(a.shape, b.shape), label: a.label}
	if a.label == "" {
		v.label = b.label
	}
	if a.path == b.path {
		v.path = a.path
	}
	if a.constant != nil && b.constant != nil && a.constant.Equal(b.constant) == types.True {
		v.constant = a.constant
	}
	return v.after(a, b)
}

func eitherShape(a, b shape) shape {
	s := shape{
		kinds: a.kinds | b.kinds, nodes: merged(a.nodes, b.nodes),
		item: eitherPart(a.item, b.item), content: eitherPart(a.content, b.content),
		present: common(a.present, b.present), hollow: a.hollow || b.hollow, filled: a.filled && b.filled,
		condition: a.condition || b.condition, length: max(a.length, b.length),
	}
	if (a.enum != nil || a.kinds&kindString == 0) && (b.enum != nil || b.kinds&kindString == 0) {
		s.enum = merged(a.enum, b.enum)
	}
	if len(a.entries)+len(b.entries) > 0 {
		s.entries = map[string]value{}
		maps.Copy(s.entries, a.entries)
		for key, entry := range b.entries {
			s.entries[key] = either(s.entries[key], entry)
		}
	}
	return s
}

func eitherPart(a, b *value) *value {
	switch {
	case a == nil || a == b:
		return b
	case b == nil:
		return a
	}
	return either(*a, *b).part()
}

// merged returns the members of both sets. It changes neither.
func merged[S ~[]E, E comparable](a, b S) S {
	if len(a) == 0 {
		return b
	}
	a = slices.Clip(a)
	for _, member := range b {
		if !slices.Contains(a, member) {
			a = append(a, member)
		}
	}
	return a
}

// common returns the members that both sets have.
func common[S ~[]E, E comparable](a, b S) S {
	return slices.DeleteFunc(slices.Clone(a), func(member E) bool { return !slices.Contains(b, member) })
}
