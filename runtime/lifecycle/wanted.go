package lifecycle

import (
	"iter"
	"slices"

	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/program"
)

// A rule whose podsExpression has the key `wanted` matches only while pods are missing. Its subject may not change
// when they go or come back, so the tracker keeps the claim, and settles the subject again when its pods change.

// claimStands reports whether the claim would open the operation, given the pods.
func (t *Tracker) claimStands(c *claim) bool {
	return c.asserts() && !t.pods.RulesOut(c.Details.Placement)
}

// podsAreBack reports whether the pods rule out every match of an open operation, and no ruleset is in doubt about it.
func (t *Tracker) podsAreBack(current *subject, open *occurrence) bool {
	return !slices.ContainsFunc(current.claims, func(c *claim) bool {
		return c.Operation == open.Operation && (c.Verdict == program.Unknown || t.claimStands(c))
	}) && !t.blindTo(current, open)
}

// countPods follows the pods that the subject's claims depend on, and reports whether there are such claims.
func (t *Tracker) countPods(current *subject) bool {
	var selectors []placement.Selector
	for _, c := range current.claims {
		if c.asserts() && c.Details.Placement.OnlyWhileShort() {
			selectors = append(selectors, c.Details.Placement.Selectors...)
		}
	}
	t.counting.Set(current, selectors)
	return len(selectors) > 0
}

func (t *Tracker) settleAll(subjects iter.Seq[*subject]) []Record {
	var changed []Record
	// Settling changes what the sequence reads.
	for _, current := range slices.Collect(subjects) {
		changed = append(changed, t.settle(current)...)
	}
	return changed
}
