// Package report prints findings and test cases as text, JSON, JUnit, SARIF or GitHub annotations.
package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// Report is the result of a run of lint or test.
type Report struct {
	// Project is the project's file, if it has one. SARIF puts the findings there that are about no file.
	Project string
	// RuleSets and Guards are how many were checked.
	RuleSets, Guards int
	// Findings are what is wrong outside any one case.
	Findings diag.List
	Cases    []Case
	// Coverage counts the rules that were seen both matching and not matching. It is nil if no suites ran.
	Coverage *Tally
	// Mutation counts the changes to rules that a case noticed. It is nil if none were tried.
	Mutation *Tally
	// Strict makes warnings fail.
	Strict bool
	// Verbose makes the text format list the cases that passed.
	Verbose bool
}

// Case is one case or timeline of a suite. It passed if it has no failures.
type Case struct {
	diag.Position
	// A case tests a ruleset or a guard.
	RuleSet string `json:"ruleSet,omitempty"`
	Guard   string `json:"guard,omitempty"`
	Name    string `json:"name"`
	// Failures may have messages of several lines.
	Failures diag.List     `json:"failures,omitempty"`
	Duration time.Duration `json:"-"`
}

func (c Case) owner() string { return cmp.Or(c.RuleSet, c.Guard) }

// Tally is a part of a whole.
type Tally struct {
	Hit   int `json:"hit"`
	Total int `json:"total"`
}

// Percent returns the part as a percentage. If the whole is zero, it returns 100.
func (t Tally) Percent() float64 {
	if t.Total == 0 {
		return 100
	}
	return 100 * float64(t.Hit) / float64(t.Total)
}

// Failed reports whether a case or a finding fails the run.
func (r *Report) Failed() bool { return r.failedCases() > 0 || r.Findings.Fails(r.Strict) }

// Incomplete reports whether some input could not be read, so that the run could not tell.
func (r *Report) Incomplete() bool {
	return slices.ContainsFunc(r.diagnostics(), func(d diag.Diagnostic) bool { return d.Code == diag.Unreadable })
}

func (r *Report) failedCases() int {
	failed := 0
	for _, c := range r.Cases {
		if len(c.Failures) > 0 {
			failed++
		}
	}
	return failed
}

// diagnostics returns the findings, then the failures under their cases' names, for formats that have no cases.
func (r *Report) diagnostics() diag.List {
	all := r.Findings.Sorted()
	for _, c := range r.Cases {
		for _, failure := range c.Failures {
			failure.Message = c.Name + ": " + failure.Message
			all = append(all, failure)
		}
	}
	return all
}

// Format is a way to print a report. The zero value is Text.
type Format string

// The formats.
const (
	Text   Format = "text"
	JSON   Format = "json"
	JUnit  Format = "junit"
	SARIF  Format = "sarif"
	GitHub Format = "github"
)

// Formats returns the names of the formats.
func Formats() []string {
	return []string{string(Text), string(JSON), string(JUnit), string(SARIF), string(GitHub)}
}

// Write prints the report.
func (r *Report) Write(w io.Writer, format Format) error {
	switch format {
	case JSON:
		return r.writeJSON(w)
	case JUnit:
		return r.writeJUnit(w)
	case SARIF:
		return r.writeSARIF(w)
	case GitHub:
		return r.writeGitHub(w)
	}
	return r.writeText(w)
}

func (r *Report) checked() string {
	if r.Guards == 0 {
		return text.Count(r.RuleSets, "ruleset")
	}
	return text.Count(r.RuleSets, "ruleset") + ", " + text.Count(r.Guards, "guard")
}

// summary is the last line of the formats that people read.
func (r *Report) summary() string {
	findings := r.Findings.Sorted()
	parts := []string{fmt.Sprintf("%s: %s, %s", r.checked(),
		text.Count(findings.Count(diag.Error), "error"), text.Count(findings.Count(diag.Warning), "warning"))}
	if len(r.Cases) > 0 || r.Coverage != nil {
		parts = append(parts, fmt.Sprintf("%s: %d passed, %d failed", text.Count(len(r.Cases), "case"), len(r.Cases)-r.failedCases(), r.failedCases()))
	}
	if r.Coverage != nil {
		parts = append(parts, fmt.Sprintf("%d of %s covered", r.Coverage.Hit, text.Count(r.Coverage.Total, "rule")))
	}
	if r.Mutation != nil {
		parts = append(parts, fmt.Sprintf("%d of %s noticed", r.Mutation.Hit, text.Count(r.Mutation.Total, "mutation")))
	}
	verdict := "ok"
	if r.Failed() {
		verdict = "FAIL"
	}
	return verdict + "  " + strings.Join(parts, "; ")
}
