package source

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	kjson "sigs.k8s.io/json"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// DecodeStrict decodes the document into a pointer, by its json tags, and reports every unknown or repeated key
// and every value of the wrong type. What is sound is decoded even so. Integers in an `any` are int64.
func (d *Document) DecodeStrict(into any) diag.List {
	check := strictCheck{document: d, fields: map[reflect.Type]map[string]reflect.Type{}}
	check.value(d.node, reflect.TypeOf(into), "the document")
	if err := kjson.UnmarshalCaseSensitivePreserveInts(d.JSON(), into); err != nil && len(check.found) == 0 {
		return diag.List{diag.Errorf(d.Position(""), diag.InvalidValue, "%v", err)}
	}
	return check.found
}

type strictCheck struct {
	document *Document
	fields   map[reflect.Type]map[string]reflect.Type
	found    diag.List
}

func (c *strictCheck) report(node *yaml.Node, code diag.Code, format string, args ...any) {
	c.found = append(c.found, diag.Errorf(c.document.positionOf(node), code, format, args...))
}

func (c *strictCheck) value(node *yaml.Node, t reflect.Type, name string) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if c.lostNegation(node) {
		c.report(node, diag.InvalidValue, "%s: %s", name, negationHint)
		return
	}
	if isNull(node) || t.Kind() == reflect.Interface {
		return
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		written := appendJSON(nil, node)
		switch err := json.Unmarshal(written, reflect.New(t).Interface()); {
		case err != nil && t == reflect.TypeFor[resource.Quantity]():
			// The parser's own message is a regular expression.
			c.report(node, diag.InvalidValue, "%s must be a quantity such as 500m, 2 or 512Mi, not %s", name, written)
		case err != nil:
			c.report(node, diag.InvalidValue, "%s: %v", name, err)
		}
		return
	}
	if want, got := describeType(t), describeNode(node); want != got && (want != aNumber || got != anInteger) {
		hint := ""
		if want == aString && (node.Kind == yaml.ScalarNode || node.Style == yaml.FlowStyle && strings.HasSuffix(name, "xpression")) {
			hint = "; put it in quotes"
		}
		c.report(node, diag.InvalidValue, "%s must be %s, not %s%s", name, want, got, hint)
		return
	}
	for key := range pairs(node) {
		if line, repeated := c.document.text.repeats[key]; repeated {
			c.report(key, diag.InvalidValue, repeatedKey, key.Value, line)
		}
	}
	switch t.Kind() {
	case reflect.Struct:
		c.structure(node, t)
	case reflect.Map:
		for key, value := range pairs(node) {
			c.value(value, t.Elem(), strconv.Quote(key.Value))
		}
	case reflect.Slice:
		for i, item := range node.Content {
			c.value(item, t.Elem(), fmt.Sprintf("%s[%d]", name, i))
		}
	}
}

const negationHint = "YAML takes a leading ! for a tag and drops it; put the value in quotes"

// lostNegation spots `expression: ! has(x)`, which is well-formed YAML that means the opposite.
func (c *strictCheck) lostNegation(node *yaml.Node) bool {
	if node.Kind != yaml.ScalarNode || node.Style == yaml.DoubleQuotedStyle {
		return false
	}
	line := c.document.positionOf(node).Text
	if !strings.Contains(line, "!") {
		return false
	}
	runes := []rune(line)
	rest := string(runes[min(node.Column-1, len(runes)):])
	return strings.HasPrefix(rest, "!") && !strings.HasPrefix(rest, "!!")
}

func (c *strictCheck) structure(node *yaml.Node, t reflect.Type) {
	fields, known := c.fields[t]
	if !known {
		fields = map[string]reflect.Type{}
		for _, field := range JSONFields(t) {
			fields[field.Name] = field.Type
		}
		c.fields[t] = fields
	}
	for key, value := range pairs(node) {
		if field, ok := fields[key.Value]; ok {
			c.value(value, field, key.Value)
			continue
		}
		hint := text.DidYouMean(key.Value, slices.Collect(maps.Keys(fields)))
		if _, isSelector := fields["matchLabels"]; isSelector && hint == "" {
			hint = "; put labels under matchLabels"
		}
		c.report(key, diag.UnknownKey, "unknown key %q%s", key.Value, hint)
	}
}

// JSONField is a field of a Go struct as it appears in JSON.
type JSONField struct {
	Name      string
	Type      reflect.Type
	OmitEmpty bool
	OmitZero  bool
}

// JSONFields lists the fields of a struct type, those of embedded structs included.
func JSONFields(t reflect.Type) []JSONField {
	var fields []JSONField
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner := field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case name == "" && field.Anonymous && inner.Kind() == reflect.Struct:
			fields = append(fields, JSONFields(inner)...)
		case name != "-" && field.IsExported():
			if name == "" {
				name = field.Name
			}
			fields = append(fields, JSONField{name, field.Type, strings.Contains(options, "omitempty"), strings.Contains(options, "omitzero")})
		}
	}
	return fields
}

const (
	aMapping  = "a mapping"
	aList     = "a list"
	aString   = "a string"
	aBoolean  = "a boolean"
	anInteger = "an integer"
	aNumber   = "a number"
)

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return aMapping
	case reflect.Slice:
		return aList
	case reflect.String:
		return aString
	case reflect.Bool:
		return aBoolean
	case reflect.Float32, reflect.Float64:
		return aNumber
	}
	return anInteger
}

func describeNode(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.MappingNode:
		return aMapping
	case node.Kind == yaml.SequenceNode:
		return aList
	case node.Tag == tagString:
		return aString
	case node.Tag == tagBool:
		return aBoolean
	case strings.ContainsAny(node.Value, ".e"):
		return aNumber
	}
	return anInteger
}
