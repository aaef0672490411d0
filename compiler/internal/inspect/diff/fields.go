package diff

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// Edit is what became of a ruleset, a rule, a guard or an environment, or of one of its fields.
type Edit struct {
	Change Change `json:"change"`
	// Field is empty if the whole item was added or removed. A variable is "variables.NAME".
	Field string `json:"field,omitempty"`
	// Old and New are the field's values, or the expression of a whole rule or guard. All but strings are in JSON.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
	// Fields are the other fields of an item that was added.
	Fields map[string]string `json:"fields,omitempty"`
}

// addition is the edit that adds an item with these fields.
func addition(fields map[string]string) Edit {
	edit := Edit{Change: Added, New: fields["expression"], Fields: maps.Clone(fields)}
	delete(edit.Fields, "expression")
	return edit
}

// compareWhole takes nil for a side on which the item does not exist.
func compareWhole(before, after map[string]string) []Edit {
	switch {
	case before == nil:
		return []Edit{addition(after)}
	case after == nil:
		return []Edit{{Change: Removed, Old: before["expression"]}}
	}
	return compareFields(before, after)
}

func compareFields(before, after map[string]string) []Edit {
	var edits []Edit
	for _, field := range keysOfBoth(before, after) {
		edit := Edit{Change: Changed, Field: field, Old: before[field], New: after[field]}
		switch {
		case edit.Old == edit.New:
			continue
		case edit.Old == "":
			edit.Change = Added
		case edit.New == "":
			edit.Change = Removed
		}
		edits = append(edits, edit)
	}
	return edits
}

// specFields returns a spec's fields, with each variable as one of them.
func specFields(spec any, variables []v1alpha1.Variable) map[string]string {
	fields := fieldsOf(spec)
	delete(fields, "variables")
	for _, variable := range variables {
		fields["variables."+variable.Name] = strings.TrimSpace(variable.Expression)
	}
	return fields
}

// fieldsOf goes through JSON, so that a field which the API gains is compared too.
func fieldsOf(value any) map[string]string {
	var decoded map[string]any
	if err := json.Unmarshal([]byte(toJSON(value)), &decoded); err != nil {
		panic(fmt.Sprintf("%T is not a JSON object: %v", value, err))
	}
	fields := map[string]string{}
	for name, field := range decoded {
		if text, ok := field.(string); ok {
			fields[name] = strings.TrimSpace(text)
		} else {
			fields[name] = toJSON(field)
		}
	}
	return fields
}

// toJSON is for values that came from JSON, which always encode.
func toJSON(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(out.String())
}
