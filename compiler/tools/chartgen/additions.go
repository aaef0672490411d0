package main

import (
	"fmt"
	"reflect"
	"slices"
)

// additions returns what the template inflightops.add must add to before to get after, apart from the order of lists.
// It fails if anything has been removed.
func additions(before, after map[string]any) (map[string]any, error) {
	for key := range before {
		if _, kept := after[key]; !kept {
			return nil, fmt.Errorf("%s is removed", key)
		}
	}
	added := map[string]any{}
	for key, value := range after {
		if reflect.DeepEqual(before[key], value) {
			continue
		}
		var err error
		switch old := before[key].(type) {
		case map[string]any:
			fields, _ := value.(map[string]any)
			added[key], err = additions(old, fields)
		case []any:
			items, _ := value.([]any)
			added[key], err = listAdditions(old, items)
		default:
			added[key] = value
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	return added, nil
}

func listAdditions(before, after []any) ([]any, error) {
	added := []any{}
	remaining := slices.Clone(before)
	for _, item := range after {
		at := slices.IndexFunc(remaining, func(old any) bool {
			return reflect.DeepEqual(old, item) || nameOf(old) != "" && nameOf(old) == nameOf(item)
		})
		if at < 0 {
			added = append(added, item)
			continue
		}
		old := remaining[at]
		if remaining = slices.Delete(remaining, at, at+1); reflect.DeepEqual(old, item) {
			continue
		}
		more, err := additions(old.(map[string]any), item.(map[string]any))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", nameOf(item), err)
		}
		more["name"] = nameOf(item)
		added = append(added, more)
	}
	if len(remaining) > 0 {
		return nil, fmt.Errorf("%v is removed", remaining[0])
	}
	return added, nil
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}
