// Package ask gathers the evidence that the gate needs from a cluster, once or until the answer is Clear.
package ask

import (
	"context"
	"slices"
	"time"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
)

// maxAttempts bounds how often a check starts again because the cluster changed under it.
const maxAttempts = 3

// Asker asks one question of one cluster.
type Asker struct {
	client   *cluster.Client
	question gate.Question
	patience time.Duration
	take     Take
	// nodesListed says that the question's nodes come from a list, and need not be looked up.
	nodesListed bool
}

// New returns an asker that waits up to patience for each renewal of the heartbeat.
func New(client *cluster.Client, question gate.Question, patience time.Duration) *Asker {
	return &Asker{client: client, question: question, patience: patience}
}

// Check gives the verdict for now.
func (a *Asker) Check(ctx context.Context) gate.Report {
	return a.decide(ctx, renewalsToTrust).report
}

// decision is a report, with the reading that it was made from.
type decision struct {
	reading
	report gate.Report
}

// decide reads the cluster and asks the gate, again if the cluster changed meanwhile in a way that could hide an operation.
func (a *Asker) decide(ctx context.Context, renewals int) decision {
	for attempt := 1; ; attempt++ {
		r, err := a.read(ctx, renewals)
		if err != nil {
			return decision{report: gate.Unanswered(failure(ctx, err))}
		}
		var from *gate.FromPolicies
		var invalid []gate.Gap
		a.question, from, invalid = r.policies.apply(a.question, a.take)
		r.evidence.Gaps = append(r.evidence.Gaps, invalid...)
		d := decision{r, gate.Decide(a.question, r.evidence)}
		if d.report.Verdict == gate.Clear && slices.ContainsFunc(r.earlier.Items, gate.Blocks(a.question, r.evidence)) {
			d.reading = r.beforeProof()
			d.report, d.unsettled = gate.Decide(a.question, d.evidence), true
		}
		if d.report.Policies = from; !d.unsettled || attempt == maxAttempts {
			return d
		}
	}
}

func failure(ctx context.Context, err error) gate.Doubt {
	if ctx.Err() != nil {
		return interrupted()
	}
	return cluster.DoubtOf(err)
}

func interrupted() gate.Doubt {
	return gate.Doubt{Reason: gate.Interrupted, Message: "interrupted before there was an answer", Remedy: "Run the command again."}
}
