package report_test

import (
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// unruly holds what each format gives a meaning to.
const unruly = "50% <b>&]]> \x1b[2J\u202e\r[a](b)\n::error::second line"

func failing() *report.Report {
	at := diag.Position{File: "my rules/a,b.yaml", Line: 3, Column: 7, Text: "a:\t世界 x"}
	return &report.Report{
		RuleSets: 1,
		Findings: diag.List{diag.Warningf(at, diag.EmptyAll, "mind this"), diag.Notef(diag.Position{}, diag.Untyped, "by the way")},
		Cases: []report.Case{
			{Position: at, RuleSet: "r", Name: "good"},
			{Position: at, RuleSet: "r", Name: "bad", Failures: diag.List{diag.Errorf(diag.Position{File: "t.yaml", Line: 9}, diag.InvalidValue, "%s", unruly)}},
		},
		Coverage: &report.Tally{Hit: 1, Total: 2},
	}
}

func write(t *testing.T, r *report.Report, format report.Format) string {
	t.Helper()
	var out strings.Builder
	NewWithT(t).Expect(r.Write(&out, format)).To(Succeed())
	return out.String()
}

func TestTextPutsTheCaretUnderTheCharacter(t *testing.T) {
	NewWithT(t).Expect(write(t, failing(), report.Text)).To(Equal(`note: by the way [untyped]
my rules/a,b.yaml:3:7: warning: mind this [empty-all]
   3 | a: 世界 x
     |         ^
--- FAIL: r: bad
t.yaml:9: error: 50% <b>&]]> \x1b[2J\u202e\r[a](b) [invalid-value]
     | ::error::second line
FAIL  1 ruleset: 0 errors, 1 warning; 2 cases: 1 passed, 1 failed; 1 of 2 rules covered
`))
}

func TestALongLineIsCutAroundTheCaret(t *testing.T) {
	padding := strings.Repeat("a", 5000)
	r := &report.Report{Findings: diag.List{diag.Errorf(diag.Position{File: "a.json", Line: 1, Column: 5001, Text: padding + "X" + padding}, diag.WrongType, "here")}}
	lines := strings.Split(write(t, r, report.Text), "\n")
	g := NewWithT(t)
	g.Expect(len(lines[1])).To(BeNumerically("<", 250))
	g.Expect(strings.Index(lines[2], "^")).To(Equal(strings.Index(lines[1], "X")))
}

func TestGitHubGetsOneCommandPerFinding(t *testing.T) {
	NewWithT(t).Expect(write(t, failing(), report.GitHub)).To(HavePrefix(`::notice title=untyped::by the way
::warning file=my rules/a%2Cb.yaml,line=3,col=7,title=empty-all::mind this
::error file=t.yaml,line=9,col=1,title=invalid-value::bad: 50%25 <b>&]]> \x1b[2J\u202e\r[a](b)%0A::error::second line
FAIL `))
}

func TestJSONKeepsMessagesExactly(t *testing.T) {
	g := NewWithT(t)
	out := write(t, failing(), report.JSON)
	g.Expect(json.Valid([]byte(out))).To(BeTrue())
	g.Expect(gjson.Get(out, "cases.1.failures.0.message").Str).To(Equal(unruly))
	g.Expect(gjson.Get(out, "[passed,cases.#.passed,findings.1.column,coverage]").Raw).To(MatchJSON(`[false, [true, false], 7, {"hit": 1, "total": 2}]`))
	g.Expect(write(t, &report.Report{}, report.JSON)).To(MatchJSON(`{"passed": true, "ruleSets": 0, "findings": [], "cases": []}`))
}

func TestSARIFLocatesResultsByURI(t *testing.T) {
	g := NewWithT(t)
	run := gjson.Get(write(t, failing(), report.SARIF), "runs.0")
	g.Expect(run.Get("results.#.level").Raw).To(MatchJSON(`["note", "warning", "error"]`))
	g.Expect(run.Get("results.#.ruleId").Raw).To(MatchJSON(run.Get("tool.driver.rules.#.id").Raw))
	g.Expect(run.Get("results.1.locations.0.physicalLocation").Raw).To(MatchJSON(
		`{"artifactLocation": {"uri": "my%20rules/a,b.yaml"}, "region": {"startLine": 3, "startColumn": 7}}`))
	g.Expect(run.Get("results.2.message.text").Str).NotTo(ContainSubstring("[a](b)"))
	g.Expect(gjson.Get(write(t, &report.Report{}, report.SARIF), "runs.0.results").Raw).To(Equal("[]"))
}

func TestEverySARIFResultHasALocation(t *testing.T) {
	for project, want := range map[string]string{"": "ifoctl.yaml", "team/ifoctl.yaml": "team/ifoctl.yaml"} {
		unplaced := &report.Report{Project: project, Findings: diag.List{diag.Errorf(diag.Position{}, diag.Unreadable, "found no suite")}}
		NewWithT(t).Expect(gjson.Get(write(t, unplaced, report.SARIF), "runs.0.results.0.locations.0.physicalLocation").Raw).To(MatchJSON(
			`{"artifactLocation": {"uri": "` + want + `"}, "region": {"startLine": 1}}`))
	}
}

func TestJUnitFailsExactlyWhenTheRunDoes(t *testing.T) {
	warned := diag.List{diag.Warningf(diag.Position{}, diag.EmptyAll, "mind this")}
	for name, c := range map[string]struct {
		report          *report.Report
		tests, failures int
	}{
		"nothing":            {&report.Report{}, 1, 0},
		"a warning":          {&report.Report{Findings: warned}, 1, 0},
		"a warning, strict":  {&report.Report{Findings: warned, Strict: true}, 1, 1},
		"a case that failed": {failing(), 3, 1},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var document struct {
				Tests    int      `xml:"tests,attr"`
				Failures int      `xml:"failures,attr"`
				Texts    []string `xml:"testsuite>testcase>failure"`
			}
			g.Expect(xml.Unmarshal([]byte(write(t, c.report, report.JUnit)), &document)).To(Succeed())
			g.Expect([]int{document.Tests, document.Failures, len(document.Texts)}).To(Equal([]int{c.tests, c.failures, c.failures}))
			g.Expect(c.report.Failed()).To(Equal(c.failures > 0))
		})
	}
}
