package ask

import (
	"context"
	"slices"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/wake"
)

// Observer receives the progress of a wait. None of it is a final verdict.
type Observer interface {
	// Standing gives the current report, and the start of the quiet period if one is running.
	Standing(report gate.Report, quietSince time.Time)
	// Ended gives the last state of an operation that blocked, however briefly.
	Ended(op *v1alpha1.InFlightOperation)
	// Disturbed says why a quiet period was abandoned, when no blocker or doubt shows it.
	Disturbed(why string)
}

// waiter is the state of one wait.
type waiter struct {
	Asker
	observer Observer
	quietFor time.Duration
	deadline time.Time // zero if there is none

	quietSince time.Time // zero unless a quiet period is running
	// lasted is how much of the quiet period the last full check confirmed.
	lasted time.Duration
}

// Wait returns Clear once there has been no blocker and no doubt for quietFor without a break. After timeout, unless that
// is zero, it returns the result of a last check, or Busy if the quiet period was too short. It returns at once if the
// first check finds a doubt that waiting cannot resolve.
func (a *Asker) Wait(ctx context.Context, quietFor, timeout time.Duration, observer Observer) gate.Report {
	w := &waiter{Asker: *a, observer: observer, quietFor: quietFor}
	if timeout > 0 {
		w.deadline = time.Now().Add(timeout)
	}
	report := w.run(ctx)
	if ctx.Err() != nil {
		report = gate.Unanswered(interrupted())
	}
	return report.WithQuiet(w.lasted, quietFor)
}

func (w *waiter) run(ctx context.Context) gate.Report {
	vetted := false // Once the question has made sense, a name that goes missing may come back.
	for current := w.open(ctx); ctx.Err() == nil; {
		report := current.report
		if !vetted {
			if slices.ContainsFunc(report.Doubts, gate.Doubt.Lasting) {
				return report
			}
			if vetted = report.Verdict != gate.CannotTell; vetted {
				w.question = w.question.Pin(current.evidence)
			}
		}
		w.stand(report)

		if report.Verdict == gate.CannotTell {
			if w.expired() || !wake.Sleep(ctx, retryPause) {
				return report
			}
			current = w.open(ctx)
			continue
		}

		followed, lost := w.follow(ctx, current.reading)
		if lost != nil {
			current = decision{report: gate.Unanswered(*lost)}
			continue
		}
		asked := time.Now()
		current = w.confirm(ctx, current.reading, followed)
		if w.lasted = 0; !w.quietSince.IsZero() {
			w.lasted = w.quiet(asked)
		}
		if current.report.WithQuiet(w.lasted, w.quietFor).Verdict == gate.Clear || w.expired() {
			return current.report
		}
	}
	return gate.Report{}
}

// open makes the decision from which watching starts. If the operator does not run rounds, one renewal is enough, since
// only confirm can return Clear. The exception is --ignore, which needs the operation that it names to be stored.
func (w *waiter) open(ctx context.Context) decision {
	if len(w.question.Ignore) > 0 {
		return w.decide(ctx, renewalsToTrust)
	}
	return w.decide(ctx, 1)
}

// confirm runs a full check, and abandons the quiet period unless it can show
// that nothing blocked from the earlier reading until the end of that check.
func (w *waiter) confirm(ctx context.Context, earlier reading, followed history) decision {
	d := w.decide(ctx, renewalsToTrust)
	switch {
	case d.report.Verdict != gate.Clear:
		w.quietSince = time.Time{}
	case w.quietFor == 0:
		w.stand(d.report)
	case w.quietSince.IsZero():
	case d.operator != earlier.operator:
		w.disturb(becauseOperatorChanged)
	case d.policies.version != earlier.policies.version:
		w.disturb(becausePoliciesChanged)
	case !gate.SameRules(w.question, earlier.evidence, d.evidence):
		w.disturb(becauseRulesChanged)
	default:
		if disturbance, err := w.catchUp(ctx, followed, earlier, d.reading); disturbance != "" {
			w.disturb(disturbance)
		} else if err != nil {
			w.quietSince, d.report = time.Time{}, gate.Unanswered(cluster.DoubtOf(err))
		}
	}
	return d
}

// stand starts or ends the quiet period according to report, and tells the observer.
func (w *waiter) stand(report gate.Report) {
	if report.Verdict != gate.Clear {
		w.quietSince = time.Time{}
	} else if w.quietSince.IsZero() {
		w.quietSince = time.Now()
	}
	w.observer.Standing(report, w.quietSince)
}

func (w *waiter) disturb(why string) {
	if !w.quietSince.IsZero() {
		w.quietSince = time.Time{}
		w.observer.Disturbed(why)
	}
}

// quiet returns how long the running quiet period had lasted at now. Time past the deadline does not count.
func (w *waiter) quiet(now time.Time) time.Duration {
	if !w.deadline.IsZero() && now.After(w.deadline) {
		now = w.deadline
	}
	return max(now.Sub(w.quietSince), 0)
}

func (w *waiter) expired() bool {
	return !w.deadline.IsZero() && !time.Now().Before(w.deadline)
}
