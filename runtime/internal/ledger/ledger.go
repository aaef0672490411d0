// Package ledger keeps the stored InFlightOperations equal to what the lifecycle tracker holds.
// Changes are accepted at once and written in the background, each subject's in order.
package ledger

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"

	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/internal/wake"
	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// Options are the settings that affect records.
type Options struct {
	Debounce time.Duration
	// Resync is how often every record is compared with its stored copy; zero is never.
	Resync    time.Duration
	Workers   int
	MaxActive int
	Retention Retention
}

// Observer hears of each change once it is stored. It must not block.
type Observer interface {
	Opened(record lifecycle.Record, name string)
	Stalled(record lifecycle.Record, name string)
	Completed(record lifecycle.Record, name string)
}

// Ledger is safe for concurrent use.
type Ledger struct {
	options   Options
	client    client
	observers []Observer
	feed      *feed.Feed
	queue     workqueue.TypedRateLimitingInterface[types.UID]
	history   *history
	quota     *quota
	errors    errorLog

	rescheduled wake.Signal
	adopted     chan struct{}

	mutex    sync.Mutex
	tracker  *lifecycle.Tracker
	pods     *placement.Index
	subjects map[types.UID]*subjectState
	// changes counts what has been posted to inboxes.
	changes   uint64
	unwritten map[*subjectState]*unwritten
	// ended counts the records that have ended and are still to be stored.
	ended int
}

// New returns a ledger that does nothing until it is run.
func New(source *feed.Source, options Options, log logr.Logger, observers ...Observer) *Ledger {
	l := &Ledger{
		options:     options,
		client:      client{source: source},
		observers:   observers,
		queue:       newQueue[types.UID](),
		rescheduled: wake.New(),
		adopted:     make(chan struct{}),
		pods:        placement.NewIndex(),
		tracker:     lifecycle.NewTracker(clock.RealClock{}, options.Debounce),
		subjects:    map[types.UID]*subjectState{},
		unwritten:   map[*subjectState]*unwritten{},
	}
	l.errors = newErrorLog(log)
	l.history = newHistory(l.client, options.Retention, l.errors)
	l.quota = &quota{limit: options.MaxActive, refused: sets.New[*subjectState]()}
	l.feed = source.New(collection, &mirror{ledger: l, subjects: map[types.UID]types.UID{}}, func() {})
	return l
}

// newQueue retries within two seconds however long a fault has lasted: the heartbeat is waiting.
func newQueue[T comparable]() workqueue.TypedRateLimitingInterface[T] {
	return workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[T](20*time.Millisecond, 2*time.Second))
}

// Run adopts the stored operations, then writes until ctx ends. SetScopes must have been called before.
func (l *Ledger) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	defer l.queue.ShutDown()
	running.Go(func() { l.feed.Run(ctx) })
	running.Go(func() { l.history.run(ctx) })
	select {
	case <-l.adopted:
	case <-ctx.Done():
		return
	}
	for range l.options.Workers {
		running.Go(func() {
			for l.writeNext(ctx) {
			}
		})
	}
	l.keepTime(ctx)
}

// Adopted is closed once the stored operations are in the tracker. No subject may be observed before.
func (l *Ledger) Adopted() <-chan struct{} {
	return l.adopted
}

// Observe records what rulesets say of a subject's present state.
func (l *Ledger) Observe(subject lifecycle.Subject, results []*program.Result) {
	l.track(func() []lifecycle.Record { return l.tracker.Observe(subject, results...) })
}

// Delete records that a subject is gone.
func (l *Ledger) Delete(uid types.UID, lastState []*program.Result) {
	l.track(func() []lifecycle.Record { return l.tracker.Delete(uid, lastState...) })
}

// SetScopes records which rulesets exist, and which of them have no working watch.
func (l *Ledger) SetScopes(scopes []lifecycle.Scope) {
	l.track(func() []lifecycle.Record { return l.tracker.SetScopes(scopes) })
}

// Subjects returns the tracked subjects of a kind, in one namespace or all.
func (l *Ledger) Subjects(kind schema.GroupKind, namespace string) []types.UID {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.tracker.Subjects(kind, namespace)
}

// Active yields the open operations, in no order. The ledger is locked until the loop ends.
func (l *Ledger) Active() iter.Seq[lifecycle.Record] {
	return func(yield func(lifecycle.Record) bool) {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		for uid := range l.subjects {
			for record := range l.tracker.ActiveOn(uid) {
				if !yield(record) {
					return
				}
			}
		}
	}
}

// track runs a call to the tracker, and posts what it changed.
func (l *Ledger) track(call func() []lifecycle.Record) []lifecycle.Record {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	due := l.tracker.Due()
	changed := call()
	for _, record := range changed {
		l.postRecord(record)
	}
	if !l.tracker.Due().Equal(due) {
		l.rescheduled.Raise()
	}
	return changed
}
