// Package rulesets keeps a watch running for each target that a ruleset wants, tells the
// ledger which rulesets have no working watch, and writes each ruleset's status.
package rulesets

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/wake"
	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/internal/pods"
	"github.com/inflightops/inflightops/runtime/internal/subjects"
	"github.com/inflightops/inflightops/runtime/internal/targets"
)

// A status that is not due yet, or could not be written, is tried again within these bounds.
const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 2 * time.Second
)

var collection = feed.Collection{Resource: v1alpha1.GroupVersion.WithResource(v1alpha1.OperationRuleSetResource)}

// Ledger stores the operations that the rulesets find.
type Ledger interface {
	subjects.Ledger
	plannedLedger
	flusher
	Run(ctx context.Context)
	Proof() feed.Proof
}

// Meter receives the rulesets' metrics.
type Meter interface {
	subjects.Meter
	stateMeter
}

// Options are what a Supervisor works with.
type Options struct {
	Source    *feed.Source
	Discovery targets.Discovery
	Ledger    Ledger
	Meter     Meter
	Log       logr.Logger
	// Namespace is where the operator runs.
	Namespace string
	// SyncTimeout is how long a watch may sync before status calls it failed.
	SyncTimeout time.Duration
	// RequeueInterval is how long a rule is first set aside for.
	RequeueInterval time.Duration
}

// Supervisor runs the rulesets of a cluster.
// Planning, discovery and status each have their own loop, so that a request that hangs never delays marking a ruleset unknown.
type Supervisor struct {
	source   *feed.Source
	ledger   Ledger
	feed     *feed.Feed
	resolver *targets.Resolver
	planner  *planner
	reporter *reporter

	changed, unreported wake.Signal
}

// NewSupervisor returns a supervisor that does nothing until it is run.
func NewSupervisor(options Options) *Supervisor {
	source, changed := options.Source, wake.New()
	store := &store{onChange: changed.Raise}
	s := &Supervisor{
		source:     source,
		ledger:     options.Ledger,
		feed:       source.New(collection, store, changed.Raise),
		resolver:   targets.NewResolver(targets.Options{Discovery: options.Discovery, Client: source.Client, Timeout: source.Timeout}, changed.Raise),
		changed:    changed,
		unreported: wake.New(),
	}
	watcher := subjects.Watcher{Source: source, Ledger: options.Ledger, Meter: options.Meter, Log: options.Log, OnChange: changed.Raise}
	s.planner = &planner{
		store:    store,
		ruleSets: s.feed,
		resolve:  s.resolver.Resolve,
		ledger:   options.Ledger,
		newWatch: watcher.New,
		wake:     changed.Raise,
		pods:     podWatch{ledger: options.Ledger, newFeed: func() *feed.Feed { return pods.New(source, options.Ledger, changed.Raise) }},
		programs: newPrograms(options.RequeueInterval),
		watches:  map[subjects.Target]*targetWatch{},
	}
	s.reporter = newReporter(s.planner, options.Ledger, options.Meter,
		assessor{namespace: options.Namespace, syncTimeout: options.SyncTimeout}, newStatusWriter(source, store, options.Log))
	return s
}

// Run runs the rulesets and the ledger until ctx ends.
func (s *Supervisor) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	defer s.planner.stop()
	running.Go(func() { s.feed.Run(ctx) })
	running.Go(func() { s.resolver.Run(ctx) })
	running.Go(func() { s.keepReporting(ctx) })

	// The ledger may adopt only once it knows the rulesets, or it would find every operation untracked.
	startLedger := sync.OnceFunc(func() { running.Go(func() { s.ledger.Run(ctx) }) })
	for s.changed.Wait(ctx) {
		if _, listed := s.planner.plan(); listed {
			startLedger()
			s.unreported.Raise()
		}
	}
}

// keepReporting writes statuses after each change, and again soon if some could not be written.
func (s *Supervisor) keepReporting(ctx context.Context) {
	var retry <-chan time.Time
	delay := wake.Backoff(firstRetry, lastRetry)
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.unreported:
		case <-retry:
		}
		if _, err := s.reporter.report(ctx, nil); err == nil {
			retry, delay = nil, wake.Backoff(firstRetry, lastRetry)
		} else {
			retry = time.After(delay())
		}
	}
}
