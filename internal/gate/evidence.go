package gate

import (
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
)

// Evidence is what a caller has read. The zero Evidence proves nothing, so it is never Clear.
type Evidence struct {
	// Proof says why the rest can be taken as current.
	Proof Proof
	// Operations may include Completed ones, which never block.
	Operations []*v1alpha1.InFlightOperation
	// RuleSets carry their health in their status, except in a DirectRead.
	RuleSets []*v1alpha1.OperationRuleSet
	// UnknownFields has, by ruleset name, the paths in its spec that this program does not know.
	// Such a ruleset may detect more than it seems to, so its health counts for every question.
	UnknownFields map[string][]string
	// Kinds is what discovery reported. Only a filter or a Ref that names a kind needs it; without it
	// fewer rulesets can be ruled out.
	Kinds kinds.Catalog
	// Nodes and Namespaces hold the names that exist. They must cover at least those that the question names (see
	// Filter.NamedNamespaces); asking about a missing one is a doubt. Nil means that they were not looked up, and all names
	// are assumed to exist.
	Nodes, Namespaces sets.Set[string]
	// Gaps are the reads that failed.
	Gaps []Gap
	// AllPhases says that Completed operations were read too. Only Warnings cares.
	AllPhases bool
}

// Proof says how a caller knows that its evidence includes everything that happened before the question.
type Proof struct {
	// Method is empty if there is no proof.
	Method ProofMethod `json:"method"`
	// Periodic says that the caller could not ask for a Round, and waited for one.
	Periodic bool `json:"periodic,omitempty"`
	// Time is when the proof ended, or a DirectRead of a cluster began. It is only for the record: no decision reads it.
	Time time.Time `json:"time,omitzero"`
	// Lease is the heartbeat that carried the proof, as NAMESPACE/NAME, if one did.
	Lease string `json:"-"`
}

// ProofMethod is a way to know that evidence is current.
type ProofMethod string

const (
	// Round means that a round of the operator's proof began after the question was asked, and has ended.
	Round ProofMethod = "Round"
	// Heartbeat means that an operator which does not run rounds renewed its Lease twice after the question was asked.
	// That shows it has recorded all that it has seen, but not that it has seen everything.
	Heartbeat ProofMethod = "Heartbeat"
	// DirectRead means that the caller read and evaluated the subjects itself. The rulesets' status is
	// not looked at: whatever could not be read or evaluated must be in Gaps.
	DirectRead ProofMethod = "DirectRead"
)

// Gap is a part of the cluster that the evidence does not show. It is a doubt for the questions that it could affect.
// Unless Doubt.RuleSet names one of the evidence's rulesets, that is every question.
type Gap struct {
	Doubt
	// Namespaces narrows the gap to the ruleset's subjects in those namespaces.
	Namespaces []string
	// PodsOnly narrows it to the nodes of those of the ruleset's operations that are placed by their pods.
	PodsOnly bool
}

// wideGaps returns the doubts of the gaps that affect every question.
func (e Evidence) wideGaps() []Doubt {
	var doubts []Doubt
	for _, gap := range e.Gaps {
		if !e.hasRuleSet(gap.RuleSet) {
			doubts = append(doubts, gap.Doubt)
		}
	}
	return doubts
}

func (e Evidence) hasRuleSet(name string) bool {
	for _, ruleSet := range e.RuleSets {
		if ruleSet.Name == name {
			return name != ""
		}
	}
	return false
}

func (e Evidence) targetAbsent(ruleSet *v1alpha1.OperationRuleSet) bool {
	if e.Proof.Method != DirectRead {
		return TargetAbsent(ruleSet)
	}
	_, served := e.Kinds.Serving(targetOf(ruleSet))
	return !served && len(e.Kinds.Names()) > 0
}
