package heartbeat

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/inflightops/inflightops/internal/wake"
)

const (
	// roundGap is the least time between the beginnings of two rounds. Those who ask meanwhile share the second.
	roundGap = time.Second
	// roundTimeout allows for a watch that is behind and for writes that are overdue, one after the other.
	roundTimeout = 30 * time.Second
	// maxRetryDelay leaves time for several retries within the 30 s that a check waits.
	maxRetryDelay = 8 * time.Second
)

// Request has a round begin soon. It does not block.
func (h *Heartbeat) Request() {
	h.requested.Raise()
}

// Prove returns nil once a round that began after the call has ended, or ctx's error.
func (h *Heartbeat) Prove(ctx context.Context) error {
	begun := h.lease.stored().Begun
	h.Request()
	if wake.Await(ctx, func() bool { return h.lease.stored().Ended > begun }) {
		return nil
	}
	return ctx.Err()
}

// runRounds lets rounds overlap, so that a new request need not wait for the end of an earlier round.
func (h *Heartbeat) runRounds(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	sometimes := rate.Sometimes{Interval: 30 * time.Second}
	failed := wake.New()
	retry := func(err error) {
		if ctx.Err() == nil {
			sometimes.Do(func() { h.log.Error(err, "A round of proof failed, so gates cannot tell; will retry") })
			failed.Raise()
		}
	}
	for {
		next := time.After(h.interval)
		// This round is also the retry of all that have failed so far.
		failed.Clear()
		if current, err := h.begin(ctx); err != nil {
			retry(err)
		} else {
			running.Go(func() {
				if err := h.end(ctx, current); err != nil && h.lease.stored().Ended < current.number {
					retry(err)
				}
			})
		}
		if !wake.Sleep(ctx, roundGap) || !h.awaitRound(ctx, next, failed) {
			return
		}
	}
}

// awaitRound returns true when a round is due, or false when ctx ends. Requests are served at once. Retries are not, since
// each round reopens every watch on a server that may be overloaded: they wait a second longer for each earlier failure.
func (h *Heartbeat) awaitRound(ctx context.Context, periodic <-chan time.Time, failed wake.Signal) bool {
	var retry <-chan time.Time
	for {
		select {
		case <-failed:
			rounds := h.lease.stored()
			failed, retry = nil, time.After(min(time.Duration(rounds.Begun-rounds.Ended-1)*time.Second, maxRetryDelay))
			continue
		case <-retry:
		case <-h.requested:
		case <-periodic:
		case <-ctx.Done():
		}
		return ctx.Err() == nil
	}
}

// begin stores the round's number before the round reads anything, so a client that saw a lower number asked before those reads.
func (h *Heartbeat) begin(ctx context.Context) (round, error) {
	ctx, cancel := context.WithTimeout(ctx, beatPatience)
	defer cancel()
	begun, err := h.lease.beginRound(ctx)
	if err == nil {
		h.records.BeginRound(begun.number)
	}
	return begun, err
}

func (h *Heartbeat) end(ctx context.Context, current round) error {
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	if err := h.records.EndRound(ctx, current.number); err != nil {
		return err
	}
	if err := h.lease.endRound(ctx, current); err != nil {
		return err
	}
	h.meter.RoundEnded(time.Since(began))
	return nil
}
