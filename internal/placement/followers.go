package placement

import (
	"iter"
	"maps"
	"slices"
)

// Followers finds the operations that select a pod without looking at all the others. T identifies an operation.
// The zero value is empty. It is not safe for concurrent use.
type Followers[T comparable] struct {
	following map[T]following
	byKey     map[key][]T
}

type following struct {
	selectors []Selector
	keys      []key
}

// key is the index key of an operation. Every pod that the operation selects is in that namespace and has that term.
type key struct {
	namespace string
	term      term
}

// anyPod files the selectors that have no indexed requirement.
const anyPod term = 0

// Set replaces the selectors that an operation follows. With none, it is forgotten.
func (f *Followers[T]) Set(operation T, selectors []Selector) {
	before := f.following[operation]
	if slices.EqualFunc(before.selectors, selectors, Selector.equal) {
		return
	}
	for _, filed := range before.keys {
		removeEntry(f.byKey, filed, operation)
	}
	if len(selectors) == 0 {
		delete(f.following, operation)
		return
	}
	if f.following == nil {
		f.following, f.byKey = map[T]following{}, map[key][]T{}
	}
	after := following{selectors: selectors}
	for _, selector := range selectors {
		terms := selector.narrowest(func(wanted term) int { return len(f.byKey[key{selector.namespace, wanted}]) })
		if terms == nil {
			terms = []term{anyPod}
		}
		for _, wanted := range terms {
			filed := key{selector.namespace, wanted}
			f.byKey[filed] = append(f.byKey[filed], operation)
			after.keys = append(after.keys, filed)
		}
	}
	f.following[operation] = after
}

// All yields every operation that follows pods.
func (f *Followers[T]) All() iter.Seq[T] {
	return maps.Keys(f.following)
}

// Of yields, once each, the operations that select a pod before or after a change.
func (f *Followers[T]) Of(change Change) iter.Seq[T] {
	if len(f.following) == 0 {
		return f.All()
	}
	found := map[T]bool{}
	for _, pod := range []*Pod{change.Before, change.After} {
		if pod == nil {
			continue
		}
		for _, fact := range append([]term{anyPod}, pod.terms...) {
			for _, operation := range f.byKey[key{pod.Namespace, fact}] {
				if !found[operation] && slices.ContainsFunc(f.following[operation].selectors, func(s Selector) bool { return s.matches(pod) }) {
					found[operation] = true
				}
			}
		}
	}
	return maps.Keys(found)
}
