package typecheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"

	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// presence says whether a field is there. Of two, the greater holds for a value that may be either.
type presence int

const (
	alwaysThere presence = iota
	unknownPresence
	mayBeAbsent
)

// mostFieldsListed keeps the list of an object's fields to one line.
const mostFieldsListed = 12

// step evaluates a.b, a[b], a.?b or a[?b]. After an optional step, CEL takes every further one as optional.
func (w *walker) step(expr ast.Expr, operand, key value, optional bool) value {
	parent, sure := operand, true
	var given facts
	if operand.kinds == kindOptional {
		parent, optional, given, sure = operand.unwrapped(), true, operand.given, operand.filled
	} else if operand.kinds&kindOptional != 0 {
		return anything().after(operand, key)
	}

	child, there := w.member(expr, parent, key)
	exists := fact{path: child.path}
	if !optional {
		if name, named := key.text(); named && there == mayBeAbsent {
			child.risks = []risk{{exists, w.placeOf(expr), name}}
		}
		return child.after(operand, key)
	}
	result := optionalOf(child)
	result.filled = sure && there == alwaysThere
	if result.given = given; child.path != "" {
		result.given = merged(given, facts{exists})
	}
	if child.kinds == kindList && child.filled {
		result.given = merged(result.given, facts{{path: child.path, claim: hasItems}})
	}
	if parent.kinds == kindList {
		result.given = merged(result.given, facts{{path: parent.path, claim: hasItems}})
	}
	return result.after(operand, key)
}

// member looks up a key or an index.
func (w *walker) member(expr ast.Expr, parent, key value) (value, presence) {
	name, named := key.text()
	switch {
	case parent.kinds == 0:
		return value{}, unknownPresence
	case named && parent.kinds&kindMap != 0:
		return w.fieldOf(expr, parent, name)
	case named && parent.kinds == kindList:
		return w.fail(expr, diag.WrongType, "%s is a list, which has no field %q; look at its items with exists() or [0]", parent.described(), name), unknownPresence
	case named:
		return w.fail(expr, diag.WrongType, "%s is of type %s, which has no field %q", parent.described(), parent.kinds, name), unknownPresence
	}
	fits := parent.kinds & kindMap
	if parent.nodes != nil && !key.kinds.may(kindString) {
		fits = 0
	}
	if key.kinds.may(anyNumber) {
		fits |= parent.kinds & kindList
	}
	if fits == 0 {
		return w.fail(expr, diag.WrongType, "%s is of type %s, and cannot be indexed by %s", parent.described(), parent.kinds, key.kinds), unknownPresence
	}
	element := parent.elements(fits)
	element.path, element.constant = "", nil
	if index, ok := key.constant.(types.Int); ok {
		element.path = fmt.Sprintf("%s[%d]", parent.path, index)
	} else if key.path != "" {
		element.path = parent.path + "[" + key.path + "]"
	}
	return element, unknownPresence
}

func (w *walker) fieldOf(expr ast.Expr, parent value, name string) (value, presence) {
	child, there := parent.inSchema(name)
	if entry, ok := parent.entries[name]; ok {
		child = either(child, entry)
	}
	if parent.item != nil && parent.kinds == kindMap {
		child, there = either(child, *parent.item), max(there, unknownPresence)
	}
	switch {
	case parent.kinds == anyKind || child.kinds == 0 && parent.nodes == nil:
		child, there = anything(), unknownPresence
	case child.kinds == 0:
		return w.fail(expr, diag.UnknownField, "%s has no field %q%s", parent.described(), name, parent.fieldHint(name)), unknownPresence
	case parent.hollow:
		there = mayBeAbsent
	}
	if slices.Contains(parent.present, "."+name) {
		there = min(there, unknownPresence)
	}
	for _, path := range parent.present {
		if below, ok := strings.CutPrefix(path, "."+name+"."); ok {
			child.present = merged(child.present, []string{"." + below})
		}
	}
	if parent.condition && name == "status" && child.enum == nil && child.kinds&kindString != 0 {
		child.enum = append(schema.ConditionStatuses(), "")
	}
	child.path, child.label = parent.path+"."+name, cmp.Or(parent.label, "value")+"."+name
	child.length = cmp.Or(child.length, assumedLength(child))
	return child, there
}

// inSchema returns a field as the value's schemas have it, or no value if none has.
func (v value) inSchema(name string) (field value, there presence) {
	if v.nodes == nil {
		there = unknownPresence
	}
	for _, node := range v.nodes {
		declared, known := node.Fields[name]
		switch {
		case known:
			if field = either(field, fromSchema(declared.Node)); !declared.Always {
				there = mayBeAbsent
			}
		case node.Type == schema.Any, node.Type == schema.Object && node.Elem != nil && node.Elem.Type == schema.Any:
			field, there = either(field, fromSchema(&schema.Node{})), max(there, unknownPresence)
		case node.Type == schema.Object && node.Elem != nil:
			field, there = either(field, fromSchema(node.Elem)), mayBeAbsent
		default:
			there = mayBeAbsent
		}
	}
	return field, there
}

func (v value) fieldHint(name string) string {
	var names []string
	for _, node := range v.nodes {
		names = merged(names, node.FieldNames())
	}
	if hint := text.DidYouMean(name, names); hint != "" || len(names) == 0 || len(names) > mostFieldsListed {
		return hint
	}
	return "; it has " + strings.Join(names, ", ")
}

func (v value) described() string { return cmp.Or(v.label, "the value") }

func lastName(label string) string { return label[strings.LastIndexByte(label, '.')+1:] }

// conditionOf evaluates condition(): an entry of the list, or a stand-in that has only the four common fields.
func (w *walker) conditionOf(call ast.CallExpr, conditions, wanted value) value {
	list := conditions.unwrapped()
	if !list.kinds.may(kindList) {
		return w.fail(call.Args()[0], diag.WrongType, "%s is of type %s, not a list of conditions", list.described(), list.kinds)
	}
	if !wanted.kinds.may(kindString) {
		return w.fail(call.Args()[1], diag.WrongType, "a condition's type is a string, not %s", wanted.kinds)
	}
	entry := list.elements(kindList)
	if entry.kinds == anyKind {
		return entry.after(conditions, wanted)
	}
	if declared, _ := entry.inSchema("type"); declared.enum != nil {
		declared.label = entry.label + ".type"
		w.checkEnum(call.Args()[1], declared, wanted)
	}
	entry.condition, entry.hollow, entry.entries = true, true, map[string]value{}
	for _, name := range []string{"type", "status", "reason", "message"} {
		if field, _ := entry.inSchema(name); field.kinds != 0 {
			entry.entries[name], entry.present = constant(types.String("")), append(slices.Clip(entry.present), "."+name)
		}
	}
	if name, ok := wanted.text(); ok {
		entry.path = list.path + "[type=" + name + "]"
	}
	return entry.after(conditions, wanted)
}
