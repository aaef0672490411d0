package suite

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// Run checks the request against a guard's policy, with the records that the operator would write.
// It returns where and how the case fails, or "" if it passes.
func (t *LoadedGuardCase) Run(admission *guard.Admission, cache *program.Cache) (diag.Position, string) {
	var operations []*v1alpha1.InFlightOperation
	for _, subject := range t.subjects {
		runner := NewRunner(subject.ruleSet.OperationRuleSet, cache)
		if failure := runner.Run(subject.test).Failure; failure != nil {
			return failure.Position(), failure.Describe(subject.ruleSet.Document)
		}
		player := NewPlayer(runner.variantFor(subject.test).program, DefaultStart(), DefaultDebounce)
		operations = append(operations, storedObjects(player.Play(&subject.test.Events[0]).Active)...)
	}

	var refusals, passes []string
	for _, operation := range operations {
		subject := operation.Spec.Subject
		name := fmt.Sprintf("%s on %s %s", operation.Spec.Operation, subject.Kind, path.Join(subject.Namespace, subject.Name))
		switch verdict := admission.Review(t.request, operation); {
		case verdict.Err != nil:
			return t.Document.Position("expect"), fmt.Sprintf("the guard fails beside %s, which a cluster would silently ignore\n%v", name, verdict.Err)
		case verdict.Refusal != "":
			refusals = append(refusals, verdict.Refusal)
		default:
			passes = append(passes, name+": "+verdict.Why)
		}
	}
	explained := func(problem string, lines []string) string {
		return strings.Join(append([]string{problem}, lines...), "\n")
	}
	switch {
	case t.Expect == Allowed && len(refusals) > 0:
		return t.Document.Position("expect"), explained("the request is refused", refusals)
	case t.Expect == Refused && len(refusals) == 0:
		return t.Document.Position("expect"), explained("the request is allowed", passes)
	case t.Expect == Refused && !slices.ContainsFunc(refusals, func(refusal string) bool { return strings.Contains(refusal, t.Message) }):
		return t.Document.Position("message"), explained("the refusal says something else", refusals)
	}
	return diag.Position{}, ""
}

// storedObjects adds the metadata that an API server would.
func storedObjects(records []lifecycle.Record) []*v1alpha1.InFlightOperation {
	operations := objects(records)
	for _, operation := range operations {
		operation.UID, operation.ResourceVersion, operation.Generation = "record", "1", 1
		operation.CreationTimestamp.Time = DefaultStart()
	}
	return operations
}
