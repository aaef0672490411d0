package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/program"
)

// Difference is one way in which what happened is not what a test expects.
type Difference struct {
	// Subject says what differs, such as "operations" or "progress of Starting".
	Subject   string
	Want, Got string

	// key is the key of a case or step that it contradicts, unless that is the list of operations.
	key string
	// causes are the parts of the ruleset that account for it.
	causes []cause
}

// cause is an aspect of an operation: its verdict, or one of its details.
type cause struct {
	operation string
	aspect    string
}

// The aspects that are not keys of an Expected.
const (
	aspectVerdict = "verdict"
	aspectOutcome = "outcome"
)

// Compare checks the operations that are Active after the event, and those that it completed, against what the suite expects.
func (e *Event) Compare(active, completed []*v1alpha1.InFlightOperation) []Difference {
	var want, got []string
	for _, expected := range e.active {
		want = append(want, expected.operation)
	}
	for _, operation := range active {
		got = append(got, operation.Spec.Operation)
	}
	differences := compareSets("operations", "", want, got)
	for _, expected := range e.active {
		at := slices.Index(got, expected.operation)
		if at < 0 {
			continue
		}
		for _, detail := range expected.details {
			if value := detail.got(active[at]); value != detail.want {
				differences = append(differences,
					Difference{detail.key + " of " + expected.operation, detail.want, value, "", []cause{{expected.operation, detail.key}}})
			}
		}
	}
	return append(differences, e.compareCompleted(completed)...)
}

func (e *Event) compareCompleted(completed []*v1alpha1.InFlightOperation) []Difference {
	var got []Completion
	for _, operation := range completed {
		ending := Completion{operation.Spec.Operation, operation.Status.Outcome, operation.Status.SupersededBy}
		if brief := (Completion{Operation: ending.Operation, Outcome: ending.Outcome}); slices.Contains(e.completed, brief) {
			ending = brief
		}
		got = append(got, ending)
	}
	var causes []cause
	for _, ending := range onlyInOne(e.completed, got) {
		causes = append(causes, cause{ending.Operation, aspectVerdict}, cause{ending.Operation, aspectOutcome})
	}
	if len(causes) == 0 && len(got) == len(e.completed) {
		return nil
	}
	return []Difference{{"completions", showSet(e.completed), showSet(got), "completed", causes}}
}

// String returns the completion as failures show it.
func (c Completion) String() string {
	if c.SupersededBy != "" {
		return fmt.Sprintf("%s (%s by %s)", c.Operation, c.Outcome, c.SupersededBy)
	}
	return fmt.Sprintf("%s (%s)", c.Operation, c.Outcome)
}

// compareEvaluation finds what a record does not show: unknown operations and lost details.
func (e *Event) compareEvaluation(result *program.Result) []Difference {
	differences := compareSets("unknown operations", "unknown", e.unknown, Unknown(result))
	for _, failure := range result.Failures {
		if failure.Detail {
			differences = append(differences, Difference{Subject: "detail of " + failure.Operation, Want: "a value, or none",
				Got: "an error: " + failure.Err.Error(), causes: []cause{{failure.Operation, failure.Field}}})
		}
	}
	return differences
}

// Unknown names the operations on which a result has no verdict.
func Unknown(result *program.Result) []string {
	var names []string
	for _, finding := range result.Findings {
		if finding.Verdict == program.Unknown {
			names = append(names, finding.Operation)
		}
	}
	return names
}

func compareSets(subject, key string, want, got []string) []Difference {
	var causes []cause
	for _, operation := range onlyInOne(want, got) {
		causes = append(causes, cause{operation, aspectVerdict})
	}
	if len(causes) == 0 && len(want) == len(got) {
		return nil
	}
	return []Difference{{subject, showSet(want), showSet(got), key, causes}}
}

func onlyInOne[T comparable](a, b []T) []T {
	return slices.DeleteFunc(slices.Concat(a, b), func(item T) bool { return slices.Contains(a, item) && slices.Contains(b, item) })
}

func showSet[T any](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	slices.Sort(texts)
	return "[" + strings.Join(texts, ", ") + "]"
}
