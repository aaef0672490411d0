// Package subjects evaluates rulesets on every event of one target, and passes the results to the ledger.
package subjects

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// Ledger takes the results.
type Ledger interface {
	Adopted() <-chan struct{}
	Observe(subject lifecycle.Subject, results []*program.Result)
	Delete(uid types.UID, lastState []*program.Result)
	Subjects(kind schema.GroupKind, namespace string) []types.UID
}

// Meter counts evaluations.
type Meter interface {
	Evaluated(ruleSet string, took time.Duration, failures int)
}

// Watcher makes watches.
type Watcher struct {
	Source *feed.Source
	Ledger Ledger
	Meter  Meter
	Log    logr.Logger
	// OnChange, which must not block, is called when a watch's health or its failures change.
	OnChange func()
}

// Target is a resource in one namespace, or in all if Namespace is empty.
type Target struct {
	Resource   schema.GroupVersionResource
	Kind       string
	Namespaced bool
	Namespace  string
}

// Watch evaluates programs on one target. It does not cache subjects, so adding a program needs a new watch and a new list.
type Watch struct {
	*feed.Feed

	evaluator *evaluator
	cancel    context.CancelFunc
	running   sync.WaitGroup
}

// New returns a watch that is syncing.
func (w Watcher) New(target Target, programs []*program.Program) *Watch {
	handler := &evaluator{
		Watcher:    w,
		target:     target,
		apiVersion: target.Resource.GroupVersion().String(),
		programs:   programs,
		decoder:    program.NewDecoder(programs...),
		failures:   newFailures(w.Log, w.OnChange),
	}
	collection := feed.Collection{Resource: target.Resource, Namespaced: target.Namespaced, Namespace: target.Namespace}
	return &Watch{Feed: w.Source.New(collection, handler, w.OnChange), evaluator: handler}
}

// Programs returns what the watch evaluates. It must not be called during Keep.
func (w *Watch) Programs() []*program.Program {
	return w.evaluator.programs
}

// Keep narrows the watch to some of its programs. Once it returns, the ledger hears no more from the others.
func (w *Watch) Keep(programs []*program.Program) {
	w.evaluator.setPrograms(programs)
}

// Start runs the watch in the background until Stop. It does nothing if the watch has been started.
func (w *Watch) Start() {
	if w.cancel != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	w.cancel = cancel
	w.running.Go(func() {
		select {
		case <-w.evaluator.Ledger.Adopted():
			w.Run(ctx)
		case <-ctx.Done():
		}
	})
}

// Stop ends the watch. Once it returns, the ledger hears no more from it.
func (w *Watch) Stop() {
	if w.cancel != nil {
		w.cancel()
		w.running.Wait()
	}
}

// Failures describes, for each namespace that has one, a subject on which a rule of the ruleset cannot be evaluated now.
func (w *Watch) Failures(ruleSet string) map[string]string {
	return w.evaluator.failures.examples(ruleSet)
}

// LastEvaluation returns when a subject was last evaluated, or zero.
func (w *Watch) LastEvaluation() time.Time {
	if unix := w.evaluator.lastEvaluationUnix.Load(); unix != 0 {
		return time.Unix(unix, 0)
	}
	return time.Time{}
}
