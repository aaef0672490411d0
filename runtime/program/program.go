// Package program compiles a ruleset into a function from a subject to verdicts,
// and works out which fields of the subject that function reads. It does no I/O
// and reads no clock.
package program

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// Program is a compiled ruleset. It is safe for concurrent use.
type Program struct {
	name       string
	component  string
	namespaces []string
	// selector is nil if it is invalid, which leaves every rule unknown.
	selector labels.Selector

	variables  []variable
	rules      []rule
	operations []operation

	staticLabels   map[string]string
	computedLabels []computedLabel
	parent         *expression

	// expressions lists all of the above that compiled.
	expressions []*expression
	problems    []Problem
	setAside    atomic.Bool
}

// Problem is a fault in a ruleset that only an edit can fix.
type Problem struct {
	// Field is the path to the fault, such as "spec.rules[2].expression".
	Field string
	Err   error
}

func (p Problem) String() string {
	return fmt.Sprintf("%s: %v", p.Field, p.Err)
}

type variable struct {
	// qualifiedName is "variables.NAME".
	qualifiedName string
	value         *expression
}

type computedLabel struct {
	key   string
	value *expression
}

// rule is the zero value for a disabled rule, so that indexes agree with the spec.
type rule struct {
	operation   string
	match       *expression
	class       v1alpha1.Class
	supersedes  []string
	clusterWide bool
	drains      bool
	stallAfter  time.Duration

	message, progress, started, outcome *expression
	placedBy
}

// placedBy has the expressions that say where a rule's operation runs.
type placedBy struct {
	nodes, pods *expression
}

// operation groups the enabled rules that name it, by their indexes.
type operation struct {
	name  string
	rules []int
}

// Problems lists what did not compile. A rule that depends on such a part is unknown,
// and a detail is left out; everything else works.
func (p *Program) Problems() []Problem {
	return p.problems
}

// Operations names the operations of the enabled rules, in order of first mention.
func (p *Program) Operations() []string {
	names := make([]string, len(p.operations))
	for i, operation := range p.operations {
		names[i] = operation.name
	}
	return names
}

// NeedsPods reports whether an enabled rule is placed by pods.
func (p *Program) NeedsPods() bool {
	return slices.ContainsFunc(p.rules, func(r rule) bool { return r.pods != nil && !r.pods.isEmptyList() })
}

// SetAside reports whether some expression kept hitting the cost limit and is no longer evaluated,
// in one namespace or in all. Compiling the ruleset again gives it another chance.
func (p *Program) SetAside() bool {
	return p.setAside.Load()
}
