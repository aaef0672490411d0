package rulesets

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/inflightops/inflightops/internal/wake"
	"github.com/inflightops/inflightops/runtime/internal/ledger"
	"github.com/inflightops/inflightops/runtime/internal/metrics"
)

const (
	// briefSync is how long a sync may last before status reports it. The heartbeat is withheld meanwhile, which is equally
	// safe, and saves two status writes per ruleset at each start and each expired watch.
	briefSync = 2 * time.Second
	// confirmPatience is how long a report waits for operations to be stored before it writes a healthier status.
	confirmPatience = time.Second
	// flushPatience allows the same time for a write that the ledger's throttle has delayed first.
	flushPatience = ledger.PlacementInterval + confirmPatience
)

type flusher interface {
	Gaps() []ledger.Gap
	Flush(ctx context.Context, patience time.Duration) ([]ledger.Gap, error)
}

type stateMeter interface {
	SetRuleSets(states map[string]metrics.RuleSetState, watches, cachedExpressions int)
}

type planSource interface {
	plan() (plans []plan, listed bool)
	cachedExpressions() int
}

// reporter decides when each status may be written.
// A worse status is written at once, and a healthier one only after the ruleset's operations are stored.
type reporter struct {
	plans    planSource
	ledger   flusher
	meter    stateMeter
	assessor assessor
	writer   *statusWriter
	// reporting is held from assessing to writing, so that an older finding never replaces a newer one.
	reporting *semaphore.Weighted
	// improvements holds, by ruleset, the healthier statuses that the last report found. reporting guards it.
	improvements map[string]*improvement
}

func newReporter(plans planSource, records flusher, meter stateMeter, assessor assessor, writer *statusWriter) *reporter {
	return &reporter{plans: plans, ledger: records, meter: meter, assessor: assessor, writer: writer, reporting: semaphore.NewWeighted(1)}
}

// report returns the plans that it reported on, and a nil error if every ruleset's stored status now matches them.
// The gaps in passedOver are reported too, even if the ledger no longer lists them.
func (r *reporter) report(ctx context.Context, passedOver []ledger.Gap) ([]plan, error) {
	if err := r.reporting.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer r.reporting.Release(1)
	now := time.Now()
	plans, _ := r.plans.plan()
	r.writer.retain(plans)
	gaps := append(r.ledger.Gaps(), passedOver...)

	var errs []error
	var improved []plan
	var updates []update
	states := make(map[string]metrics.RuleSetState, len(plans))
	earlier := r.improvements
	r.improvements = map[string]*improvement{}
	for _, current := range plans {
		found := r.assessor.assess(current).withGaps(current.object, gaps)
		states[current.object.Name] = metrics.RuleSetState{Ready: !found.obstacle().applies(), Degraded: len(found.doubts) > 0, Watching: found.watchActive}
		status := found.status(current.object, now)
		switch {
		case found.onlySyncingSince(now.Add(-briefSync)):
			errs = append(errs, fmt.Errorf("ruleset %s is %w synced", current.object.Name, errNotYet))
		case claimsMore(status, current.object):
			better := improvementOf(current, status, earlier[current.object.Name])
			if r.improvements[current.object.Name] = better; better.needsFlush(now) {
				improved = append(improved, current)
			} else {
				updates = append(updates, update{current.object, status})
			}
		default:
			updates = append(updates, update{current.object, status})
		}
	}
	r.meter.SetRuleSets(states, liveTargetWatches(plans), r.plans.cachedExpressions())
	return plans, errors.Join(append(errs, r.writer.writeAll(ctx, updates), r.confirm(ctx, improved))...)
}

// confirm writes the healthier statuses whose operations are stored.
// A gate that reads a healthy ruleset and then finds no operation must be able to trust that.
func (r *reporter) confirm(ctx context.Context, improved []plan) error {
	if len(improved) == 0 {
		return nil
	}
	waiting, cancel := context.WithTimeout(ctx, confirmPatience)
	defer cancel()
	now := time.Now()
	findings := make([]assessment, len(improved))
	caughtUp := make([]bool, len(improved))
	for i, current := range improved {
		caughtUp[i] = wake.Await(waiting, func() bool { return current.caughtUp(now) })
		findings[i] = r.assessor.assess(current)
	}
	gaps, flushErr := r.ledger.Flush(ctx, flushPatience)

	var errs []error
	var updates []update
	for i, current := range improved {
		found := findings[i].withGaps(current.object, gaps)
		if !caughtUp[i] || flushErr != nil {
			errs = append(errs, fmt.Errorf("the operations of ruleset %s are %w written", current.object.Name, errNotYet))
			if current.object.Status.ObservedGeneration == current.object.Generation {
				continue
			}
			found.syncing = writingOperations
		} else {
			r.improvements[current.object.Name].noteFlush()
		}
		updates = append(updates, update{current.object, found.status(current.object, now)})
	}
	return errors.Join(append(errs, r.writer.writeAll(ctx, updates))...)
}
