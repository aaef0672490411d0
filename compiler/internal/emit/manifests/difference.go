package manifests

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// difference returns the objects and patches that turn base into wanted.
func difference(base, wanted []object) (added []object, patches []patch, err error) {
	remaining := map[identity]object{}
	for _, o := range wanted {
		remaining[o.identity()] = o
	}
	for _, from := range base {
		var p patch
		if to, kept := remaining[from.identity()]; kept {
			p, err = edit(from, to)
		} else {
			p, err = deletion(from.identity())
		}
		if err != nil {
			return nil, nil, err
		}
		if p.Patch != "" {
			patches = append(patches, p)
		}
		delete(remaining, from.identity())
	}
	for _, o := range wanted {
		if _, isNew := remaining[o.identity()]; isNew {
			added = append(added, o)
		}
	}
	return added, patches, nil
}

// edit returns an empty patch if the objects are equal.
func edit(from, to object) (patch, error) {
	old, err := from.content()
	if err != nil {
		return patch{}, err
	}
	wanted, err := to.content()
	if err != nil {
		return patch{}, err
	}
	operations := diffMaps("", old, wanted)
	if len(operations) == 0 {
		return patch{}, nil
	}
	return jsonPatch(from.identity().target(), operations...)
}

// operation is a step of a JSON patch (RFC 6902).
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

func diffValues(pointer string, from, to any) []operation {
	if reflect.DeepEqual(from, to) {
		return nil
	}
	switch from := from.(type) {
	case map[string]any:
		if to, ok := to.(map[string]any); ok {
			return diffMaps(pointer, from, to)
		}
	case []any:
		if to, ok := to.([]any); ok && pointer == "/spec/rules" && len(from) == len(to) {
			return diffRules(pointer, from, to)
		}
	}
	return []operation{{Op: "replace", Path: pointer, Value: to}}
}

func diffMaps(pointer string, from, to map[string]any) []operation {
	child := func(key string) string {
		return pointer + "/" + strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
	}
	var operations []operation
	for _, key := range slices.Sorted(maps.Keys(from)) {
		if _, kept := to[key]; !kept {
			operations = append(operations, operation{Op: "remove", Path: child(key)})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(to)) {
		if old, existed := from[key]; existed {
			operations = append(operations, diffValues(child(key), old, to[key])...)
		} else {
			operations = append(operations, operation{Op: "add", Path: child(key), Value: to[key]})
		}
	}
	return operations
}

// diffRules begins each rule's changes with a test of its operation, which tells a reader what the index stands for.
func diffRules(pointer string, from, to []any) []operation {
	var operations []operation
	for i := range from {
		at := pointer + "/" + strconv.Itoa(i)
		changes := diffValues(at, from[i], to[i])
		if rule, ok := from[i].(map[string]any); ok && len(changes) > 0 {
			operations = append(operations, operation{Op: "test", Path: at + "/operation", Value: rule["operation"]})
		}
		operations = append(operations, changes...)
	}
	return operations
}
