package ledger

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// timerResolution bounds how often the tracker is scanned when many deadlines fall close together.
	timerResolution = 50 * time.Millisecond
	// A write that was refused is tried ever less often, so that one namespace's refusals leave the workers to the others.
	firstRefusalRetry = 250 * time.Millisecond
	lastRefusalRetry  = 15 * time.Second
)

// keepTime advances the tracker at its deadlines, and resyncs, until ctx ends.
func (l *Ledger) keepTime(ctx context.Context) {
	var resync <-chan time.Time
	if l.options.Resync > 0 {
		resync = time.Tick(l.options.Resync)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-resync:
			l.resync()
		case <-l.rescheduled:
		case <-l.nextDeadline():
		}
		l.track(l.tracker.Advance)
	}
}

func (l *Ledger) nextDeadline() <-chan time.Time {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if due := l.tracker.Due(); !due.IsZero() {
		return time.After(max(time.Until(due), timerResolution))
	}
	return nil
}

func (l *Ledger) resync() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for subject := range l.subjects {
		l.queue.Add(subject)
	}
}

// writeNext brings one subject's stored operations up to date. It returns false once the queue is shut down.
func (l *Ledger) writeNext(ctx context.Context) bool {
	uid, shutDown := l.queue.Get()
	if shutDown || ctx.Err() != nil {
		return false
	}
	defer l.queue.Done(uid)

	began := time.Now()
	state, mark := l.receive(uid)
	if state == nil {
		return true
	}
	defer state.endPass()
	err := state.write(ctx)
	if err != nil && !errors.Is(err, errThrottled) && ctx.Err() == nil {
		l.errors.report(err, "Cannot write an InFlightOperation; will retry")
		l.retry(state, err, mark, began)
		return true
	}
	l.queue.Forget(uid)
	for _, waiting := range l.quota.settle(state, state.overQuota()) {
		l.queue.Add(waiting)
	}
	if err == nil {
		l.markStored(state, mark, began)
	}
	return true
}

// retry notes a failed write, and schedules the next try.
func (l *Ledger) retry(state *subjectState, err error, mark uint64, began time.Time) {
	l.mutex.Lock()
	full := l.ended >= maxEnded
	l.mutex.Unlock()
	// Leaving a finished operation out of the history is harmless, whereas retrying it could keep the ruleset Degraded for ever.
	if isRefusal(err) || full {
		for _, each := range slices.Clone(state.entries) {
			if each.neverStored() {
				state.remove(each)
			}
		}
	}
	if len(state.entries) == 0 && !state.hasDispute() {
		l.queue.Add(state.uid)
		return
	}

	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.unwritten[state] == nil {
		l.unwritten[state] = &unwritten{change: mark, since: began}
	}
	pending := l.unwritten[state]
	pending.failure = err
	pending.historyOnly = state.inbox.empty() && !state.hasDispute() && !slices.ContainsFunc(state.entries, func(e *entry) bool { return !e.neverStored() })
	if isRefusal(err) {
		l.queue.AddAfter(state.uid, min(max(time.Since(pending.since), firstRefusalRetry), lastRefusalRetry))
	} else {
		l.queue.AddRateLimited(state.uid)
	}
}

// receive begins a pass: it empties a subject's inbox into its state, and returns the number of the last change taken.
func (l *Ledger) receive(uid types.UID) (*subjectState, uint64) {
	for {
		l.mutex.Lock()
		state, mark := l.subjects[uid], l.changes
		active := slices.Collect(l.tracker.ActiveOn(uid))
		var received inbox
		if state != nil {
			received, state.inbox, state.takenUp = state.inbox, inbox{}, true
			for _, record := range received.records {
				state.takenUpTo = max(state.takenUpTo, record.id)
			}
		}
		l.mutex.Unlock()
		// Adopting posts further changes, which belong to the same pass.
		if state == nil || !state.absorb(received, active) {
			return state, mark
		}
	}
}

// markStored notes that the changes up to mark, which were taken up at the given time, are stored.
func (l *Ledger) markStored(state *subjectState, mark uint64, began time.Time) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if !state.inbox.empty() {
		l.unwritten[state] = &unwritten{change: mark + 1, since: began}
		return
	}
	delete(l.unwritten, state)
	if len(state.entries) == 0 && len(state.stored) == 0 {
		delete(l.subjects, state.uid)
	}
}
