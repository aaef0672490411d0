package suite

import (
	"slices"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// Suite is a RuleTest document, loaded.
type Suite struct {
	// Tests are those that are sound.
	Tests []*Test
	// Faults say what is wrong with the others.
	Faults diag.List
	// Fixtures names the files that the suite refers to.
	Fixtures []string
}

// Test is a case or a timeline, checked and ready to run. It is immutable.
type Test struct {
	Name     string
	Position diag.Position
	// Timeline is false for a case, which has one event and no clock.
	Timeline bool
	Start    time.Time
	Debounce time.Duration
	Events   []Event

	enable []string
}

// Event is something that happens to a subject, and what must hold afterwards.
type Event struct {
	// Object is the subject's new state, or its last one if Delete is set. It is nil for a wait, and if only the pods change.
	Object map[string]any
	Delete bool
	Wait   time.Duration
	// Pods, if not nil, replace the pods before the rest happens.
	Pods *Pods

	// document is the case or the step.
	document  *source.Document
	active    []expectation
	completed []Completion
	unknown   []string
}

// Position returns where the case or the step begins.
func (e *Event) Position() diag.Position {
	return e.document.Position("")
}

// Enabled returns the ruleset with the rules that the test enables turned on.
func (t *Test) Enabled(ruleSet *v1alpha1.OperationRuleSet) *v1alpha1.OperationRuleSet {
	if len(t.enable) == 0 {
		return ruleSet
	}
	ruleSet = ruleSet.DeepCopy()
	for i := range ruleSet.Spec.Rules {
		if rule := &ruleSet.Spec.Rules[i]; slices.Contains(t.enable, rule.Operation) {
			rule.Disabled = false
		}
	}
	return ruleSet
}
