// Package permits runs the queue of MaintenancePermits. It only reads and writes: package schedule makes every decision.
//
// Watches say when there may be something to do. Whatever would change a slot, a taint or a phase
// is then decided again on consistent reads, so a watch that is behind can delay a grant but never cause one.
package permits

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit/schedule"
	"github.com/inflightops/inflightops/internal/wake"
)

const (
	// pollInterval is how often the facts that no watch reports are read again, while a permit is open.
	pollInterval = time.Second
	// idleInterval bounds the sleep of a controller with nothing to do.
	idleInterval = time.Hour
	firstRetry   = 50 * time.Millisecond
	lastRetry    = 10 * time.Second
)

// Prover shows that the operator's records are current.
type Prover interface {
	// Prove returns nil once the stored operations and rulesets reflect everything that happened before the call.
	Prove(ctx context.Context) error
}

// Options are what a Controller needs.
type Options struct {
	Config     *rest.Config
	HTTPClient *http.Client
	Prover     Prover
	Metrics    prometheus.Registerer
	Log        logr.Logger
	// Namespace holds the ConfigMap with the slots.
	Namespace string
	// Timeout bounds the time from the first read of a decision to its last write.
	Timeout time.Duration
	// KeepFor is how long a Completed permit is kept.
	KeepFor time.Duration
	// EmitEvents turns on the Events on nodes. A forced grant leaves one regardless.
	EmitEvents bool
}

// Controller should run only on the leader, though the budget holds if several do. Start's goroutine owns all of its fields.
type Controller struct {
	Options
	live    client.Client
	cache   cache.Cache
	events  *events
	metrics *metrics
	// chores limits the writes that decide nothing.
	chores *rate.Limiter

	// changed is signalled by the watches.
	changed wake.Signal
	// recent are the facts of the last decision, good enough for the next one until they expire.
	recent recentFacts

	proofs  chan proof
	proving sets.Set[schedule.Ticket]
	provers sync.WaitGroup
	// failedProof and failedTaints (by node) delay requests after a failure, so that a slot is not repeatedly taken and given up.
	failedProof  setback
	failedTaints map[string]setback
	// failedChore is the last one that was logged.
	failedChore setback
}

// New returns a controller that has not started. It fails if the CRDs are not installed.
func New(options Options) (*Controller, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	live, err := client.New(options.Config, client.Options{HTTPClient: options.HTTPClient, Scheme: scheme})
	if err != nil {
		return nil, err
	}
	core, err := coreclient.NewForConfigAndClient(options.Config, options.HTTPClient)
	if err != nil {
		return nil, err
	}
	c := &Controller{
		Options:      options,
		live:         live,
		events:       &events{sink: &coreclient.EventSinkImpl{Interface: core.Events("")}, all: options.EmitEvents},
		metrics:      newMetrics(options.Metrics),
		chores:       rate.NewLimiter(choresPerSecond, choreBurst),
		changed:      wake.New(),
		proofs:       make(chan proof),
		proving:      sets.New[schedule.Ticket](),
		failedTaints: map[string]setback{},
	}
	return c, c.watch()
}

// Start serves permits until ctx ends, and returns once nothing is being written any more.
func (c *Controller) Start(ctx context.Context) error {
	defer c.events.start()()
	defer c.provers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watching := make(chan error, 1)
	go func() {
		watching <- c.cache.Start(ctx)
		stop()
	}()
	if c.cache.WaitForCacheSync(ctx) {
		c.run(ctx)
	}
	return <-watching
}

func (c *Controller) run(ctx context.Context) {
	var ended proof
	retry := wake.Backoff(firstRetry, lastRetry)
	for {
		sleep, err := c.pass(ctx, ended)
		changed := c.changed
		if ended = (proof{}); err == nil {
			retry = wake.Backoff(firstRetry, lastRetry)
		} else if ctx.Err() == nil {
			if !lostRace(err) {
				c.Log.Error(err, "Permits are held up; will try again")
			}
			sleep, changed = retry(), nil
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(sleep):
		case p := <-c.proofs:
			ended = c.proofEnded(p)
		}
	}
}

// pass makes one decision and carries it out. It returns how long to sleep if nothing changes.
func (c *Controller) pass(ctx context.Context, ended proof) (time.Duration, error) {
	passCtx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()

	cached, err := c.readCached(passCtx)
	if err != nil {
		return 0, fmt.Errorf("reading the watches: %w", err)
	}
	c.metrics.observe(cached.Input)
	var plan schedule.Plan
	if len(ended.tickets) == 0 {
		plan = c.decide(passCtx, cached.Input)
	}
	if len(ended.tickets) > 0 || plan.NeedsConsistentInput() {
		var current schedule.Plan
		current, err = c.act(passCtx, ended)
		plan.Prove, plan.Notes, plan.Active = current.Prove, current.Notes, true
	}
	c.prove(ctx, plan.Prove)

	switch unfinished := c.tidy(passCtx, plan, cached); {
	case plan.Active || unfinished:
		return pollInterval, err
	case plan.NextExpiry.IsZero():
		return idleInterval, err
	}
	return min(time.Until(plan.NextExpiry), idleInterval), err
}
