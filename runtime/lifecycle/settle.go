package lifecycle

import (
	"slices"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/program"
)

// settle brings a subject's operations in line with its claims and the time.
func (t *Tracker) settle(current *subject) []Record {
	var changed []Record
	for _, open := range slices.Clone(current.open) {
		before := open.Record
		if t.step(current, open); !open.sameAs(before) {
			changed = append(changed, open.Record)
		}
	}
	for _, c := range current.claims {
		if current.find(c.Operation) == nil && t.claimStands(c) {
			changed = append(changed, t.begin(current, c.Operation))
		}
	}

	current.due = time.Time{}
	for _, open := range current.open {
		current.due = earliest(current.due, earliest(t.graceEnd(open), open.stallTime()))
	}
	t.due = earliest(t.due, current.due)
	if !t.countPods(current) && len(current.open) == 0 && !slices.ContainsFunc(current.claims, func(c *claim) bool { return c.Verdict == program.Unknown }) {
		t.forget(current)
	}
	return changed
}

func (t *Tracker) begin(current *subject, operation string) Record {
	t.lastID++
	now := t.clock.Now()
	open := &occurrence{Record: Record{ID: t.lastID, Subject: current.Subject, Operation: operation, LastDetected: now}}
	t.describe(current, open)
	// A subject's clock may be ahead of ours, and some controllers write 1970 to mean "never".
	if open.Started.Unix() <= 0 || open.Started.After(now) {
		open.Started = now
	}
	t.checkStall(open)
	current.open = append(current.open, open)
	return open.Record
}

// step applies the lifecycle table to one open operation. The cases are in the order of precedence of the outcomes.
func (t *Tracker) step(current *subject, open *occurrence) {
	// The annotation counts even while no rule matches, so that removing it takes effect at once.
	open.Subject.Interruptible = current.Interruptible
	known := current.weigh(open.Operation)
	switch {
	case known.verdict == program.Match && t.podsAreBack(current, open):
		t.complete(current, open, v1alpha1.OutcomeSucceeded, "")
	case known.verdict == program.Match:
		open.stopped = time.Time{}
		t.describe(current, open)
	case known.verdict == program.Unknown || t.blindTo(current, open):
		open.stopped = time.Time{}
	case known.outcome != "":
		t.complete(current, open, known.outcome, known.supersededBy)
	case known.supersededBy != "" && open.stopped.IsZero():
		t.complete(current, open, v1alpha1.OutcomeSuperseded, known.supersededBy)
	case !known.covered:
		t.complete(current, open, v1alpha1.OutcomeUntracked, "")
	default:
		if open.stopped.IsZero() {
			open.stopped = t.clock.Now()
		}
		if t.graceIsOver(open) {
			t.complete(current, open, v1alpha1.OutcomeEnded, "")
		} else {
			t.placeInGrace(current, open)
		}
	}
	if open.Active() {
		t.checkStall(open)
	}
}

// expire ends the operations whose grace period is over.
func (t *Tracker) expire(current *subject) []Record {
	var ended []Record
	for _, open := range slices.Clone(current.open) {
		if t.graceIsOver(open) {
			ended = append(ended, t.complete(current, open, v1alpha1.OutcomeEnded, ""))
		}
	}
	return ended
}

// complete dates the ending from when the operation stopped matching, if it has.
func (t *Tracker) complete(current *subject, open *occurrence, outcome v1alpha1.Outcome, supersededBy string) Record {
	open.Outcome = outcome
	if outcome == v1alpha1.OutcomeSuperseded {
		open.SupersededBy = supersededBy
	}
	// The last progress seen while it matched would suggest that work was left undone.
	if outcome == v1alpha1.OutcomeSucceeded && open.Progress != nil {
		open.Progress = new(int32(100))
	}
	open.Completed = earliest(open.stopped, t.clock.Now())
	open.Stalled = false
	t.stopPlacing(open)
	current.open = slices.DeleteFunc(current.open, func(other *occurrence) bool { return other == open })
	return open.Record
}

func (t *Tracker) graceEnd(open *occurrence) time.Time {
	if open.stopped.IsZero() {
		return time.Time{}
	}
	return open.stopped.Add(t.debounce)
}

func (t *Tracker) graceIsOver(open *occurrence) bool {
	return !open.stopped.IsZero() && !t.clock.Now().Before(t.graceEnd(open))
}

// stallTime is when the operation will become stalled, or zero.
func (o *occurrence) stallTime() time.Time {
	if o.Stalled || o.StallAfter == 0 {
		return time.Time{}
	}
	return o.Started.Add(o.StallAfter + time.Nanosecond)
}

func (t *Tracker) checkStall(open *occurrence) {
	open.Stalled = open.StallAfter > 0 && t.clock.Since(open.Started) > open.StallAfter
}
