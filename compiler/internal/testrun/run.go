// Package testrun is what `ifoctl test` does: it finds suites, lints the rulesets
// they are about, runs them, and measures how well they cover the rules.
package testrun

import (
	"regexp"
	"slices"

	"github.com/inflightops/inflightops/compiler/internal/check/lint"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// Codes of findings about a run.
const (
	codeFailed       diag.Code = "test-failed"
	codeUncovered    diag.Code = "uncovered"
	codeSurvived     diag.Code = "mutant-survived"
	codeBelowMinimum diag.Code = "below-minimum"
)

// Options say which tests run and what is asked of them. The zero value runs all, and accepts there being none.
type Options struct {
	// Filter, if not nil, keeps the tests whose name, or "RULESET/NAME", it matches.
	Filter *regexp.Regexp
	// RequireTests makes it an error if no test runs.
	RequireTests bool
	Mutate       bool
	// MinCoverage and MinKilled are percentages.
	MinCoverage, MinKilled float64
}

// selects reports whether a test of the named ruleset or guard is to run.
func (o Options) selects(owner, name string) bool {
	return o.Filter == nil || o.Filter.MatchString(name) || o.Filter.MatchString(owner+"/"+name)
}

// Run lints the selected rulesets and runs the selected suites. Whatever goes wrong is in the report.
func (s *Selection) Run(options Options) *report.Report {
	result := &report.Report{RuleSets: len(s.ruleSets), Guards: len(s.guards), Findings: slices.Clone(s.faults)}
	if s.project == nil {
		return result
	}
	result.Project = s.project.Config.File
	subjects := s.check(result, options)
	s.runPinned(result, options)

	if len(result.Cases) == 0 && options.RequireTests && !result.Failed() {
		result.Findings = append(result.Findings, nothingRan(options))
	}
	s.measure(result, subjects, options)
	return result
}

// check adds the findings of lint and the suites' cases to the report, and returns what the suites saw of each ruleset.
func (s *Selection) check(result *report.Report, options Options) []*tested {
	result.Findings = append(result.Findings, lint.Check(s.ruleSets, s.project.Schemas, s.project.Programs, s.project.Config.Lint.Enable...)...)
	result.Findings = append(result.Findings, lint.CheckGuards(s.guards, s.project.Known(), s.project.Schemas)...)

	// Each kind of suite adds its cases and findings here.
	subjects := s.runRuleTests(result, options)
	s.runGuardTests(result, options)
	return subjects
}

func nothingRan(options Options) diag.Diagnostic {
	if options.Filter != nil {
		return diag.Errorf(diag.Position{}, diag.Unreadable, "--run %q matches no test", options.Filter)
	}
	return diag.Errorf(diag.Position{}, diag.Unreadable, "found no suite to run; suites are testdata/**/*_test.yaml, or where ifoctl.yaml says")
}

// measure adds coverage and mutation. Gaps are listed only if all tests pass, since a failed test leaves misleading gaps.
func (s *Selection) measure(result *report.Report, subjects []*tested, options Options) {
	passed := !result.Failed()
	var gaps diag.List
	result.Coverage, gaps = measureCoverage(subjects)
	if !passed {
		if options.Mutate {
			result.Findings = append(result.Findings, diag.Notef(diag.Position{}, diag.Skipped, "no mutants are tried until every test passes"))
		}
		return
	}
	if options.Filter == nil || options.MinCoverage > 0 {
		result.Findings = append(result.Findings, gaps...)
	}
	result.Findings = append(result.Findings, require(result.Coverage, options.MinCoverage, "--min-coverage", "rules are covered")...)
	if options.Mutate {
		result.Mutation, gaps = measureMutation(subjects, s.project.Programs)
		result.Findings = slices.Concat(result.Findings, gaps, require(result.Mutation, options.MinKilled, "--min-killed", "mutations are noticed"))
	}
}
