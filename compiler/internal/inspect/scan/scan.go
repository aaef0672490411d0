// Package scan finds the operations in flight in files or in a cluster, without the operator.
// `ifoctl scan` prints them, and `ifoctl check` hands them to the gate as evidence.
package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/utils/clock"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/check/lint"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// Result is what a scan found.
type Result struct {
	Operations []Operation
	// Findings of severity Error mean that there may be more operations than were found.
	Findings diag.List
	// Objects counts those that a ruleset targets.
	Objects int

	// gaps say, for a check, what each of those errors leaves unknown.
	gaps []gate.Gap
	// skipped has a name for each resource, file or object that was passed over.
	skipped map[skipError][]string
	// nodes and namespaces have the names that files showed to exist.
	nodes, namespaces []string
}

// gapIn returns a gap that is narrowed to one namespace, unless that is empty.
func gapIn(namespace string, doubt gate.Doubt) gate.Gap {
	if namespace == "" {
		return gate.Gap{Doubt: doubt}
	}
	return gate.Gap{Doubt: doubt, Namespaces: []string{namespace}}
}

func (r *Result) addGap(doubt gate.Doubt, namespace string) {
	r.gaps = append(r.gaps, gapIn(namespace, doubt))
}

// addUnreadable adds findings whose errors leave everything in doubt.
func (r *Result) addUnreadable(findings diag.List) {
	r.Findings = append(r.Findings, findings...)
	for _, finding := range findings {
		if finding.Severity == diag.Error {
			r.addGap(Unreadable(finding), "")
		}
	}
}

// Operation is an operation in flight.
type Operation struct {
	lifecycle.Record
	// Source is the file that holds the subject, or empty for a cluster.
	Source string

	// podsUnknown says why some of its pods are unknown, if they are.
	podsUnknown error
}

// Scanner applies a project's rules.
type Scanner struct {
	rules     []rules
	schemas   *schema.Catalog
	namespace string
	clock     clock.PassiveClock
	// faults are what is wrong with the rules themselves.
	faults    diag.List
	needsPods func() bool
}

// rules is a ruleset, compiled when its first subject turns up.
type rules struct {
	*ruleset.RuleSet
	program func() *program.Program
}

// New returns a scanner of one namespace or, given "", of all objects.
func New(p *project.Project, namespace string, clock clock.PassiveClock) *Scanner {
	s := &Scanner{schemas: p.Schemas, namespace: namespace, clock: clock}
	sets := p.Packs.RuleSets()
	for _, set := range sets {
		s.rules = append(s.rules, rules{set, sync.OnceValue(func() *program.Program { return p.Programs.Compile(set.OperationRuleSet) })})
	}
	s.needsPods = sync.OnceValue(func() bool {
		return slices.ContainsFunc(s.rules, func(set rules) bool { return set.program().NeedsPods() })
	})
	if slices.ContainsFunc(p.Packs, func(pack *ruleset.Pack) bool { return !pack.Builtin() }) {
		s.faults = lint.ForRunning(lint.Check(sets, p.Schemas, p.Programs))
	}
	if len(sets) == 0 {
		s.faults = diag.List{diag.Errorf(diag.Position{}, diag.Unreadable, "the rules hold guards, but no ruleset to scan with")}
	}
	return s
}

// judge adds one object's operations. Each gets a tracker of its own, because dumps lack or repeat UIDs.
func (s *Scanner) judge(into *Result, object map[string]any, applicable []rules, source string, position func() diag.Position) {
	subject := lifecycle.SubjectOf(object)
	results := make([]*program.Result, len(applicable))
	for i, set := range applicable {
		results[i] = set.program().Evaluate(object)
		for _, failure := range results[i].Failures {
			about := fmt.Sprintf("%s of %s %s", failure.Operation, subject.Kind, strings.TrimPrefix(subject.Namespace+"/"+subject.Name, "/"))
			finding := diag.Errorf(position(), diag.UnknownVerdict, "%s is unknown: %v (%s, %s)", about, failure.Err, set.Name, failure.Field)
			if failure.Detail {
				finding = diag.Warningf(position(), diag.FailedDetail, "%s lacks a detail: %v (%s, %s)", about, failure.Err, set.Name, failure.Field)
			} else {
				into.addGap(gate.Doubt{Reason: gate.RuleSetDegraded, RuleSet: set.Name, Message: finding.Message, Remedy: "Fix the rule or the object."}, subject.Namespace)
			}
			into.Findings = append(into.Findings, finding)
		}
	}
	tracker := lifecycle.NewTracker(s.clock, 0)
	tracker.Observe(subject, results...)
	for _, record := range tracker.Active() {
		into.Operations = append(into.Operations, Operation{Record: record, Source: source})
	}
	into.Objects++
}

func (s *Scanner) combine(parts []Result) *Result {
	all := &Result{}
	all.addUnreadable(s.faults)
	for _, part := range parts {
		all.Operations = append(all.Operations, part.Operations...)
		all.Findings = append(all.Findings, part.Findings...)
		all.Objects += part.Objects
		all.gaps, all.nodes, all.namespaces = append(all.gaps, part.gaps...), append(all.nodes, part.nodes...), append(all.namespaces, part.namespaces...)
		for reason, names := range part.skipped {
			all.skip(reason, names...)
		}
	}
	slices.SortStableFunc(all.Operations, func(a, b Operation) int {
		return cmp.Or(
			strings.Compare(a.Subject.Kind, b.Subject.Kind),
			strings.Compare(a.Subject.Namespace, b.Subject.Namespace),
			strings.Compare(a.Subject.Name, b.Subject.Name),
			strings.Compare(a.Operation, b.Operation),
		)
	})
	return all
}

// scanned yields the operations as the operator would write them. Those that would share a name get increasing sequence numbers.
func (r *Result) scanned(yield func(view.Scanned) bool) {
	sequences := map[string]int{}
	for _, operation := range r.Operations {
		first := operation.Name(1)
		sequences[first]++
		if !yield(view.Scanned{InFlightOperation: operation.Object(sequences[first]), File: operation.Source}) {
			return
		}
	}
}

func (r *Result) manifests() []*v1alpha1.InFlightOperation {
	objects := make([]*v1alpha1.InFlightOperation, 0, len(r.Operations))
	for operation := range r.scanned {
		objects = append(objects, operation.InFlightOperation)
	}
	return objects
}
