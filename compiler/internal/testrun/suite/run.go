package suite

import (
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// Runner runs tests against one ruleset. It is not safe for concurrent use.
type Runner struct {
	ruleSet *v1alpha1.OperationRuleSet
	cache   *program.Cache
	// variants holds the ruleset as each list of enabled operations makes it.
	variants map[string]variant
}

type variant struct {
	spec    *v1alpha1.OperationRuleSetSpec
	program *program.Program
}

// Result is how a test went.
type Result struct {
	// Failure is nil if the test passed.
	Failure *Failure
	// Seen holds, by each rule's index, the verdicts that the test saw it give.
	Seen []Seen
}

// Seen says which of the two decided verdicts a rule has given.
type Seen struct {
	Match, NoMatch bool
}

// NewRunner returns a runner that compiles through cache.
func NewRunner(ruleSet *v1alpha1.OperationRuleSet, cache *program.Cache) *Runner {
	return &Runner{ruleSet: ruleSet, cache: cache, variants: map[string]variant{}}
}

// Run runs a test up to its first event that goes wrong.
func (r *Runner) Run(test *Test) Result {
	rules := r.variantFor(test)
	play := func(event *Event) State { return Judge(rules.program, event.Object, event.Pods.Index()) }
	if test.Timeline {
		play = NewPlayer(rules.program, test.Start, test.Debounce).Play
	}
	result := Result{Seen: make([]Seen, len(rules.spec.Rules))}
	var object map[string]any
	for i := range test.Events {
		event := &test.Events[i]
		state := play(event)
		differences := event.Compare(objects(state.Active), objects(state.Completed))
		if state.Result != nil {
			object = event.Object
			differences = append(differences, event.compareEvaluation(state.Result)...)
			result.see(rules.spec.Rules, state.Result.Rules)
		}
		if len(differences) > 0 {
			result.Failure = &Failure{test: test, event: i, differences: differences, rules: rules, object: object, state: state}
			break
		}
	}
	return result
}

func (r *Runner) variantFor(test *Test) variant {
	key := strings.Join(test.enable, "\x00")
	found, ok := r.variants[key]
	if !ok {
		ruleSet := test.Enabled(r.ruleSet)
		found = variant{spec: &ruleSet.Spec, program: r.cache.Compile(ruleSet)}
		r.variants[key] = found
	}
	return found
}

func (r Result) see(rules []v1alpha1.Rule, verdicts []program.Verdict) {
	for i, verdict := range verdicts {
		if !rules[i].Disabled {
			r.Seen[i] = r.Seen[i].Or(Seen{Match: verdict == program.Match, NoMatch: verdict == program.NoMatch})
		}
	}
}

// Or returns what either has seen.
func (s Seen) Or(other Seen) Seen {
	return Seen{Match: s.Match || other.Match, NoMatch: s.NoMatch || other.NoMatch}
}

// objects returns the records as the operator would store them, which is what tests assert on.
func objects(records []lifecycle.Record) []*v1alpha1.InFlightOperation {
	operations := make([]*v1alpha1.InFlightOperation, len(records))
	for i, record := range records {
		operations[i] = record.Object(1)
	}
	return operations
}
