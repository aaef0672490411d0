package rulesets

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/internal/subjects"
	"github.com/inflightops/inflightops/runtime/program"
)

// A new or edited ruleset needs a new list of its target. Rulesets tend to arrive in bursts, so the list waits for a pause.
// The more have arrived, the longer the pause has to be.
const (
	shortestPause   = 250 * time.Millisecond
	pausePerArrival = 50 * time.Millisecond
	longestPause    = 2 * time.Second
	// longestWait ends the wait when the pause never comes.
	longestWait = 15 * time.Second
)

// targetWatch is the watch on one target, and the programs that are waiting for the next.
type targetWatch struct {
	*subjects.Watch
	// state is read once for each plan, so that all the watch's rulesets see the same.
	state   watchState
	waiting sets.Set[*program.Program]
	// firstArrival is when the wait began, and due is when it ends.
	firstArrival, due time.Time
}

// serve stops evaluating the programs that are no longer wanted, and makes new ones wait.
// It returns false if the watch has to be replaced now. Otherwise, it calls wake once that may have changed.
func (w *targetWatch) serve(wanted []*program.Program, wake func()) bool {
	if slices.Equal(w.Programs(), wanted) {
		w.waiting = nil
		return true
	}
	waiting := sets.New(wanted...).Delete(w.Programs()...)
	kept := slices.DeleteFunc(slices.Clone(wanted), waiting.Has)
	if len(kept) == 0 {
		return false
	}
	if len(kept) < len(w.Programs()) {
		w.Keep(kept)
	}
	now := time.Now()
	if len(w.waiting) == 0 {
		w.firstArrival = now
	}
	if !w.waiting.IsSuperset(waiting) {
		pause := min(shortestPause+time.Duration(len(waiting)-1)*pausePerArrival, longestPause, longestWait-now.Sub(w.firstArrival))
		w.due = now.Add(pause)
		time.AfterFunc(pause, wake)
	}
	w.waiting = waiting
	return len(waiting) == 0 || now.Before(w.due)
}

// sourceFor returns the watch as a source for one program. To a program that is waiting, it is still syncing.
func (w *targetWatch) sourceFor(rules *program.Program, target subjects.Target) source {
	running := source{target: target, watch: w.Watch, watchState: w.state}
	if w.waiting.Has(rules) {
		running.watchState = watchState{feed: w.Feed, health: feed.Health{Since: w.firstArrival}}
	}
	return running
}
