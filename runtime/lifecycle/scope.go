package lifecycle

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inflightops/inflightops/runtime/program"
)

// Scope says which subjects a ruleset covers, and whether its watch is working. If a ruleset's scopes overlap, the first applies.
type Scope struct {
	RuleSet string
	// Subjects has no Kind until discovery has found it; until then, every kind of the group is in scope.
	Subjects schema.GroupKind
	// Namespace is empty for all.
	Namespace  string
	Operations []string
	// Blind is true while the ruleset's watch is broken or not yet synced.
	Blind bool
}

func (s Scope) holds(current *subject) bool {
	return slices.ContainsFunc(current.names, func(name subjectName) bool {
		kind := name.kind.Value()
		return s.Subjects.Group == kind.Group &&
			(s.Subjects.Kind == "" || s.Subjects.Kind == kind.Kind) &&
			(s.Namespace == "" || name.namespace == "" || s.Namespace == name.namespace)
	})
}

// SetScopes says which rulesets exist. A ruleset's results outside its scopes are dropped, and an operation that a Blind
// scope may cover is unknown. It is for callers whose rulesets change or whose watches break; without it, every ruleset's
// last results stay valid.
func (t *Tracker) SetScopes(scopes []Scope) []Record {
	t.scopes = map[string][]Scope{}
	clear(t.plain)
	for _, scope := range scopes {
		t.scopes[scope.RuleSet] = append(t.scopes[scope.RuleSet], scope)
	}
	var changed []Record
	for _, current := range t.subjects {
		current.claims = slices.DeleteFunc(current.claims, func(c *claim) bool {
			scope, found := t.scopeOf(c.ruleSet, current)
			// A ruleset whose watch has recovered has read every subject. If a placeholder claim is still there, the subject is idle or gone.
			return !found || !scope.Blind && (c.standIn || !slices.Contains(scope.Operations, c.Operation))
		})
		changed = append(changed, t.settle(current)...)
	}
	return sortedByID(changed)
}

// Subjects returns the UIDs of the tracked subjects of a kind, in one namespace or all.
// Those that a later list lacks have been deleted.
func (t *Tracker) Subjects(kind schema.GroupKind, namespace string) []types.UID {
	scope := Scope{Subjects: kind, Namespace: namespace}
	var uids []types.UID
	for uid, current := range t.subjects {
		if scope.holds(current) {
			uids = append(uids, uid)
		}
	}
	return uids
}

func (t *Tracker) scopeOf(ruleSet string, current *subject) (Scope, bool) {
	for _, scope := range t.scopes[ruleSet] {
		if scope.holds(current) {
			return scope, true
		}
	}
	return Scope{}, false
}

// blindTo reports whether a ruleset with no working watch detected the operation, or could detect it.
func (t *Tracker) blindTo(current *subject, open *occurrence) bool {
	for ruleSet := range t.scopes {
		if scope, found := t.scopeOf(ruleSet, current); found && scope.Blind &&
			(slices.Contains(scope.Operations, open.Operation) || slices.Contains(open.DetectedBy, ruleSet)) {
			return true
		}
	}
	return false
}

// doubtAdopted uses an adopted operation's stored details as placeholders for the rulesets that detected it and have not
// synced, so that the operation is not rewritten as each of them syncs.
func (t *Tracker) doubtAdopted(current *subject, adopted *occurrence) {
	stored := adopted.Details
	for _, ruleSet := range adopted.DetectedBy {
		if scope, found := t.scopeOf(ruleSet, current); found && scope.Blind && current.claimOf(ruleSet, adopted.Operation) == nil {
			current.addClaims(&claim{ruleSet: ruleSet, standIn: true, Finding: program.Finding{Operation: adopted.Operation, Verdict: program.Unknown, Details: &stored}})
		}
	}
}
