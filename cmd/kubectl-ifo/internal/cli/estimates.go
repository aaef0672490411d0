package cli

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/history"
)

const (
	// estimateTimeout is the most that estimates can add to a command.
	estimateTimeout = 2 * time.Second
	// mostLookUps bounds the types of operation that are looked up at once. The oldest blockers come first.
	mostLookUps = 8
)

// estimator finds out, in the background, how long blockers usually take. A look-up that fails only leaves its estimate out.
type estimator struct {
	client  *cluster.Client
	running sync.WaitGroup

	mutex   sync.Mutex
	asked   map[history.Type]bool
	pending int
	found   history.Estimates
}

func newEstimator(client *cluster.Client) *estimator {
	return &estimator{client: client, asked: map[history.Type]bool{}}
}

// lookUp returns at once. It looks each type up only once, and passes tell each estimate that it finds.
func (e *estimator) lookUp(ctx context.Context, blockers []*v1alpha1.InFlightOperation, tell func(history.Estimate)) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	for _, op := range blockers {
		if t := history.TypeOf(op); !e.asked[t] && e.pending < mostLookUps {
			e.asked[t] = true
			e.pending++
			e.running.Go(func() {
				if estimate, found := e.read(ctx, t); found {
					tell(estimate)
				}
			})
		}
	}
}

func (e *estimator) read(ctx context.Context, t history.Type) (history.Estimate, bool) {
	ctx, cancel := context.WithTimeout(ctx, estimateTimeout)
	defer cancel()
	sample, _ := e.client.Sample(ctx, t.Kind, t.Operation)
	estimate, found := history.EstimateFor(t, sample)
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.pending--; found {
		e.found = append(e.found, estimate)
	}
	return estimate, found
}

// estimates waits for the look-ups, and returns the estimates for those blockers, in order.
func (e *estimator) estimates(ctx context.Context, blockers []*v1alpha1.InFlightOperation) history.Estimates {
	e.lookUp(ctx, blockers, func(history.Estimate) {})
	e.running.Wait()
	found := slices.DeleteFunc(slices.Clone(e.found), func(estimate history.Estimate) bool {
		return !slices.ContainsFunc(blockers, func(op *v1alpha1.InFlightOperation) bool { return history.TypeOf(op) == estimate.Type })
	})
	slices.SortFunc(found, func(a, b history.Estimate) int { return a.Compare(b.Type) })
	return found
}
