// Package diff compares two revisions of some rules for a reviewer: what was
// edited, what the operator may now read, and which objects are judged differently.
package diff

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/compiler/internal/load/pin"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// Result is how a new revision differs from an old one.
type Result struct {
	// Pins are the pinned packs whose entries in the lock file differ.
	Pins         []pin.Change        `json:"pins,omitempty"`
	Rules        []RuleChange        `json:"rules"`
	Guards       []GuardChange       `json:"guards"`
	Access       []AccessChange      `json:"access"`
	Environments []EnvironmentChange `json:"environments"`
	Verdicts     []VerdictChange     `json:"verdicts"`
	// Placements are the operations that open in both revisions, and differ in their nodes or in drains.
	Placements []VerdictChange `json:"placements,omitempty"`
	// Subjects counts the objects that both revisions judged.
	Subjects int `json:"subjects"`
	// Findings of severity Error mean that more verdicts may change than are listed.
	Findings diag.List `json:"findings"`

	before, after *Revision
	// affected are the resources of the rulesets that differ. No verdict on another can change.
	affected []schema.GroupResource
}

// Change says what became of something.
type Change string

// The changes.
const (
	Added   Change = "added"
	Removed Change = "removed"
	Changed Change = "changed"
)

// Compare returns the differences in rules, guards, access and environments. The Judge methods add those in verdicts.
func Compare(before, after *Revision) *Result {
	r := &Result{
		Rules: []RuleChange{}, Verdicts: []VerdictChange{}, Findings: diag.List{},
		Guards: compareGuards(before.guards, after.guards), Access: compareAccess(before, after), Environments: compareEnvironments(before, after),
		before: before, after: after,
	}
	if !before.bare && !after.bare {
		r.Pins = pin.Changes(before.lock, after.lock)
	}
	for _, name := range keysOfBoth(before.ruleSets, after.ruleSets) {
		old, current := before.ruleSets[name], after.ruleSets[name]
		if old != nil && current != nil && equality.Semantic.DeepEqual(old.Spec, current.Spec) {
			continue
		}
		r.Rules = append(r.Rules, compareRuleSets(name, old, current)...)
		for _, set := range []*ruleSet{old, current} {
			if set != nil && !slices.Contains(r.affected, set.target().GroupResource()) {
				r.affected = append(r.affected, set.target().GroupResource())
			}
		}
	}
	return r
}

// Differs reports whether there is anything to review.
func (r *Result) Differs() bool {
	return len(r.Pins)+len(r.Rules)+len(r.Guards)+len(r.Access)+len(r.Environments)+len(r.Verdicts)+len(r.Placements) > 0
}

func keysOfBoth[V any](a, b map[string]V) []string {
	return sets.List(sets.KeySet(a).Union(sets.KeySet(b)))
}
