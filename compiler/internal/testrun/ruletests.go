package testrun

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/internal/parallel"
	"github.com/inflightops/inflightops/internal/text"
)

// Loaded is a RuleTest suite together with its ruleset.
type Loaded struct {
	suite.Suite
	// RuleSet is nil if there is none of the name. That is among the Faults.
	RuleSet *ruleset.RuleSet
}

// RuleTests loads the selected RuleTest suites.
func (s *Selection) RuleTests() []Loaded {
	byName := map[string]*ruleset.RuleSet{}
	if s.project != nil {
		for _, set := range slices.Backward(s.project.Packs.RuleSets()) {
			byName[set.Name] = set
		}
	}
	return parallel.Map(s.suites[suite.Kind], func(document *source.Document) Loaded {
		name := document.String("ruleSet")
		if set := byName[name]; set != nil && name != "" {
			return Loaded{suite.Load(document, set.OperationRuleSet, s.project.Schemas), set}
		}
		fault := diag.Errorf(document.Position("ruleSet"), diag.UnknownRuleSet,
			"there is no ruleset %q%s", name, text.DidYouMean(name, slices.Collect(maps.Keys(byName))))
		if name == "" {
			fault = diag.Errorf(document.Position("ruleSet"), diag.MissingKey, "ruleSet is required: the name of the ruleset under test")
		}
		return Loaded{Suite: suite.Suite{Faults: diag.List{fault}}}
	})
}

// tested is a ruleset with the tests that are to run on it.
type tested struct {
	*ruleset.RuleSet
	hasSuite bool
	tests    []*suite.Test
	// seen is what the tests saw of each rule.
	seen []suite.Seen
}

func (t *tested) builtin() bool {
	return strings.HasPrefix(t.Document.File, ruleset.BuiltinPrefix)
}

// runRuleTests adds the RuleTest suites' faults and cases to the report, and returns what they saw of each ruleset.
func (s *Selection) runRuleTests(result *report.Report, options Options) []*tested {
	subjects := make([]*tested, len(s.ruleSets))
	bySet := map[*ruleset.RuleSet]*tested{}
	for i, set := range s.ruleSets {
		subjects[i] = &tested{RuleSet: set, seen: make([]suite.Seen, len(set.Spec.Rules))}
		bySet[set] = subjects[i]
	}
	for _, loaded := range s.RuleTests() {
		s.Inputs = append(s.Inputs, loaded.Fixtures...)
		result.Findings = append(result.Findings, loaded.Faults...)
		if subject := bySet[loaded.RuleSet]; subject != nil {
			subject.hasSuite = true
			subject.tests = append(subject.tests,
				slices.DeleteFunc(loaded.Tests, func(test *suite.Test) bool { return !options.selects(subject.Name, test.Name) })...)
		}
	}
	for _, part := range parallel.Map(subjects, s.runTests) {
		result.Findings, result.Cases = append(result.Findings, part.Findings...), append(result.Cases, part.Cases...)
	}
	return subjects
}

func (s *Selection) runTests(subject *tested) (part report.Report) {
	if len(subject.tests) == 0 {
		return part
	}
	// Every test would fail for the one reason that lint gives.
	if len(subject.Problems) > 0 || len(s.project.Programs.Compile(subject.OperationRuleSet).Problems()) > 0 {
		part.Findings = diag.List{diag.Errorf(subject.Document.Position("metadata.name"), diag.Skipped,
			"the tests of %s cannot run until it compiles", subject.Name)}
		return part
	}
	runner := suite.NewRunner(subject.OperationRuleSet, s.project.Programs)
	for _, test := range subject.tests {
		began := time.Now()
		outcome := runner.Run(test)
		entry := report.Case{Position: test.Position, RuleSet: subject.Name, Name: test.Name, Duration: time.Since(began)}
		if failure := outcome.Failure; failure != nil {
			entry.Failures = diag.List{diag.Errorf(failure.Position(), codeFailed, "%s", failure.Describe(subject.Document))}
		} else {
			for i, seen := range outcome.Seen {
				subject.seen[i] = subject.seen[i].Or(seen)
			}
		}
		part.Cases = append(part.Cases, entry)
	}
	return part
}
