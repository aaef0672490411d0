// Package feed lists and watches one resource as raw JSON, and proves that what it has
// delivered is current. It keeps no objects, so its memory does not grow with them.
//
// client-go's reflector is no use here: it decodes every object, resumes after the server has
// been unreachable, and cannot be made to ask for a bookmark now.
package feed

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"

	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/internal/wake"
	"github.com/inflightops/inflightops/runtime/internal/skim"
)

// Handler receives the objects, one call at a time. The JSON is valid, and is part of a larger buffer.
type Handler interface {
	// BeginList comes before a list is requested. If the list fails, EndList does not follow.
	BeginList()
	// Put delivers an object that was listed, added or changed.
	Put(object string)
	// EndList says that what was not Put since BeginList did not exist at the given version.
	EndList(resourceVersion string)
	// Delete delivers the last state of an object.
	Delete(object string)
}

// Feed follows one collection.
type Feed struct {
	source     *Source
	collection Collection
	handler    Handler
	monitor    monitor
	cursor     cursor

	// deliveringSince is set during each call to the handler.
	deliveringSince atomic.Pointer[time.Time]
	// watchForbidden is true if the last watch request was forbidden. Only Run's goroutine uses it.
	watchForbidden bool
	// pagesOnly is set once an unpaged list has failed. Only Run's goroutine uses it.
	pagesOnly bool
	// confirmed has the latest connections that led to a cache that was not ahead of etcd. Only the prover uses it.
	confirmed []net.Conn
}

// New returns a feed that is syncing. It calls onChange, which must not block, whenever its health changes.
func (s *Source) New(collection Collection, handler Handler, onChange func()) *Feed {
	return &Feed{
		source:     s,
		collection: collection,
		handler:    handler,
		monitor:    monitor{health: Health{Since: time.Now()}, onChange: onChange},
		cursor:     cursor{proven: unproven, work: wake.New()},
	}
}

// Run follows the collection until ctx ends. Once it returns, the handler is not called again.
func (f *Feed) Run(ctx context.Context) {
	defer f.source.register(f)()
	defer f.monitor.stop()
	delay := retryDelays()
	for ctx.Err() == nil {
		f.follow(ctx)
		wake.Sleep(ctx, delay())
	}
}

// retryDelays stay short, because the operator sees no changes while it waits.
func retryDelays() wait.DelayFunc {
	backoff := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.25, Steps: 5, Cap: 1600 * time.Millisecond}
	return backoff.DelayWithReset(clock.RealClock{}, time.Minute)
}

// retryAfter is the wait that the server has asked for, or zero.
func retryAfter(err error) time.Duration {
	seconds, _ := apierrors.SuggestsClientDelay(err)
	return time.Duration(seconds) * time.Second
}

// follow lists the collection, then watches it and proves the watch, until it has to be listed again.
func (f *Feed) follow(parent context.Context) {
	ctx, cancel := context.WithCancel(parent)
	var proving sync.WaitGroup
	defer proving.Wait()
	defer cancel()
	f.monitor.begin(cancel)

	err := f.list(ctx)
	if err == nil {
		if f.collection.Name == "" {
			proving.Go(func() { f.prove(ctx) })
		}
		err = f.watch(ctx)
	}
	if ctx.Err() != nil || apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
		err = nil
	}
	if parent.Err() == nil {
		f.monitor.broke(err)
	}
}

// Health returns the feed's present health.
func (f *Feed) Health() Health {
	return f.monitor.current()
}

// CaughtUp reports whether the feed is healthy and has delivered all that had reached it by the given time.
// That is instant, but says nothing of what is still on its way: only a Proof does.
func (f *Feed) CaughtUp(by time.Time) bool {
	return f.monitor.caughtUp(by)
}

func (f *Feed) deliver(ctx context.Context, call func()) error {
	if ctx.Err() == nil {
		f.deliveringSince.Store(new(time.Now()))
		call()
		f.deliveringSince.Store(nil)
	}
	return ctx.Err()
}

func (f *Feed) request() *rest.Request {
	request := f.source.Client.Get().AbsPath(f.collection.Path())
	if f.collection.Name != "" {
		request.Param("fieldSelector", "metadata.name="+f.collection.Name)
	}
	if f.collection.Skim != nil {
		request.SetHeader("Accept", skim.Accept)
	}
	return request
}

// relistIfUnreachable is for the requests of a feed that was live. A server that could not be reached may come back with older data.
func (f *Feed) relistIfUnreachable(ctx context.Context, err error) {
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" && ctx.Err() == nil {
		f.monitor.broke(err)
		f.source.Relist()
	}
}

// Cause drops the URL and ports from a request's error. They differ with each retry, and each new message in a status is a write.
func Cause(err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Err
	}
	return text.WithoutURL(err)
}
