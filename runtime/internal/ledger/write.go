package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

const (
	// detailInterval is the least time between writes that change only message or progress.
	detailInterval = 10 * time.Second
	// PlacementInterval is the least time between writes that change only nodes or cause, which change with every pod of a rollout. Flush waits for these.
	PlacementInterval = time.Second
)

// errThrottled means that a change of placement is left for a pass that is scheduled.
var errThrottled = errors.New("throttled")

// write stores what differs. Whatever opens or changes is written before whatever completes,
// so that a subject passing from one operation to another never looks idle in between.
func (s *subjectState) write(ctx context.Context) error {
	if err := s.resolveDisputes(ctx); err != nil {
		return err
	}
	// An operation that follows another must have its nodes stored before the other is completed.
	hasEnded := func(e *entry) bool { return !e.Active() }
	placeFrom := s.placed.Add(PlacementInterval)
	mayPlace := !time.Now().Before(placeFrom) || slices.ContainsFunc(s.entries, hasEnded)
	var throttled error
	for {
		for _, current := range s.entries {
			if s.awaitsPredecessor(current) {
				continue
			}
			if err := s.keepOpen(ctx, current, mayPlace); errors.Is(err, errThrottled) {
				throttled = err
				s.ledger.queue.AddAfter(s.uid, time.Until(placeFrom))
			} else if err != nil {
				return err
			}
		}
		at := slices.IndexFunc(s.entries, hasEnded)
		if at < 0 {
			s.releaseCompleted()
			return throttled
		}
		if err := s.complete(ctx, s.entries[at]); err != nil {
			return err
		}
		s.remove(s.entries[at])
	}
}

func (s *subjectState) hasDispute() bool {
	return slices.ContainsFunc(s.stored, func(known *stored) bool { return known.disputed })
}

// resolveDisputes rereads from the API server each operation for which a list showed an older state than ours.
func (s *subjectState) resolveDisputes(ctx context.Context) error {
	if !s.hasDispute() {
		return nil
	}
	for _, known := range slices.Clone(s.stored) {
		if known.disputed {
			if err := s.reload(ctx, known.name); err != nil {
				return err
			}
			known.disputed = false
		}
	}
	if s.adoptStrays() {
		s.ledger.receive(s.uid)
	}
	return nil
}

// awaitsPredecessor reports whether creating the entry now would leave two Active objects for one operation.
func (s *subjectState) awaitsPredecessor(current *entry) bool {
	first := slices.IndexFunc(s.entries, func(e *entry) bool { return e.Operation == current.Operation })
	return current.name == "" && s.entries[first] != current
}

// keepOpen stores an entry as Active. One that ended before it was ever written is still opened, so that watchers see it.
func (s *subjectState) keepOpen(ctx context.Context, current *entry, mayPlace bool) error {
	if !current.Active() && current.announced {
		return nil
	}
	if !current.admitted {
		if current.admitted = s.ledger.quota.take(!current.Active()); !current.admitted {
			return nil
		}
	}
	opened := *current.Record
	opened.Outcome, opened.Completed, opened.SupersededBy = "", time.Time{}, ""

	if s.live(current) == nil {
		if err := s.create(ctx, current, storable(&opened)); err != nil {
			return err
		}
	}
	if !current.announced {
		current.announced = true
		for _, observer := range s.ledger.observers {
			if observer.Opened(opened, current.name); opened.Stalled {
				observer.Stalled(opened, current.name)
			}
		}
	}
	if !current.Active() {
		return nil
	}
	return s.refresh(ctx, current, mayPlace)
}

// live returns the entry's stored operation, or nil if there is none now.
func (s *subjectState) live(current *entry) *stored {
	if known := s.storedNamed(current.name); known != nil && !known.gone {
		return known
	}
	return nil
}

// create stores an entry that is new, or whose operation was deleted by hand and gets its name back.
func (s *subjectState) create(ctx context.Context, current *entry, object *v1alpha1.InFlightOperation) error {
	sequence := 0
	for _, known := range s.stored {
		if !known.gone {
			sequence = max(sequence, current.Sequence(known.name))
		}
	}
	object.Name = cmp.Or(current.name, current.attempted)
	keepLabelsAndAnnotations(object, current.foreign)
	for ; ; object.Name = "" {
		if object.Name == "" {
			sequence++
			object.Name = current.Name(sequence)
		}
		current.attempted = object.Name
		result, err := s.ledger.client.create(ctx, object)
		if err == nil {
			current.written, s.placed = time.Now(), time.Now()
		} else if apierrors.IsAlreadyExists(err) {
			result, err = s.ledger.client.get(ctx, object.Name)
		}
		if err != nil {
			return err
		}
		if result.active && result.unclaimed.subject == s.uid && result.unclaimed.operation == current.Operation {
			s.remember(result)
			s.bind(current, result)
			return nil
		}
	}
}

// refresh brings an Active operation up to date, now or when the throttle allows.
func (s *subjectState) refresh(ctx context.Context, current *entry, mayPlace bool) error {
	if current.inStep {
		return nil
	}
	have := s.live(current)
	want := have.overlay(storable(current.Record))
	switch wanted := digestOf(want); {
	case current.unanswered == have.version:
		// The write must change something. That bumps the resource version, so that the earlier, unanswered update cannot be
		// applied later.
		want.Status.LastDetected = new(metav1.Unix(have.lastUnix+1, 0))
	case wanted == have.digest:
		current.inStep = true
		return nil
	case wanted.core != have.digest.core:
	case wanted.placement != have.digest.placement:
		if !mayPlace {
			return errThrottled
		}
	default:
		if wait := detailInterval - time.Since(current.written); wait > 0 {
			s.ledger.queue.AddAfter(s.uid, wait)
			return nil
		}
	}
	if err := s.update(ctx, current, want); err != nil {
		return err
	}
	if current.Stalled && !have.stalled {
		for _, observer := range s.ledger.observers {
			observer.Stalled(*current.Record, current.name)
		}
	}
	return nil
}

// complete marks an entry's stored operation Completed, unless it is gone or already Completed.
// The reply to an earlier attempt may have been lost.
func (s *subjectState) complete(ctx context.Context, current *entry) error {
	if s.storedNamed(current.name) == nil {
		// A list may have been too old to hold it.
		if err := s.reload(ctx, current.name); err != nil {
			return err
		}
	}
	if have := s.live(current); have != nil && (have.active || !have.hasOutcome) {
		err := s.update(ctx, current, have.overlay(storable(current.Record)))
		// If it stayed Active, it would block for as long as the write is refused. Leaving it out of the history is harmless.
		if isRefusal(err) && s.discard(ctx, current) {
			s.ledger.errors.report(err, "Deleted an operation whose end cannot be recorded")
		} else if err != nil {
			return err
		}
	}
	for _, observer := range s.ledger.observers {
		observer.Completed(*current.Record, current.name)
	}
	return nil
}

// discard deletes an entry's stored operation, and reports whether it is gone. A finalizer keeps it, even though the delete succeeds.
func (s *subjectState) discard(ctx context.Context, current *entry) bool {
	have := s.live(current)
	return s.ledger.client.delete(ctx, have.name, have.uid) == nil && s.reload(ctx, have.name) == nil && s.live(current) == nil
}

// update writes an operation. If our copy was stale, it gets a fresh one for the retry.
func (s *subjectState) update(ctx context.Context, current *entry, want *v1alpha1.InFlightOperation) error {
	result, err := s.ledger.client.update(ctx, want)
	if err == nil {
		s.remember(result)
		current.written, s.placed = time.Now(), time.Now()
		return nil
	}
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return errors.Join(err, s.reload(ctx, want.Name))
	}
	if !isRefusal(err) {
		current.unanswered = want.ResourceVersion
	}
	return err
}

func (s *subjectState) reload(ctx context.Context, name string) error {
	latest, err := s.ledger.client.get(ctx, name)
	switch {
	case err == nil:
		s.remember(latest)
	case !apierrors.IsNotFound(err):
		return err
	case s.storedNamed(name) != nil:
		s.storedNamed(name).gone = true
	}
	return nil
}
