// Package gate decides whether it is safe to start maintenance. It is the only place that says clear, busy or
// cannot tell, and it has no client and no clock: each caller gathers its own Evidence.
//
// Clear requires positive evidence. Anything that the evidence does not show makes the verdict CannotTell.
package gate

import (
	"slices"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// Decide answers a question. It changes neither argument, and the report points into the evidence.
func Decide(question Question, evidence Evidence) Report {
	return prepare(question, evidence).on(question.Filter.Nodes)
}

// DecidePerNode returns, for each of question.Filter.Nodes in order, what Decide says about that node alone.
// The work that does not depend on the node is done once.
func DecidePerNode(question Question, evidence Evidence) []Report {
	d := prepare(question, evidence)
	reports := make([]Report, len(question.Filter.Nodes))
	for i, node := range question.Filter.Nodes {
		reports[i] = d.on([]string{node})
	}
	return reports
}

// Blocks returns a test of whether an operation blocks the question, or did while it was Active.
// It is for callers that follow events between two decisions.
func Blocks(question Question, evidence Evidence) func(*v1alpha1.InFlightOperation) bool {
	j := newJudge(question, evidence)
	return func(op *v1alpha1.InFlightOperation) bool {
		return j.fitsFilters(op) && (j.involves(op) || len(j.podDoubts(op)) > 0) && j.excuse(op) == notExcused
	}
}

// decision is a question applied to evidence, with only the nodes left open.
type decision struct {
	judge
	// candidates are the Active operations that fit the filters, oldest first.
	candidates []candidate
	// onEveryNode and byNode hold indexes into candidates.
	onEveryNode []int
	byNode      map[string][]int

	filtered, unplaced int
	consultedCount     RuleSetCount
	// The doubts are reported in this order. Those about nodes come after unread.
	unread, doubts, idleIgnores []Doubt
}

type candidate struct {
	*v1alpha1.InFlightOperation
	excuse excuse
	// unplaced is true if the operation may involve any node, but is counted only on those that it is known to involve.
	unplaced bool
}

func prepare(question Question, evidence Evidence) *decision {
	d := &decision{judge: newJudge(question, evidence), byNode: map[string][]int{}}
	var fitting []*v1alpha1.InFlightOperation
	for _, op := range evidence.Operations {
		switch {
		case !op.Active():
		case d.fitsFilters(op):
			fitting = append(fitting, op)
		default:
			d.filtered++
		}
	}
	Sort(fitting, "age")
	for _, op := range fitting {
		d.add(op)
	}

	for _, ruleSet := range d.consulted() {
		d.consultedCount.Consulted++
		if evidence.targetAbsent(ruleSet) {
			d.consultedCount.TargetAbsent++
		}
	}
	if d.unread = evidence.wideGaps(); len(d.unread) == 0 && evidence.Proof.Method == "" {
		d.unread = []Doubt{{Reason: NotProven, Message: "nothing shows that the records are current", Remedy: "Try again."}}
	}
	d.doubts = slices.Concat(d.missingNamespaces(), d.ambiguousIgnores(), d.ruleDoubts(), d.doubts)
	if !question.pinned {
		d.idleIgnores = d.unusedIgnores()
	}
	return d
}

func (d *decision) add(op *v1alpha1.InFlightOperation) {
	i, c := len(d.candidates), candidate{InFlightOperation: op, excuse: d.excuse(op)}
	podDoubts := d.podDoubts(op)
	if c.excuse == notExcused {
		d.doubts = appendNew(d.doubts, podDoubts...)
	}
	if d.onAllNodes(op) || len(podDoubts) > 0 {
		d.onEveryNode = append(d.onEveryNode, i)
	} else {
		for _, node := range knownNodes(op) {
			d.byNode[node] = append(d.byNode[node], i)
		}
		if c.unplaced = op.Status.Nodes == nil; c.unplaced {
			d.unplaced++
		}
	}
	d.candidates = append(d.candidates, c)
}

// on finishes the decision for some of the question's nodes, or for the whole cluster if it names none.
func (d *decision) on(nodes []string) Report {
	involved := slices.Clone(d.onEveryNode)
	for _, node := range nodes {
		involved = append(involved, d.byNode[node]...)
	}
	slices.Sort(involved)
	involved = slices.Compact(involved)

	report := newReport()
	report.RuleSets, report.Proof, report.Heartbeat = d.consultedCount, d.evidence.Proof, d.evidence.Proof.Lease
	report.NotCounted.Filtered, report.NotCounted.Unplaced = d.filtered, d.unplaced
	for _, i := range involved {
		c := d.candidates[i]
		if c.unplaced {
			report.NotCounted.Unplaced--
		}
		report.count(c.InFlightOperation, c.excuse)
	}
	report.NotCounted.OtherNodes = len(d.candidates) - len(involved) - report.NotCounted.Unplaced

	report.Verdict = Busy
	if len(report.Blockers) == 0 {
		report.Verdict = Clear
	}
	doubts := slices.Concat(d.unread, d.evidence.missingNodes(nodes), d.doubts)
	if len(doubts) == 0 {
		// With any other doubt, the operation that --ignore names may simply not be on record.
		doubts = d.idleIgnores
	}
	return report.withDoubts(doubts...)
}
