// Package tenants keeps a NamespacedInFlightOperation beside each stored InFlightOperation whose subject has a namespace.
//
// It reads the operations through a watch of its own, and takes no part in rounds of proof. So nothing that goes
// wrong here, such as a namespace that refuses its records, can hold up an operation or change a verdict.
package tenants

import (
	"context"
	"reflect"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/wake"
	"github.com/inflightops/inflightops/runtime/internal/definitions"
	"github.com/inflightops/inflightops/runtime/internal/feed"
)

// workers is low, since these requests share the operator's place in the API server's queues.
const workers = 4

// Controller keeps the records. It must run only on the leader.
type Controller struct {
	log     logr.Logger
	source  *feed.Source
	client  client
	backoff *backoff
}

// New returns a controller that has made no request yet.
func New(operator *feed.Source, log logr.Logger) *Controller {
	source := operator.Dependent()
	return &Controller{log: log, source: source, client: client{source}, backoff: newBackoff(clock.RealClock{})}
}

// Start returns when ctx has ended and nothing is being written. It never fails, since that would stop the operator.
func (c *Controller) Start(ctx context.Context) error {
	// The CRD may be applied after the Deployment.
	if !keepTrying(ctx, c.log, "Cannot keep records for tenants yet", c.checkDefinition) {
		return nil
	}
	var running sync.WaitGroup
	defer running.Wait()
	s := newState(c.log)
	defer s.queue.ShutDown()

	// Records are listed first, so that no operation whose record is right has to be held in memory.
	stored := &records{state: s, listing: listing{listed: make(chan struct{})}}
	running.Go(func() { c.follow(ctx, recordsIn(""), stored) })
	if !stored.await(ctx) {
		return nil
	}
	// Until every operation is listed, each record looks left over.
	wanted := &operations{state: s, listing: listing{listed: make(chan struct{})}}
	running.Go(func() { c.follow(ctx, allOperations, wanted) })
	if !wanted.await(ctx) {
		return nil
	}
	for range workers {
		running.Go(func() { c.work(ctx, s) })
	}
	<-ctx.Done()
	return nil
}

func (l *listing) await(ctx context.Context) bool {
	select {
	case <-l.listed:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (c *Controller) checkDefinition(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, c.source.Timeout)
	defer cancel()
	kinds := definitions.Kinds{v1alpha1.NamespacedInFlightOperationResource: reflect.TypeFor[v1alpha1.NamespacedInFlightOperation]()}
	return kinds.Check(ctx, c.source.Client)
}

// follow runs a feed, and logs each failure that differs from the last.
func (c *Controller) follow(ctx context.Context, collection feed.Collection, handler feed.Handler) {
	changed := wake.New()
	watch := c.source.New(collection, handler, changed.Raise)
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { watch.Run(ctx) })
	for last := ""; changed.Wait(ctx); {
		switch health := watch.Health(); {
		case health.Live:
			last = ""
		case health.Err != nil && feed.Cause(health.Err).Error() != last:
			last = feed.Cause(health.Err).Error()
			c.log.Error(health.Err, "The tenants' records may be out of date", "cannotWatch", collection.Resource.Resource)
		}
	}
}

func (c *Controller) work(ctx context.Context, s *state) {
	for ctx.Err() == nil {
		key, shutDown := s.queue.Get()
		if shutDown {
			return
		}
		if again := c.reconcile(ctx, s, key); again > 0 {
			s.queue.AddAfter(key, again)
		}
		s.queue.Done(key)
	}
}

// reconcile makes at most one write. It returns when to look at the record again, or zero.
func (c *Controller) reconcile(ctx context.Context, s *state, key types.NamespacedName) time.Duration {
	needed, content := s.next(key)
	if needed == nothing {
		return 0
	}
	try := attempt{key.Namespace, needed}
	if remaining := c.backoff.remaining(try); remaining > 0 {
		return remaining
	}
	var err error
	if needed == remove {
		err = c.client.delete(ctx, key)
	} else {
		err = c.client.apply(ctx, key, content)
	}
	if err != nil {
		if ctx.Err() == nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			c.log.Error(err, "Cannot "+string(needed)+" a tenant's record", "namespace", key.Namespace, "name", key.Name)
		}
		// This record goes after the others of its namespace, in case the refusal is about it alone.
		return c.backoff.failed(try) + firstPause
	}
	if c.backoff.succeeded(try); needed != remove && s.leftOver(key) {
		return settleTime // That was its last state.
	}
	return 0
}
