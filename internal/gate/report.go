package gate

import (
	"slices"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// Verdict is the gate's answer.
type Verdict string

// The verdicts.
const (
	Clear      Verdict = "Clear"
	Busy       Verdict = "Busy"
	CannotTell Verdict = "CannotTell"
)

// Report is a verdict with its reasons. Its JSON form is the output of check and wait.
type Report struct {
	Verdict Verdict `json:"verdict"`
	// Question is set by a caller that prints the report.
	Question *Asked `json:"question,omitempty"`
	// Blockers come oldest first. If there are doubts, the list may be incomplete.
	Blockers   []*v1alpha1.InFlightOperation `json:"blockers"`
	Doubts     []Doubt                       `json:"doubts"`
	NotCounted NotCounted                    `json:"notCounted"`
	RuleSets   RuleSetCount                  `json:"ruleSets"`
	// IgnoredStalled are the operations that would block but for IgnoreStalled, oldest first.
	IgnoredStalled []*v1alpha1.InFlightOperation `json:"ignoredStalled,omitempty"`
	// Proof is absent if there was none.
	Proof Proof `json:"proof,omitzero"`
	// Heartbeat is the Lease that was seen to be renewed, as NAMESPACE/NAME.
	Heartbeat string `json:"heartbeat,omitempty"`
	// Policies is set by a caller that took part of the question from MaintenancePolicies.
	Policies *FromPolicies `json:"policies,omitempty"`
	// Quiet is set by WithQuiet.
	Quiet *Quiet `json:"quiet,omitempty"`
}

// NotCounted counts the Active operations that do not block, each under the first field that applies.
type NotCounted struct {
	Filtered     int                    `json:"filtered"`
	OtherNodes   int                    `json:"otherNodes"`
	Unplaced     int                    `json:"unplaced"`
	OtherClasses map[v1alpha1.Class]int `json:"otherClasses"`
	// Interruptible have a subject that is annotated as such.
	Interruptible int `json:"interruptible,omitempty"`
	// Drains counts operations that take nodes down themselves. Only a question with ForEviction ignores them.
	Drains  int `json:"drains,omitempty"`
	Ignored int `json:"ignored"`
	Stalled int `json:"stalled,omitempty"`
}

// RuleSetCount counts the rulesets that could affect the answer, and those among them whose optional target is absent.
type RuleSetCount struct {
	Consulted    int `json:"consulted"`
	TargetAbsent int `json:"targetAbsent"`
}

// Quiet says for how long nothing has blocked, and for how long nothing must.
type Quiet struct {
	Seconds         float64 `json:"seconds"`
	RequiredSeconds float64 `json:"requiredSeconds"`
}

func newReport() Report {
	return Report{
		Blockers:   []*v1alpha1.InFlightOperation{},
		Doubts:     []Doubt{},
		NotCounted: NotCounted{OtherClasses: map[v1alpha1.Class]int{}},
	}
}

// Unanswered returns the report of a caller that could not gather evidence at all.
func Unanswered(why Doubt) Report {
	return newReport().withDoubts(why)
}

// WithQuiet adds to the report the quiet period that the caller required, and how long it lasted.
// If it was too short, Clear becomes Busy with no blockers.
func (r Report) WithQuiet(lasted, required time.Duration) Report {
	r.Quiet = &Quiet{RequiredSeconds: required.Seconds()}
	if r.Verdict != Clear {
		return r
	}
	r.Quiet.Seconds = lasted.Truncate(time.Millisecond).Seconds()
	if lasted < required {
		r.Verdict = Busy
	}
	return r
}

// withDoubts returns the report with doubts. Any doubt outranks any blocker.
func (r Report) withDoubts(doubts ...Doubt) Report {
	if len(doubts) > 0 {
		r.Verdict, r.Doubts = CannotTell, slices.Compact(slices.Clone(doubts))
	}
	return r
}

func (r *Report) count(op *v1alpha1.InFlightOperation, excuse excuse) {
	switch excuse {
	case notExcused:
		r.Blockers = append(r.Blockers, op)
	case otherClass:
		r.NotCounted.OtherClasses[op.EffectiveClass()]++
	case interruptible:
		r.NotCounted.Interruptible++
	case drains:
		r.NotCounted.Drains++
	case ignored:
		r.NotCounted.Ignored++
	case stalled:
		r.NotCounted.Stalled++
		r.IgnoredStalled = append(r.IgnoredStalled, op)
	}
}
