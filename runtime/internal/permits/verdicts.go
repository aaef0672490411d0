package permits

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/permit/schedule"
)

// batch is the nodes for which the question is the same.
type batch struct {
	policies    []*permit.Policy
	forEviction bool
	nodes       []string
}

// readVerdicts answers every question from one reading of the operations.
//
// Each answer is what would hold given a proof. The scheduler grants on it only if Input.Proven says that there was one.
func (c *Controller) readVerdicts(ctx context.Context, input schedule.Input, questions sets.Set[schedule.Question]) map[schedule.Question]gate.Report {
	if len(questions) == 0 {
		return nil
	}
	before, after, err := c.readEvidence(ctx)
	verdicts := map[schedule.Question]gate.Report{}
	for _, b := range batches(input, questions) {
		for i, report := range b.decide(before, after, err) {
			if failure := c.failedTaints[b.nodes[i]]; failure.lasts() {
				report = gate.Unanswered(doubtFrom(failure.err))
			}
			verdicts[schedule.Question{Node: b.nodes[i], ForEviction: b.forEviction}] = report
		}
	}
	return verdicts
}

// decide returns a report for each of the batch's nodes. readErr is why there is no evidence.
func (b *batch) decide(before, after gate.Evidence, readErr error) []gate.Report {
	question, err := permit.Question(b.policies)
	question.Filter.Nodes, question.ForEviction = b.nodes, b.forEviction
	if err := errors.Join(readErr, err); err != nil {
		return slices.Repeat([]gate.Report{gate.Unanswered(doubtFrom(err))}, len(b.nodes))
	}
	if !gate.SameRules(question, before, after) {
		before.Gaps = []gate.Gap{{Doubt: gate.Doubt{Reason: gate.RuleSetsChanging, Message: "the rulesets changed while the operations were read"}}}
	}
	return gate.DecidePerNode(question, before)
}

func doubtFrom(err error) gate.Doubt {
	return gate.Doubt{Reason: gate.NotProven, Message: err.Error()}
}

func batches(input schedule.Input, questions sets.Set[schedule.Question]) map[string]*batch {
	all := map[string]*batch{}
	for question := range questions {
		policies := permit.Selecting(input.Policies, input.Nodes[question.Node].Labels)
		names := []string{fmt.Sprint(question.ForEviction)}
		for _, policy := range policies {
			names = append(names, policy.Name)
		}
		key := strings.Join(names, "/")
		if all[key] == nil {
			all[key] = &batch{policies: policies, forEviction: question.ForEviction}
		}
		all[key].nodes = append(all[key].nodes, question.Node)
	}
	return all
}

// readEvidence returns two sets of evidence with the same operations: one with the rulesets read before them, and one with
// the rulesets read after. A ruleset turns Ready only once its operations are stored, and an edit in between may complete
// operations that are still running.
func (c *Controller) readEvidence(ctx context.Context) (before, after gate.Evidence, err error) {
	if c.failedProof.lasts() {
		return before, after, c.failedProof.err
	}
	before.Proof.Method = gate.Round
	if before.RuleSets, err = c.readRuleSets(ctx); err != nil {
		return before, after, err
	}
	err = each(ctx, c.live, &v1alpha1.InFlightOperationList{}, notCompleted, func(op *v1alpha1.InFlightOperation) {
		op.Annotations, op.Spec.Subject.OwnerReferences = nil, nil
		before.Operations = append(before.Operations, op)
	})
	if err != nil {
		return before, after, fmt.Errorf("listing operations: %w", err)
	}
	after = before
	after.RuleSets, err = c.readRuleSets(ctx)
	return before, after, err
}

func (c *Controller) readRuleSets(ctx context.Context) (ruleSets []*v1alpha1.OperationRuleSet, err error) {
	err = each(ctx, c.live, &v1alpha1.OperationRuleSetList{}, nil, func(ruleSet *v1alpha1.OperationRuleSet) {
		ruleSets = append(ruleSets, ruleSet)
	})
	if err != nil {
		return nil, fmt.Errorf("listing rulesets: %w", err)
	}
	return ruleSets, nil
}
