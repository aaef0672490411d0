package rulesets

import (
	"context"
	"sync"
	"time"

	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/internal/pods"
)

// podsHeadStart is how long new watches wait for the first list of pods. Without it, each restart would write every operation twice.
const podsHeadStart = 15 * time.Second

type podLedger interface {
	pods.Ledger
	SetPodsKnown(known bool)
}

// podWatch runs the watch on pods while some ruleset needs it.
type podWatch struct {
	ledger  podLedger
	newFeed func() *feed.Feed

	// feed is nil while no ruleset needs pods.
	feed    *feed.Feed
	cancel  context.CancelFunc
	running sync.WaitGroup
	// firstListDue is zero once the first list has ended or failed.
	firstListDue time.Time
	// known is what the ledger was last told.
	known bool
}

// keep starts or stops the watch, tells the ledger whether pods are known, and returns the watch's state.
func (p *podWatch) keep(wanted bool, requiredRound int64) watchState {
	if !wanted {
		if p.feed != nil {
			p.halt()
			p.setKnown(false)
			p.ledger.ReplacePods(nil)
		}
		return watchState{}
	}
	if p.feed == nil {
		ctx, cancel := context.WithCancel(context.Background())
		watch := p.newFeed()
		p.feed, p.cancel, p.firstListDue = watch, cancel, time.Now().Add(podsHeadStart)
		p.running.Go(func() { watch.Run(ctx) })
	}
	state := stateOf(p.feed, requiredRound)
	if state.health.Live || state.health.Err != nil {
		p.firstListDue = time.Time{}
	}
	p.setKnown(state.trusted())
	return state
}

// starting reports whether the first list is still worth waiting for.
func (p *podWatch) starting() bool {
	return p.feed != nil && time.Now().Before(p.firstListDue)
}

// halt ends the watch. It changes no operation, so a manager that is shutting down leaves them as they are.
func (p *podWatch) halt() {
	if p.feed != nil {
		p.cancel()
		p.running.Wait()
		p.feed = nil
	}
}

func (p *podWatch) setKnown(known bool) {
	if known != p.known {
		p.known = known
		p.ledger.SetPodsKnown(known)
	}
}
