package permits

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/internal/permit/schedule"
)

const (
	// bindingGrace is the time given to kube-scheduler to see a taint, and to bind the pods that it placed just before.
	bindingGrace = 500 * time.Millisecond
	// proofLifetime is how long a proof can be used for a grant, counted from its request.
	// It limits the harm that a paused manager can do.
	proofLifetime = time.Minute
	// setbackLasts is how long a failed proof or taint holds requests back.
	setbackLasts = 10 * time.Second
)

// proof is one call of the Prover, on behalf of some tickets.
type proof struct {
	tickets sets.Set[schedule.Ticket]
	expires time.Time
	err     error
}

// setback is a failure that is not tried again for a while.
type setback struct {
	err error
	at  time.Time
}

func (s setback) lasts() bool {
	return time.Since(s.at) < setbackLasts
}

// prove starts a proof for those of the tickets that have none under way. Its result arrives on c.proofs.
func (c *Controller) prove(ctx context.Context, tickets sets.Set[schedule.Ticket]) {
	p := proof{tickets: tickets.Difference(c.proving), expires: time.Now().Add(proofLifetime)}
	if len(p.tickets) == 0 {
		return
	}
	c.proving = c.proving.Union(p.tickets)
	c.provers.Go(func() {
		proofCtx, cancel := context.WithDeadline(ctx, p.expires)
		defer cancel()
		select {
		case <-time.After(bindingGrace):
			p.err = c.Prover.Prove(proofCtx)
		case <-ctx.Done():
			return
		}
		select {
		case c.proofs <- p:
		case <-ctx.Done():
		}
	})
}

// proofEnded returns the proof for the next pass to rely on, or an empty one if it failed.
func (c *Controller) proofEnded(p proof) proof {
	c.proving = c.proving.Difference(p.tickets)
	if p.err == nil {
		return p
	}
	c.Log.Error(p.err, "No permit can be granted without a proof")
	c.failedProof = setback{fmt.Errorf("the operator could not prove that its records are current: %w", p.err), time.Now()}
	c.recent = recentFacts{}
	return proof{}
}
