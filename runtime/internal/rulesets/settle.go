package rulesets

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inflightops/inflightops/internal/wake"
	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/internal/ledger"
)

// lagPatience is how long a heartbeat waits for a watch to process its events, before it reports the watch as behind and goes on.
const lagPatience = 3 * time.Second

var (
	// errNotYet marks a transient state. Within moments it either ends, or is reported in a status.
	errNotYet = errors.New("not yet")
	// These two errors affect every ruleset, so they cannot be reported in the status of one.
	errRuleSetsBehind   = errors.New("the watch on OperationRuleSets is not current")
	errOperationsBehind = errors.New("the watch on InFlightOperations is not current")
)

// Settle returns nil once all that the operator has seen by now is stored, or is reported in a ruleset's status.
// If ctx ends first, the error says what was in the way.
func (s *Supervisor) Settle(ctx context.Context) error {
	now := time.Now()
	if !wake.Await(ctx, func() bool { return s.feed.CaughtUp(now) }) || s.feed.Proof().Overdue {
		return errors.Join(errRuleSetsBehind, s.feed.Health().Err)
	}
	if s.ledger.Proof().Overdue {
		return errOperationsBehind
	}

	lagging := s.planner.trustedFeeds()
	waiting, cancel := context.WithTimeout(ctx, lagPatience)
	defer cancel()
	wake.Await(waiting, func() bool {
		lagging = slices.DeleteFunc(lagging, func(watch *feed.Feed) bool { return watch.CaughtUp(now) || !watch.Health().Live })
		return len(lagging) == 0
	})
	for _, behind := range lagging {
		behind.Distrust()
	}
	return s.flushAndReport(ctx)
}

// BeginRound starts the proof of every watch, and of every absent target.
func (s *Supervisor) BeginRound(round int64) {
	s.source.BeginRound(round)
	s.resolver.BeginRound(round)
}

// EndRound returns nil once all that had happened by BeginRound is stored, or is reported in a ruleset's status.
// From then on, no status relies on a watch whose last proof is from an earlier round.
func (s *Supervisor) EndRound(ctx context.Context, round int64) error {
	waiting, cancel := context.WithTimeout(ctx, feed.ProofPatience)
	defer cancel()
	wake.Await(waiting, func() bool { return !s.source.Proving(round) && !s.resolver.Proving(round) })

	if !wake.Await(ctx, func() bool { return s.feed.Health().Live && s.feed.Proof().Round >= round }) {
		return errors.Join(errRuleSetsBehind, s.feed.Health().Err, s.feed.Proof().Err)
	}
	if !wake.Await(ctx, func() bool { return s.ledger.Proof().Round >= round }) {
		return errors.Join(errOperationsBehind, s.ledger.Proof().Err)
	}
	s.planner.require(round)
	return s.flushAndReport(ctx)
}

// Relist makes every watch start again from a list.
func (s *Supervisor) Relist() {
	s.source.Relist()
}

func (s *Supervisor) flushAndReport(ctx context.Context) (err error) {
	wake.Await(ctx, func() bool {
		err = s.flushAndReportOnce(ctx)
		return !errors.Is(err, errNotYet)
	})
	return err
}

func (s *Supervisor) flushAndReportOnce(ctx context.Context) error {
	plans, _ := s.planner.plan()
	failures := evaluationGaps(plans)
	unwritten, err := s.ledger.Flush(ctx, ledger.Overdue+time.Second)
	if err != nil {
		return err
	}
	// A change that the flush skipped may still be unwritten at the time of the report, yet look too recent to be a gap.
	reported, err := s.reporter.report(ctx, slices.Concat(failures, unwritten))
	if err != nil {
		return err
	}
	// A stored status may already rely on a watch that became trusted during the flush. The flush did not cover that watch's results.
	if !trustedWatches(plans).IsSuperset(trustedWatches(reported)) {
		return fmt.Errorf("the operations of a target that has just synced are %w written", errNotYet)
	}
	if !s.feed.Health().Live {
		return errRuleSetsBehind
	}
	return nil
}
