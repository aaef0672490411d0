package schema

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/internal/text"
)

// Violation is a way in which an object departs from its schema.
type Violation struct {
	// Field is a path as source.Document takes it, such as status.conditions[0].type.
	Field   string
	Message string
}

// Validate returns the object's unknown fields, wrong types and values outside an enum.
// It does not ask for required fields, so that fixtures can stay small.
func (r *Resource) Validate(object map[string]any) []Violation {
	return r.Root.validate(nil, object, "")
}

func (n *Node) validate(found []Violation, value any, path string) []Violation {
	if value == nil || n.Type == Any {
		return found
	}
	if got := typeOfValue(value); !n.Type.admits(got) {
		return append(found, Violation{path, fmt.Sprintf("must be %s, not %s", n.Type, got)})
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			at := strings.TrimPrefix(path+"."+key, ".")
			switch field, known := n.Fields[key]; {
			case known:
				found = field.validate(found, value[key], at)
			case n.Elem != nil:
				found = n.Elem.validate(found, value[key], at)
			default:
				found = append(found, Violation{at, "no such field" + text.DidYouMean(key, n.FieldNames())})
			}
		}
	case []any:
		for i, item := range value {
			found = n.Elem.validate(found, item, fmt.Sprintf("%s[%d]", path, i))
		}
	case string:
		if n.Enum != nil && !slices.Contains(n.Enum, value) {
			found = append(found, Violation{path, fmt.Sprintf("%q is not one of %s", value, strings.Join(n.Enum, ", "))})
		}
	}
	return found
}

func (t Type) admits(got Type) bool {
	return t == got || t == Number && got == Integer || t == IntOrString && (got == Integer || got == String)
}

// String names the type for a message.
func (t Type) String() string {
	return [...]string{"anything", "a mapping", "a list", "a string", "an integer", "a number", "a boolean", "an integer or a string"}[t]
}

func typeOfValue(value any) Type {
	switch value := value.(type) {
	case map[string]any:
		return Object
	case []any:
		return List
	case string:
		return String
	case bool:
		return Boolean
	case float64:
		if value != math.Trunc(value) {
			return Number
		}
	}
	return Integer
}
