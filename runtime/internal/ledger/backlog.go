package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/wake"
	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/lifecycle"
)

const (
	// Overdue is how long a change may go unwritten before it is a Gap. It leaves time for a heartbeat within the 10 s that gates allow.
	Overdue = 5 * time.Second
	// maxEnded bounds the operations that have ended and are not stored yet. Past it, those that were never stored are dropped.
	maxEnded = 10_000
)

var (
	errWatchBehind = errors.New("the watch on InFlightOperations is not current")
	errBacklogFull = errors.New("too many writes are waiting")
)

// Gap says that some of a ruleset's operations in one namespace are not stored as they are.
type Gap struct {
	RuleSet string
	// Namespace is empty for cluster-scoped subjects.
	Namespace       string
	Reason, Message string
	// Queued is true if nothing has failed, and the writes are only waiting their turn.
	Queued bool
	// Since is when the oldest of the queued changes was made. It is zero unless Queued is true.
	Since time.Time
}

// unwritten describes a subject's changes that are not stored yet.
type unwritten struct {
	// change is the number of the oldest, and since is when it was made.
	change uint64
	since  time.Time
	// failure is why the last try to write them failed, if it did.
	failure error
	// historyOnly is true if the failure concerns only operations that began and ended without ever being stored.
	historyOnly bool
}

// isRefusal distinguishes a rejection that a retry will not change, such as an admission policy's, from a transient error.
func isRefusal(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsRequestEntityTooLargeError(err)
}

// givenUpOn reports whether Flush no longer waits for the changes.
func (u *unwritten) givenUpOn(now time.Time) bool {
	return isRefusal(u.failure) || now.Sub(u.since) >= Overdue
}

// Gaps returns what has been refused, or is Overdue.
func (l *Ledger) Gaps() []Gap {
	return l.gaps(0)
}

// Flush waits until all that is known by now is stored or is a Gap, apart from throttled messages and progress.
// If patience runs out first, the rest is among the gaps that it returns. It fails if the stored operations cannot be watched.
func (l *Ledger) Flush(ctx context.Context, patience time.Duration) ([]Gap, error) {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	now := time.Now()
	if !wake.Await(waiting, func() bool { return l.feed.CaughtUp(now) }) {
		if err := l.feed.Health().Err; err != nil {
			return nil, fmt.Errorf("watching InFlightOperations: %w", err)
		}
		return nil, errWatchBehind
	}
	l.mutex.Lock()
	mark := l.changes
	l.mutex.Unlock()
	wake.Await(waiting, func() bool { return l.settledUpTo(mark) })
	return l.gaps(mark), ctx.Err()
}

// Proof says how current the watch on the stored operations is. Until it is current, one that was deleted by hand may not have been put back.
func (l *Ledger) Proof() feed.Proof {
	return l.feed.Proof()
}

func (l *Ledger) settledUpTo(mark uint64) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	now := time.Now()
	for _, pending := range l.unwritten {
		if pending.change <= mark && !pending.givenUpOn(now) {
			return false
		}
	}
	return true
}

// gaps returns one Gap for each ruleset and namespace. Changes numbered up to mark count even if they are recent.
func (l *Ledger) gaps(mark uint64) []Gap {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	found := gapSet{}
	now := time.Now()
	for state, pending := range l.unwritten {
		givenUp := pending.givenUpOn(now)
		switch {
		case pending.historyOnly, !givenUp && pending.change > mark:
		case givenUp && pending.failure != nil:
			found.add(state, Gap{Reason: v1alpha1.ReasonNotRecorded, Message: fmt.Sprintf("An operation of %s %s cannot be recorded: %v",
				state.kind, state.identity, feed.Cause(pending.failure))})
		default:
			found.add(state, Gap{Reason: v1alpha1.ReasonNotRecorded, Message: "The operator is behind in writing InFlightOperations", Queued: true, Since: pending.since})
		}
	}
	overQuota := Gap{Reason: v1alpha1.ReasonTooManyOperations, Message: fmt.Sprintf("Some operations are not recorded: MAX_ACTIVE_IFOS (%d) is reached", l.options.MaxActive)}
	for _, state := range l.quota.refusedSubjects() {
		found.add(state, overQuota)
	}
	return slices.SortedFunc(maps.Values(found), compareGaps)
}

type gapSet map[[2]string]Gap

// add keeps the same one of several gaps each time, so that a status made from it does not churn.
func (s gapSet) add(state *subjectState, gap Gap) {
	gap.Namespace = state.identity.Namespace
	for _, gap.RuleSet = range state.ruleSets {
		key := [2]string{gap.RuleSet, gap.Namespace}
		if other, found := s[key]; !found || compareGaps(gap, other) < 0 {
			s[key] = gap
		}
	}
}

func compareGaps(a, b Gap) int {
	return cmp.Or(cmp.Compare(a.RuleSet, b.RuleSet), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Message, b.Message), a.Since.Compare(b.Since))
}

// postRecord hands a changed record to its subject's worker. It needs the mutex held.
func (l *Ledger) postRecord(record lifecycle.Record) {
	state := l.post(record.Subject.UID)
	state.kind, state.identity = record.Subject.Kind, klog.KRef(record.Subject.Namespace, record.Subject.Name)
	for _, name := range record.DetectedBy {
		if !slices.Contains(state.ruleSets, name) {
			state.ruleSets = append(state.ruleSets, name)
		}
	}
	if record.Active() {
		state.inbox.addRecord(record)
		return
	}
	if l.ended < maxEnded || record.ID <= state.takenUpTo {
		l.ended++
		state.inbox.addRecord(record)
		return
	}
	l.errors.report(errBacklogFull, "Dropping an operation that ended before it could be stored")
	if state.inbox.removeRecord(record.ID); state.inbox.empty() && !state.takenUp {
		delete(l.unwritten, state)
		delete(l.subjects, state.uid)
	}
}

// post returns a subject's state to add to its inbox, and schedules its worker. It needs the mutex held.
func (l *Ledger) post(uid types.UID) *subjectState {
	state := l.subjects[uid]
	if state == nil {
		state = &subjectState{ledger: l, uid: uid}
		l.subjects[uid] = state
	}
	l.changes++
	if pending := l.unwritten[state]; pending == nil {
		l.unwritten[state] = &unwritten{change: l.changes, since: time.Now()}
	} else {
		pending.historyOnly = false
	}
	l.queue.Add(uid)
	return state
}
