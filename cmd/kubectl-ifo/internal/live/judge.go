package live

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ask"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit"
)

// Node is a node with its verdict.
type Node struct {
	Object *corev1.Node
	gate.Report
	// Checking is true if the verdict will be Clear once a round of proof ends, and that round is not overdue.
	Checking bool
}

// facts are what one set of verdicts is drawn from.
type facts struct {
	evidence gate.Evidence
	nodes    []*corev1.Node
	policies []*permit.Policy
	// changed says that any of those differs from the last facts, other than in evidence.Gaps and evidence.Proof.
	changed bool
	// replacedOperations and replacedRuleSets are the versions that have gone since then.
	replacedOperations []*v1alpha1.InFlightOperation
	replacedRuleSets   []*v1alpha1.OperationRuleSet
	operator           Operator
}

// judge applies the same standard as a check. A node stops being Clear at once. It becomes Clear only after a round that
// began after its last blocker or doubt ended: until then, an operation that follows that blocker may not be stored yet.
type judge struct {
	// evidence and report are from the last decision, which assumes that there is a proof.
	evidence gate.Evidence
	report   gate.NodesReport
	// settled says that the decision holds until the facts change.
	settled    bool
	clearSince map[string]time.Time
}

var awaitingRound = gate.Doubt{Reason: gate.NotProven, Message: "nothing on record blocks the node, but no round of proof has shown that yet",
	Remedy: "Wait for the next round, or run `kubectl ifo nodes`, which asks for one."}

// verdicts returns a verdict for each node, and every doubt but awaitingRound. now must be from after the facts were read.
func (j *judge) verdicts(f facts, now time.Time) ([]Node, []gate.Doubt) {
	sameGaps := slices.EqualFunc(j.evidence.Gaps, f.evidence.Gaps, func(a, b gate.Gap) bool { return a.Doubt == b.Doubt })
	if !j.settled || f.changed || !sameGaps || j.evidence.Proof != f.evidence.Proof {
		j.decide(f, now)
	}
	doubts := slices.Clip(j.report.Doubts)
	if f.operator.overdue != nil {
		doubts = append(doubts, *f.operator.overdue)
	}
	nodes := make([]Node, len(f.nodes))
	for i, decided := range j.report.Nodes {
		node := Node{Object: f.nodes[i], Report: decided.Report}
		switch {
		case node.Verdict != gate.Clear:
		case f.operator.overdue != nil:
			node.Report = gate.Unanswered(*f.operator.overdue)
		case !f.operator.proven.After(j.clearSince[decided.Name]):
			node.Report, node.Checking = gate.Unanswered(awaitingRound), true
		}
		node.Policies, node.NotCounted = decided.Policies, decided.NotCounted
		nodes[i] = node
	}
	return nodes, doubts
}

func (j *judge) decide(f facts, now time.Time) {
	if rulesChanged(j.evidence, f.evidence, f.replacedRuleSets) {
		j.clearSince = nil
	}
	j.evidence, j.settled = f.evidence, len(f.replacedOperations) == 0
	if len(f.nodes) == 0 {
		j.report, j.clearSince = gate.NodesReport{Doubts: gate.Warnings(gate.Filter{}, f.evidence)}, nil
		return
	}
	j.report = ask.DecideNodes(f.nodes, f.policies, f.evidence, f.replacedOperations)
	clearSince := map[string]time.Time{}
	for _, node := range j.report.Nodes {
		if since, was := j.clearSince[node.Name]; node.Verdict == gate.Clear && was {
			clearSince[node.Name] = since
		} else if node.Verdict == gate.Clear {
			clearSince[node.Name] = now
		}
	}
	j.clearSince = clearSince
}

// rulesChanged reports whether a ruleset was added, edited, removed or unhealthy, even if only between two decisions.
// Rulesets and operations come through separate watches, so the operations that follow from it may be yet to arrive.
func rulesChanged(before, after gate.Evidence, between []*v1alpha1.OperationRuleSet) bool {
	// A question that names a node also takes PodsUnknown into account.
	widest := gate.Question{Filter: gate.Filter{Classes: v1alpha1.Classes(), Nodes: []string{"any"}}}
	return !gate.SameRules(widest, before, after) || slices.ContainsFunc(between, func(old *v1alpha1.OperationRuleSet) bool {
		meanwhile := after
		meanwhile.RuleSets = append(slices.DeleteFunc(slices.Clone(after.RuleSets), func(r *v1alpha1.OperationRuleSet) bool { return r.Name == old.Name }), old)
		return !gate.SameRules(widest, meanwhile, after)
	})
}
