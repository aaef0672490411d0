package ask

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
)

// reading is one read of the cluster, with the resource versions from which to watch it.
type reading struct {
	evidence                           gate.Evidence
	operator                           cluster.Operator
	policies                           policies
	ruleSetsVersion, operationsVersion string
	// earlier has the operations from before the proof. Ending one operation and opening its successor are two writes,
	// and a list can fall between them. So the answer is Clear only if nothing blocks in either list.
	earlier cluster.List[*v1alpha1.InFlightOperation]
	// unsettled is true if the cluster changed during the read, so that reading again may give a better answer.
	unsettled bool
}

func (r reading) beforeProof() reading {
	r.evidence.Operations, r.operationsVersion = r.earlier.Items, r.earlier.Version
	return r
}

// read lists the operations, waits for a proof, and then reads the evidence that the proof covers.
func (a *Asker) read(ctx context.Context, renewals int) (r reading, err error) {
	var (
		trust    cluster.Trust
		mismatch *gate.Doubt
		p        proof
	)
	r.earlier, err = a.listThen(ctx, func(ctx context.Context) error {
		ruleSets, err := a.client.RuleSets(ctx)
		if err != nil {
			return err
		}
		trust, mismatch = a.client.Trust(ruleSets.Items)
		p = proof{doubt: mismatch}
		if mismatch == nil {
			p = a.prove(ctx, trust, renewals)
		}
		p.addTo(&r.evidence, a.client.Now())
		return nil
	})
	if err != nil {
		return r, err
	}
	r.operator = p.operator

	if r.evidence.Kinds, err = a.client.Kinds(ctx); err != nil {
		return r, err
	}
	a.lookUp(ctx, &r.evidence)
	if r.policies, err = a.readPolicies(ctx); err != nil {
		return r, err
	}

	// A ruleset turns Ready only after its operations are written, so it is read before them. It is read
	// after them too, because one that is edited or deleted in between ends operations that are still going on.
	before, err := a.client.RuleSets(ctx)
	if err != nil {
		return r, err
	}
	operations, err := a.client.OperationsAgain(ctx, r.earlier)
	if err != nil {
		return r, err
	}
	after, err := a.client.RuleSets(ctx)
	if err != nil {
		return r, err
	}
	r.evidence.RuleSets, r.evidence.UnknownFields, r.ruleSetsVersion = before.Items, before.UnknownFields, before.Version
	r.evidence.Operations, r.operationsVersion = operations.Items, operations.Version

	later := r.evidence
	later.RuleSets, later.UnknownFields = after.Items, after.UnknownFields
	trustNow, mismatchNow := a.client.Trust(after.Items)
	moved := trustNow != trust || (mismatchNow == nil) != (mismatch == nil) // The rulesets no longer name the operator that was asked.
	if moved || !gate.SameRules(a.widest(r.policies), r.evidence, later) {
		r.unsettled = moved || p.doubt == nil
		r.evidence.Gaps = append(r.evidence.Gaps, gate.Gap{Doubt: gate.Doubt{Reason: gate.RuleSetsChanging,
			Message: "the rulesets changed while the operations were being read", Remedy: "Try again once they have settled."}})
	}
	return r, ctx.Err()
}

// listThen lists the operations, and runs next from the moment that the list shows, while the list is still being read.
func (a *Asker) listThen(ctx context.Context, next func(context.Context) error) (listed cluster.OperationList, err error) {
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() (err error) {
		listed, err = a.client.OperationsThen(ctx, func() { both.Go(func() error { return next(ctx) }) })
		return err
	})
	err = both.Wait()
	return listed, err
}

// widest returns the question widened to count every operation that any of its nodes' policies counts.
func (a *Asker) widest(p policies) gate.Question {
	question, _, _ := p.apply(a.question, a.take)
	if a.take.Classes && p.version != "" {
		question.Filter.Classes = v1alpha1.Classes()
	}
	return question
}

func (a *Asker) lookUp(ctx context.Context, evidence *gate.Evidence) {
	filter := a.question.Filter
	if a.nodesListed {
		filter.Nodes = nil
	}
	if a.client.LookUp(ctx, filter, evidence); a.nodesListed {
		evidence.Nodes = nil
	}
}
