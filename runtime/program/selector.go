package program

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/internal/placement"
)

// errNoValue means that the subject does not say yet which pods are its own. They are unknown, but nothing has failed.
var errNoValue = errors.New("no value")

// maxSelectorItems bounds the labels, expressions and values of one label selector, all together.
const maxSelectorItems = 256

// toSelector reads one of the maps that a podsExpression gives.
func toSelector(value ref.Val, namespace string) (placement.Selector, error) {
	entries, err := toFields(value, "selector", "owner", "claim", "name", "namespace", "keep", "wanted")
	if err != nil {
		return placement.Selector{}, err
	}
	if stated, found := entries["namespace"]; found {
		if namespace, err = toRequiredName(stated); err != nil {
			return placement.Selector{}, fmt.Errorf("namespace: %w", err)
		}
	}
	keep, keeps := entries["keep"]
	wanted, wants := entries["wanted"]
	delete(entries, "namespace")
	delete(entries, "keep")
	delete(entries, "wanted")
	if len(entries) != 1 {
		return placement.Selector{}, errors.New("a map needs exactly one of the keys selector, owner, claim and name")
	}
	var selector placement.Selector
	for key, entry := range entries {
		if selector, err = selectBy(key, entry, namespace); err != nil {
			return selector, fmt.Errorf("%s: %w", key, err)
		}
	}
	if keeps {
		selector, err = withCount("keep", keep, selector.Keeping)
	}
	if wants && err == nil {
		selector, err = withCount("wanted", wanted, selector.Wanting)
	}
	return selector, err
}

// withCount passes the value of a key, which must be an integer, to apply.
func withCount(key string, value ref.Val, apply func(int) (placement.Selector, error)) (placement.Selector, error) {
	switch count := unwrap(value).(type) {
	case nil:
		return placement.Selector{}, errNoValue
	case types.Int:
		return apply(int(min(max(count, math.MinInt32), math.MaxInt32)))
	case types.Uint:
		return apply(int(min(count, math.MaxInt32)))
	default:
		return placement.Selector{}, fmt.Errorf("%s is %s, not an integer", key, count.Type().TypeName())
	}
}

func selectBy(key string, value ref.Val, namespace string) (placement.Selector, error) {
	switch key {
	case "selector":
		labels, err := toLabelSelector(value)
		if err != nil {
			return placement.Selector{}, err
		}
		return placement.ByLabels(namespace, labels)
	case "owner":
		owner, err := toFields(value, "kind", "name")
		if err != nil {
			return placement.Selector{}, err
		}
		if len(owner) != 2 {
			return placement.Selector{}, errors.New("it needs the keys kind and name")
		}
		kind, err := toRequiredName(owner["kind"])
		if err != nil {
			return placement.Selector{}, err
		}
		name, err := toRequiredName(owner["name"])
		return placement.ByOwner(namespace, kind, name), err
	case "claim":
		name, err := toRequiredName(value)
		return placement.ByClaim(namespace, name), err
	default:
		name, err := toRequiredName(value)
		return placement.ByName(namespace, name), err
	}
}

func toLabelSelector(value ref.Val) (metav1.LabelSelector, error) {
	var selector metav1.LabelSelector
	entries, err := toFields(value, "matchLabels", "matchExpressions")
	if err != nil {
		return selector, err
	}
	reader := selectorReader{left: maxSelectorItems}
	if labels, found := entries["matchLabels"]; found {
		selector.MatchLabels = map[string]string{}
		for _, key := range reader.items(labels, types.MapKind) {
			selector.MatchLabels[reader.text(key)] = reader.text(unwrap(labels).(traits.Mapper).Get(key))
		}
	}
	if expressions, found := entries["matchExpressions"]; found {
		for _, expression := range reader.items(expressions, types.ListKind) {
			selector.MatchExpressions = append(selector.MatchExpressions, reader.requirement(expression))
		}
	}
	return selector, reader.err
}

// selectorReader reads the parts of a label selector, and keeps the first error.
type selectorReader struct {
	left int
	err  error
}

func (r *selectorReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// items returns a list's entries or a map's keys.
func (r *selectorReader) items(value ref.Val, kind types.Kind) []ref.Val {
	value = unwrap(value)
	_, isList := value.(traits.Lister)
	_, isMap := value.(traits.Mapper)
	if value == nil {
		r.fail(errNoValue)
		return nil
	}
	if kind == types.ListKind && !isList || kind == types.MapKind && !isMap {
		r.fail(wrongType(value, kind))
		return nil
	}
	var items []ref.Val
	for entries := value.(traits.Iterable).Iterator(); entries.HasNext() == types.True; r.left-- {
		if r.left == 0 {
			r.fail(fmt.Errorf("it has more than %d labels, expressions and values", maxSelectorItems))
			return nil
		}
		items = append(items, entries.Next())
	}
	return items
}

func (r *selectorReader) text(value ref.Val) string {
	if value = unwrap(value); value == nil {
		r.fail(errNoValue)
		return ""
	}
	text, err := toString(value)
	// The longest label key is a DNS name, a slash and 63 characters.
	if len(text) > maxNameBytes+64 {
		text, err = "", fmt.Errorf("%d bytes are too many for a label", len(text))
	}
	r.fail(err)
	return text
}

func (r *selectorReader) requirement(value ref.Val) (requirement metav1.LabelSelectorRequirement) {
	entries, err := toFields(value, "key", "operator", "values")
	if err == nil && (entries["key"] == nil || entries["operator"] == nil) {
		err = errors.New("each of matchExpressions needs a key and an operator")
	}
	if r.fail(err); err != nil {
		return requirement
	}
	requirement.Key, requirement.Operator = r.text(entries["key"]), metav1.LabelSelectorOperator(r.text(entries["operator"]))
	if values, found := entries["values"]; found {
		for _, item := range r.items(values, types.ListKind) {
			requirement.Values = append(requirement.Values, r.text(item))
		}
	}
	return requirement
}

// toFields reads a map that may have only some keys. Ignoring a misspelt key would select the wrong pods.
func toFields(value ref.Val, allowed ...string) (map[string]ref.Val, error) {
	if value = unwrap(value); value == nil {
		return nil, errNoValue
	}
	entries, ok := value.(traits.Mapper)
	if !ok {
		return nil, wrongType(value, types.MapKind)
	}
	found := map[string]ref.Val{}
	for keys := entries.Iterator(); keys.HasNext() == types.True; {
		key := keys.Next()
		name, _ := key.(types.String)
		if !slices.Contains(allowed, string(name)) {
			return nil, fmt.Errorf("the key %.64q is not one of %s", string(name), strings.Join(allowed, ", "))
		}
		found[string(name)] = entries.Get(key)
	}
	return found, nil
}

func toRequiredName(value ref.Val) (string, error) {
	name, err := toOptionalName(value)
	if err == nil && name == "" {
		return "", errNoValue
	}
	return name, err
}
