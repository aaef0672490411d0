package program

import (
	"errors"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// Decode returns a JSON object as expressions see it: integers stay integers,
// timestamps stay strings, and keys whose value is null are dropped.
func Decode(data []byte) (map[string]any, error) {
	if !gjson.ValidBytes(data) {
		return nil, errors.New("not valid JSON")
	}
	document := gjson.ParseBytes(data)
	if !document.IsObject() {
		return nil, errors.New("not a JSON object")
	}
	return decodeObject(document, nil), nil
}

// Decoder decodes just the fields that some programs read, and those that every record needs.
// The programs give the same results on that as on the whole. It is safe for concurrent use.
type Decoder struct {
	fields fields
}

// fields names the keys of an object to decode, each with the fields of its value. Nil means all.
type fields map[string]fields

// NewDecoder returns a decoder that serves all of the programs.
func NewDecoder(programs ...*Program) *Decoder {
	wanted := fields{"apiVersion": nil, "kind": nil, "metadata": {
		"name": nil, "namespace": nil, "uid": nil, "resourceVersion": nil, "generation": nil, "ownerReferences": nil,
		"annotations": {v1alpha1.AnnotationInterruptible: nil},
	}}
	for _, program := range programs {
		if program.selects() {
			wanted = wanted.with(read{path: []string{"metadata", "labels"}})
		}
		for _, expression := range program.expressions {
			for _, read := range expression.code.reads {
				wanted = wanted.with(read)
			}
		}
	}
	return &Decoder{fields: wanted}
}

func (f fields) with(added read) fields {
	if f == nil || len(added.path) == 0 && !added.presence {
		return nil
	}
	if len(added.path) > 0 {
		key := added.path[0]
		below, found := f[key]
		if !found {
			below = fields{}
		}
		f[key] = below.with(read{path: added.path[1:], presence: added.presence})
	}
	return f
}

// Decode decodes an object that is known to be valid JSON, as the API server's are.
// The result shares no memory with data.
func (d *Decoder) Decode(data string) map[string]any {
	return decodeObject(gjson.Parse(data), d.fields)
}

func decodeObject(object gjson.Result, wanted fields) map[string]any {
	decoded := map[string]any{}
	object.ForEach(func(key, value gjson.Result) bool {
		if below, found := wanted[key.Str]; (found || wanted == nil) && value.Type != gjson.Null {
			decoded[strings.Clone(key.Str)] = decodeValue(value, below)
		}
		return true
	})
	return decoded
}

func decodeValue(value gjson.Result, wanted fields) any {
	switch {
	case value.Type == gjson.String:
		return strings.Clone(value.Str)
	case value.Type == gjson.Number:
		if integer, err := strconv.ParseInt(value.Raw, 10, 64); err == nil {
			return integer
		}
		return value.Num
	case value.IsObject():
		return decodeObject(value, wanted)
	case value.IsArray():
		items := []any{}
		value.ForEach(func(_, item gjson.Result) bool {
			items = append(items, decodeValue(item, nil))
			return true
		})
		return items
	default:
		return value.Value()
	}
}
