package schedule

import (
	"errors"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/internal/gate"
)

// Facts are the things that are too costly to read for every node. A plan asks for those that it needs, in Missing.
type Facts struct {
	// Pods are by node.
	Pods map[string]Fact[Pods]
	// Leases has, by node, a value that changes whenever its Lease is renewed. It is "" for a node with no Lease.
	Leases map[string]Fact[string]
	// DaemonPodsDue says, by NODE/NAMESPACE/NAME, whether a DaemonSet exists and may yet put a pod on the node.
	DaemonPodsDue map[string]Fact[bool]
	// Verdicts lead to a grant only together with a proof. Without one, they only decide which node gets a slot.
	Verdicts map[Question]gate.Report
}

// Fact is the result of one read. With Err set, Value is zero.
type Fact[T any] struct {
	Value T
	Err   error
}

// Pods sums up the pods on one node.
type Pods struct {
	// Evictable says that a drain would still have something to do.
	Evictable bool
	// DaemonSets says, for each DaemonSet with a pod on the node, whether it has a ready one. The key is NAMESPACE/NAME.
	DaemonSets map[string]bool
}

// Question asks whether one node is clear, under the policies that select it.
type Question struct {
	Node        string
	ForEviction bool
}

// Missing names keys of the maps in Facts.
type Missing struct {
	Pods, Leases, DaemonPodsDue sets.Set[string]
	Verdicts                    sets.Set[Question]
}

var errNotRead = errors.New("not read yet")

// NewFacts returns empty facts, ready to be added to.
func NewFacts() Facts {
	return Facts{
		Pods:          map[string]Fact[Pods]{},
		Leases:        map[string]Fact[string]{},
		DaemonPodsDue: map[string]Fact[bool]{},
		Verdicts:      map[Question]gate.Report{},
	}
}

func newMissing() Missing {
	return Missing{Pods: sets.New[string](), Leases: sets.New[string](), DaemonPodsDue: sets.New[string](), Verdicts: sets.New[Question]()}
}

// Empty reports whether the plan had every fact that it needed.
func (m Missing) Empty() bool {
	return len(m.Pods)+len(m.Leases)+len(m.DaemonPodsDue)+len(m.Verdicts) == 0
}

func lookUp[T any](facts map[string]Fact[T], key string, missing sets.Set[string]) Fact[T] {
	fact, known := facts[key]
	if !known {
		missing.Insert(key)
		fact.Err = errNotRead
	}
	return fact
}

func (p *planner) pods(node string) Fact[Pods] {
	return lookUp(p.Facts.Pods, node, p.plan.Missing.Pods)
}

func (p *planner) verdict(question Question) gate.Report {
	report, known := p.Facts.Verdicts[question]
	if !known {
		p.plan.Missing.Verdicts.Insert(question)
		return gate.Unanswered(gate.Doubt{Reason: gate.NotProven, Message: errNotRead.Error()})
	}
	return report
}
