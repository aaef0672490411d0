package placement

import (
	"fmt"
	"math"
	"slices"
)

// Wanting returns a selector that names no node while at least count of its pods are Ready and are not being deleted.
func (s Selector) Wanting(count int) (Selector, error) {
	if count < 0 {
		return Selector{}, fmt.Errorf("wanted is %d, and cannot be negative", count)
	}
	if len(s.requirements) == 0 {
		return Selector{}, ErrNoReplicas
	}
	s.wants, s.wanted = true, int32(min(count, math.MaxInt32))
	return s, nil
}

// OnlyWhileShort reports whether the operation is in flight only while some selector has fewer pods than it wants.
func (s Spec) OnlyWhileShort() bool {
	return s.Complete && len(s.Nodes) == 0 && len(s.Selectors) > 0 && !slices.ContainsFunc(s.Selectors, func(s Selector) bool { return !s.wants })
}

// RulesOut reports whether the pods show that an operation is not in flight, although its rule matches. Unknown pods never do.
func (x *Index) RulesOut(spec Spec) bool {
	return spec.OnlyWhileShort() && !slices.ContainsFunc(spec.Selectors, func(s Selector) bool { return !x.hasWanted(s) })
}

func (x *Index) hasWanted(selector Selector) bool {
	if !selector.wants || !x.Known(selector.namespace) {
		return false
	}
	missing := selector.wanted
	for pod := range x.selected(selector) {
		if pod.replica {
			missing--
		}
	}
	return missing <= 0
}
