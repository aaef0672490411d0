package gate

import (
	"fmt"
	"slices"
)

// Reason is a doubt's stable name.
type Reason string

// The reasons. docs/maintenance.md explains each.
const (
	NotProven         Reason = "NotProven"
	NoHeartbeat       Reason = "NoHeartbeat"
	NoRuleSets        Reason = "NoRuleSets"
	RuleSetUnobserved Reason = "RuleSetUnobserved"
	RuleSetNotReady   Reason = "RuleSetNotReady"
	RuleSetDegraded   Reason = "RuleSetDegraded"
	RuleSetsChanging  Reason = "RuleSetsChanging"
	PodsUnknown       Reason = "PodsUnknown"
	OperatorTooOld    Reason = "OperatorTooOld"
	OperatorMismatch  Reason = "OperatorMismatch"
	InvalidPolicy     Reason = "InvalidPolicy"
	UnknownName       Reason = "UnknownName"
	AmbiguousName     Reason = "AmbiguousName"
	NotCovered        Reason = "NotCovered"
	NotInstalled      Reason = "NotInstalled"
	AccessDenied      Reason = "AccessDenied"
	Unreachable       Reason = "Unreachable"
	Unreadable        Reason = "Unreadable"
	Interrupted       Reason = "Interrupted"
)

// Doubt is one thing that is not known, and what to do about it.
type Doubt struct {
	Reason  Reason `json:"reason"`
	RuleSet string `json:"ruleSet,omitempty"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

// Lasting reports whether waiting is unlikely to resolve the doubt.
func (d Doubt) Lasting() bool {
	switch d.Reason {
	case InvalidPolicy, UnknownName, AmbiguousName, NotCovered, NotInstalled, AccessDenied:
		return true
	default:
		return false
	}
}

// Warnings returns the doubts to show with a list of the operations that match filter. Unlike Decide, it needs no proof.
func Warnings(filter Filter, evidence Evidence) []Doubt {
	j := judge{Matcher: filter.Matcher(evidence.Kinds, evidence.RuleSets), evidence: evidence}
	return slices.Concat(evidence.wideGaps(), evidence.missingNodes(filter.Nodes), j.missingNamespaces(), j.ruleDoubts())
}

// ruleDoubts returns why the rulesets may not have recorded every operation that fits the filter.
func (j judge) ruleDoubts() []Doubt {
	if len(j.evidence.RuleSets) == 0 {
		return []Doubt{{Reason: NoRuleSets, Message: "there are no rulesets, so nothing is being watched",
			Remedy: "Apply the rule packs for what runs in this cluster; `ifoctl scan` shows what they would find."}}
	}
	doubts := unknownNames(j.filter, j.evidence)
	if len(doubts) == 0 {
		doubts = uncovered(j.filter, j.evidence)
	}
	if len(doubts) == 0 {
		doubts = j.selectorDoubts()
	}
	if j.filter.Stalled && j.question.IgnoreStalled {
		doubts = append(doubts, notCovered("Drop one of the two.", "only stalled operations are asked about, and stalled ones are ignored"))
	}
	for _, ruleSet := range j.consulted() {
		for _, gap := range j.gaps(ruleSet) {
			if !gap.PodsOnly { // Those are doubts only while an operation needs the pods.
				doubts = append(doubts, gap.Doubt)
			}
		}
	}
	return doubts
}

func unknown(remedy, format string, args ...any) Doubt {
	return Doubt{Reason: UnknownName, Message: fmt.Sprintf(format, args...), Remedy: remedy}
}
