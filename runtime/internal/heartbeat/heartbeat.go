// Package heartbeat tells gates that the records are current. It renews the heartbeat Lease
// while the operator is working, and runs the rounds of proof that the Lease reports.
package heartbeat

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/wake"
)

const (
	beatInterval = 2 * time.Second
	// beatPatience is how long a gate waits for a renewal. A beat that takes longer is given up and begun afresh.
	beatPatience = 10 * time.Second
)

// Records are the stored operations and statuses that the heartbeat declares to be current.
type Records interface {
	// Settle returns nil once all that the operator has seen by the time of the call is stored, or is reported in a ruleset's status.
	Settle(ctx context.Context) error
	// BeginRound starts the proofs of a round, and does not block.
	BeginRound(round int64)
	// EndRound is Settle for all that had happened by BeginRound, whether the operator had seen it or not.
	EndRound(ctx context.Context, round int64) error
	// Relist discards what has been read and lists again, because the store has been restored to an earlier state.
	Relist()
}

// Meter is told what has been stored on the Lease.
type Meter interface {
	Beat()
	RoundEnded(took time.Duration)
}

// Options are what a Heartbeat works with.
type Options struct {
	Leases Leases
	// Identity is unique to this process, so that a gate notices a new one.
	Identity    string
	Annotations map[string]string
	// ProofInterval is how often a round begins when nobody asks for one.
	ProofInterval time.Duration
	Records       Records
	Meter         Meter
	Log           logr.Logger
}

// Heartbeat is safe for concurrent use.
type Heartbeat struct {
	records   Records
	meter     Meter
	log       logr.Logger
	interval  time.Duration
	lease     *lease
	requested wake.Signal
}

// New returns a heartbeat that does nothing until it is run.
func New(options Options) *Heartbeat {
	h := &Heartbeat{records: options.Records, meter: options.Meter, log: options.Log, interval: options.ProofInterval, requested: wake.New()}
	h.lease = newLease(options.Leases, options.Annotations, v1alpha1.Rounds{Holder: options.Identity, Interval: options.ProofInterval}, func() {
		h.log.Info("The heartbeat Lease is not as it was last written, so the store may have been restored; listing everything again")
		h.records.Relist()
		h.Request()
	})
	return h
}

// Run beats and proves until ctx ends.
func (h *Heartbeat) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { h.runRounds(ctx) })

	sometimes := rate.Sometimes{Interval: 30 * time.Second}
	wait.NonSlidingUntilWithContext(ctx, func(ctx context.Context) {
		if err := h.beat(ctx); err != nil && ctx.Err() == nil {
			sometimes.Do(func() { h.log.Error(err, "Withholding the heartbeat, so gates cannot tell") })
		}
	}, beatInterval)
}

func (h *Heartbeat) beat(ctx context.Context) error {
	epoch := h.lease.epoch()
	settling, cancel := context.WithTimeout(ctx, beatPatience)
	defer cancel()
	if err := h.records.Settle(settling); err != nil {
		return err
	}
	// A renewal that is stored late would make old records look current.
	renewing, cancel := context.WithTimeout(ctx, beatInterval)
	defer cancel()
	if err := h.lease.renew(renewing, epoch); err != nil {
		return err
	}
	h.meter.Beat()
	return nil
}
