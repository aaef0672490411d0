// Package lifecycle turns verdicts and the passing of time into operations that
// open, change and complete. It does no I/O, and reads only the clock it is given.
package lifecycle

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/program"
)

// Tracker holds the Active operations: at most one per subject UID and operation name.
// Each method that can change records returns those it changed. It is not safe for concurrent use.
type Tracker struct {
	clock    clock.PassiveClock
	debounce time.Duration

	// subjects holds only those on which some rule matches or is unknown, or an operation is open.
	subjects map[types.UID]*subject
	byName   map[subjectName]*subject
	plain    plainClaims
	// scopes is nil until SetScopes is first called.
	scopes map[string][]Scope

	// pods is nil until SetPods is first called.
	pods      *placement.Index
	followers placement.Followers[*occurrence]
	// counting has the subjects with an operation that is in flight only while pods are missing.
	counting placement.Followers[*subject]

	lastID uint64
	// due is no later than any subject's deadline, and zero if none has one.
	due time.Time
}

// NewTracker returns a tracker that keeps an operation Active for debounce after it stops matching.
func NewTracker(clock clock.PassiveClock, debounce time.Duration) *Tracker {
	return &Tracker{clock: clock, debounce: debounce, subjects: map[types.UID]*subject{}, byName: map[subjectName]*subject{}, plain: plainClaims{}}
}

// Observe takes some rulesets' results for a subject's present state. Earlier results from other rulesets are kept.
func (t *Tracker) Observe(observed Subject, results ...*program.Result) []Record {
	var changed []Record
	if earlier := t.byName[nameOf(observed)]; earlier != nil && earlier.UID != observed.UID && earlier.heardFrom(results) {
		changed = t.Delete(earlier.UID)
	}
	if t.subjects[observed.UID] == nil && !slices.ContainsFunc(results, mayMatch) {
		return changed
	}
	observed.OwnerReferences = boundedOwners(observed.OwnerReferences)
	current := t.track(observed)
	// A grace period that ran out unnoticed must not be continued by this event.
	changed = append(changed, t.expire(current)...)
	current.Subject = observed
	for _, result := range results {
		current.hear(result, false, t.plain)
	}
	for _, open := range current.open {
		if current.matches(open.Operation, results) {
			open.LastDetected, open.Subject.Generation = t.clock.Now(), observed.Generation
		}
	}
	return append(changed, t.settle(current)...)
}

func mayMatch(result *program.Result) bool {
	return slices.ContainsFunc(result.Findings, func(f program.Finding) bool { return f.Verdict != program.NoMatch })
}

// Delete completes every operation of a subject that is gone. Its last state, if known, may give verdicts.
func (t *Tracker) Delete(uid types.UID, lastState ...*program.Result) []Record {
	gone := t.subjects[uid]
	if gone == nil {
		return nil
	}
	changed := t.expire(gone)
	for _, result := range lastState {
		gone.hear(result, true, t.plain)
	}
	for _, open := range slices.Clone(gone.open) {
		outcome := cmp.Or(gone.weigh(open.Operation).outcome, v1alpha1.OutcomeSubjectDeleted)
		changed = append(changed, t.complete(gone, open, outcome, ""))
	}
	t.forget(gone)
	return changed
}

// Advance applies the grace periods and stall deadlines that have run out.
func (t *Tracker) Advance() []Record {
	now := t.clock.Now()
	if t.due.IsZero() || now.Before(t.due) {
		return nil
	}
	t.due = time.Time{}
	var changed []Record
	for _, current := range t.subjects {
		if current.due.IsZero() || now.Before(current.due) {
			t.due = earliest(t.due, current.due)
		} else {
			changed = append(changed, t.settle(current)...)
		}
	}
	return sortedByID(changed)
}

// Due returns a time before which Advance has nothing to do, or zero if it never has.
func (t *Tracker) Due() time.Time {
	return t.due
}

// Active returns the open operations, in the order in which they were opened.
func (t *Tracker) Active() []Record {
	var active []Record
	for _, current := range t.subjects {
		for _, open := range current.open {
			active = append(active, open.Record)
		}
	}
	return sortedByID(active)
}

// ActiveOn returns one subject's open operations, in the order in which they were opened.
func (t *Tracker) ActiveOn(uid types.UID) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		if current := t.subjects[uid]; current != nil {
			for _, open := range current.open {
				if !yield(open.Record) {
					return
				}
			}
		}
	}
}

// Adopt takes over an Active operation that was stored earlier. It is left unchanged until there is a result for it.
// If the operation is already open, the duplicate ends as Untracked. The first record returned is the adopted one.
func (t *Tracker) Adopt(stored *v1alpha1.InFlightOperation) []Record {
	t.lastID++
	adopted := &occurrence{Record: recordOf(stored), placedAsStored: true}
	adopted.ID, adopted.involved = t.lastID, placement.Union(adopted.Placement.Nodes, adopted.FormerNodes)
	current := t.track(adopted.Subject)
	if current.find(adopted.Operation) != nil {
		return []Record{t.complete(current, adopted, v1alpha1.OutcomeUntracked, "")}
	}
	changed := []Record{adopted.Record}
	current.open = append(current.open, adopted)
	if t.scopes != nil {
		t.doubtAdopted(current, adopted)
		changed = append(changed, t.settle(current)...)
	}
	return changed
}

func (t *Tracker) track(observed Subject) *subject {
	current := t.subjects[observed.UID]
	if current == nil {
		current = &subject{Subject: observed}
		t.subjects[observed.UID] = current
	}
	if name := nameOf(observed); !slices.Contains(current.names, name) {
		current.names = append(current.names, name)
		t.byName[name] = current
	}
	return current
}

func (t *Tracker) forget(gone *subject) {
	delete(t.subjects, gone.UID)
	t.counting.Set(gone, nil)
	for _, name := range gone.names {
		if t.byName[name] == gone {
			delete(t.byName, name)
		}
	}
}

func sortedByID(records []Record) []Record {
	slices.SortStableFunc(records, func(a, b Record) int { return cmp.Compare(a.ID, b.ID) })
	return records
}

// earliest treats the zero time as never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
