package gate

import (
	"slices"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// Question asks whether any Active operation fits Filter and is not left out by the other fields.
// The zero Question asks whether anything is Working anywhere.
type Question struct {
	// Filter.Classes defaults to Working. A cluster-wide operation fits whatever Namespaces and Nodes say.
	Filter Filter
	// Ignore leaves out operations by name or subject. A Ref that names nothing, or several subjects, is a doubt.
	Ignore []Ref
	// IgnoreSelectors leaves out operations by their labels. The selectors need not match anything.
	IgnoreSelectors PolicySelectors
	// IgnoreStalled leaves out operations that have outlasted their stallAfter.
	IgnoreStalled bool
	// ForEviction asks on behalf of a drain that has begun. It ignores the operations that take nodes down themselves.
	// While one of those is Active, it also ignores operations with unknown nodes, which may be waiting for it.
	ForEviction bool

	// pinned is true once the question has been answered without a doubt. See Pin.
	pinned bool
	// seen holds the operations that blocked when the question was pinned.
	// Their labels and namespaces are not treated as typos, even after they have ended.
	seen []*v1alpha1.InFlightOperation
}

// Pin returns the question to keep asking once evidence has answered it without a doubt. The operations that it ignores or
// selects may then end without being reported as a typo, and KIND/NAME stays bound to the namespace that it resolved to.
func (q Question) Pin(evidence Evidence) Question {
	q.seen, q.Ignore, q.pinned = Decide(q, evidence).Blockers, newJudge(q, evidence).pinnedIgnores(), true
	return q
}

// judge applies one question to the operations and rulesets of one Evidence.
type judge struct {
	*Matcher
	question Question
	evidence Evidence
	ignore   []ResolvedRef
	// blindToPods is the result of podGaps.
	blindToPods map[string][]Gap
}

func newJudge(question Question, evidence Evidence) judge {
	filter := question.Filter
	if len(filter.Classes) == 0 {
		filter.Classes = []v1alpha1.Class{v1alpha1.ClassWorking}
	}
	filter.keepClusterWide = true
	if question.ForEviction && slices.ContainsFunc(evidence.Operations, func(op *v1alpha1.InFlightOperation) bool { return op.Active() && op.Status.Drains }) {
		filter.IgnoreUnplaced = true
	}
	j := judge{Matcher: filter.Matcher(evidence.Kinds, evidence.RuleSets), question: question, evidence: evidence}
	for _, ref := range question.Ignore {
		j.ignore = append(j.ignore, ref.Resolve(evidence.Kinds))
	}
	j.blindToPods = j.podGaps()
	return j
}

// excuse is the reason that an operation does not block, although it matches the filters and involves the nodes.
type excuse int

// The excuses. Where several apply, the earliest is given.
const (
	notExcused excuse = iota
	otherClass
	interruptible
	drains
	ignored
	stalled
)

func (j judge) excuse(op *v1alpha1.InFlightOperation) excuse {
	switch {
	case !j.fitsClass(op):
		return otherClass
	case op.Status.Interruptible:
		return interruptible
	case j.question.ForEviction && op.Status.Drains:
		return drains
	case j.ignores(op):
		return ignored
	case j.question.IgnoreStalled && Stalled(op):
		return stalled
	}
	return notExcused
}
