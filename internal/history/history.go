// Package history works out, from Completed operations, how long each type takes and how often it fails. It reads nothing.
package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
)

// LeastSamples is how many operations an estimate needs.
const LeastSamples = 5

// Type is one operation on one kind of subject.
type Type struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Operation string `json:"operation"`
}

// TypeOf returns the type of an operation. The subject's API version has no part in it.
func TypeOf(op *v1alpha1.InFlightOperation) Type {
	kind := kinds.Of(op.Spec.Subject.APIVersion, op.Spec.Subject.Kind)
	return Type{Group: kind.Group, Kind: kind.Kind, Operation: op.Spec.Operation}
}

// Compare orders types by kind, and then by operation.
func (t Type) Compare(other Type) int {
	return cmp.Or(strings.Compare(t.Kind, other.Kind), strings.Compare(t.Group, other.Group), strings.Compare(t.Operation, other.Operation))
}

// Seconds is a duration as JSON shows it.
type Seconds float64

// Duration converts it.
func (s Seconds) Duration() time.Duration {
	return time.Duration(float64(s) * float64(time.Second))
}

// Durations describes how long some operations took.
type Durations struct {
	Count  int     `json:"count"`
	Median Seconds `json:"medianSeconds"`
	// P95 is the shortest time within which at least 95% of them ended.
	P95     Seconds `json:"p95Seconds"`
	Longest Seconds `json:"longestSeconds"`
}

// durationsOf needs at least one operation, and each must have ended.
func durationsOf(operations []*v1alpha1.InFlightOperation) Durations {
	took := make([]Seconds, len(operations))
	for i, op := range operations {
		// The start may come from the subject, whose clock may be ahead.
		took[i] = Seconds(max(op.Status.Completed.Sub(op.StartTime()), 0).Seconds())
	}
	slices.Sort(took)
	n := len(took)
	return Durations{Count: n, Median: (took[(n-1)/2] + took[n/2]) / 2, P95: took[(n*95+99)/100-1], Longest: took[n-1]}
}

func ended(op *v1alpha1.InFlightOperation) bool {
	return !op.Active() && op.Status.Completed != nil
}

// Stat sums up the Completed operations of one type.
type Stat struct {
	Type
	Durations
	Failed int `json:"failed"`
	// FailureRate is Failed over Count.
	FailureRate float64 `json:"failureRate"`
}

// Stats returns one Stat for each type that has a Completed operation, in order. It is never nil.
func Stats(operations []*v1alpha1.InFlightOperation) []Stat {
	byType := map[Type][]*v1alpha1.InFlightOperation{}
	for _, op := range operations {
		if ended(op) {
			byType[TypeOf(op)] = append(byType[TypeOf(op)], op)
		}
	}
	stats := []Stat{}
	for t, ofType := range byType {
		stat := Stat{Type: t, Durations: durationsOf(ofType)}
		for _, op := range ofType {
			if op.Status.Outcome == v1alpha1.OutcomeFailed {
				stat.Failed++
			}
		}
		stat.FailureRate = float64(stat.Failed) / float64(stat.Count)
		stats = append(stats, stat)
	}
	slices.SortFunc(stats, func(a, b Stat) int { return a.Compare(b.Type) })
	return stats
}

// Estimate says how long an operation of some type usually takes. No verdict depends on one.
type Estimate struct {
	Type
	Durations
}

// EstimateFor reports false if too few of the operations are of that type, and ran their course.
// One that failed, or whose rule was removed, says nothing of how long the work takes.
func EstimateFor(t Type, operations []*v1alpha1.InFlightOperation) (Estimate, bool) {
	samples := slices.DeleteFunc(slices.Clone(operations), func(op *v1alpha1.InFlightOperation) bool {
		return !ended(op) || TypeOf(op) != t || op.Status.Outcome == v1alpha1.OutcomeFailed || op.Status.Outcome == v1alpha1.OutcomeUntracked
	})
	if len(samples) < LeastSamples {
		return Estimate{}, false
	}
	return Estimate{Type: t, Durations: durationsOf(samples)}, true
}

// Estimates holds at most one estimate for each type.
type Estimates []Estimate

// For returns the estimate for an operation's type.
func (e Estimates) For(op *v1alpha1.InFlightOperation) (Estimate, bool) {
	t := TypeOf(op)
	if i := slices.IndexFunc(e, func(estimate Estimate) bool { return estimate.Type == t }); i >= 0 {
		return e[i], true
	}
	return Estimate{}, false
}
