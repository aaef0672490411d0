package ledger

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"

	"github.com/inflightops/inflightops/internal/wake"
)

// deleters is small so that housekeeping leaves the API server to the writes that people wait for.
const deleters = 4

// Retention says how long Completed operations are kept, and how many. The zero value keeps none.
type Retention struct {
	TTL      time.Duration
	MaxCount int
}

// history deletes Completed operations when their time is up.
type history struct {
	client    client
	retention Retention
	errors    errorLog
	doomed    workqueue.TypedRateLimitingInterface[finished]
	grew      wake.Signal

	mutex sync.Mutex
	// kept is sorted, the oldest first.
	kept []finished
}

type finished struct {
	completedUnix int64
	name          string
	uid           types.UID
}

func finishedOf(object *stored) finished {
	return finished{completedUnix: object.lastUnix, name: object.name, uid: object.uid}
}

func (f finished) compare(other finished) int {
	return cmp.Or(cmp.Compare(f.completedUnix, other.completedUnix), cmp.Compare(f.uid, other.uid))
}

func newHistory(client client, retention Retention, errors errorLog) *history {
	return &history{client: client, retention: retention, errors: errors, doomed: newQueue[finished](), grew: wake.New()}
}

func (h *history) add(object *stored) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	added := finishedOf(object)
	at, _ := slices.BinarySearchFunc(h.kept, added, finished.compare)
	h.kept = slices.Insert(h.kept, at, added)
	h.grew.Raise()
}

func (h *history) remove(object *stored) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if at, found := slices.BinarySearchFunc(h.kept, finishedOf(object), finished.compare); found {
		h.kept = slices.Delete(h.kept, at, at+1)
	}
}

func (h *history) run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	defer h.doomed.ShutDown()
	for range deleters {
		running.Go(func() {
			for h.deleteNext(ctx) {
			}
		})
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-h.grew:
		case <-h.sweep():
		}
	}
}

// sweep queues for deletion the operations beyond the age or count limit, and returns a timer for the next expiry.
func (h *history) sweep() <-chan time.Time {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for len(h.kept) > 0 {
		oldest := h.kept[0]
		left := time.Until(time.Unix(oldest.completedUnix, 0).Add(h.retention.TTL))
		if left > 0 && len(h.kept) <= h.retention.MaxCount {
			return time.After(left)
		}
		h.doomed.Add(oldest)
		h.kept = h.kept[1:]
	}
	return nil
}

func (h *history) deleteNext(ctx context.Context) bool {
	next, shutDown := h.doomed.Get()
	if shutDown || ctx.Err() != nil {
		return false
	}
	defer h.doomed.Done(next)
	err := h.client.delete(ctx, next.name, next.uid)
	switch {
	case err == nil, ctx.Err() != nil, h.isGone(ctx, next, err):
		h.doomed.Forget(next)
	default:
		h.errors.report(err, "Cannot delete a Completed InFlightOperation; will retry")
		h.doomed.AddRateLimited(next)
	}
	return true
}

// isGone distinguishes a conflict that means "another operation now has this name" from one that is worth a retry.
func (h *history) isGone(ctx context.Context, doomed finished, deleteErr error) bool {
	if !apierrors.IsConflict(deleteErr) {
		return apierrors.IsNotFound(deleteErr)
	}
	current, err := h.client.get(ctx, doomed.name)
	return apierrors.IsNotFound(err) || err == nil && current.uid != doomed.uid
}
