package lint

import (
	"strings"
	"unicode/utf8"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/check/typecheck"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/runtime/program"
)

// ForRunning returns the findings that matter to a command that goes on to evaluate the rules. Those are the errors, since
// a wrong rule finds nothing and the cluster then looks idle. Errors that still let the rule run become warnings.
func ForRunning(findings diag.List) diag.List {
	var kept diag.List
	for _, finding := range findings {
		if finding.Severity != diag.Error {
			continue
		}
		if Suppressible(finding.Code) && finding.Code != diag.UnknownResource {
			finding.Severity = diag.Warning
		}
		kept = append(kept, finding)
	}
	return kept
}

// Expression checks an expression that stands in no file, and may have any result.
func Expression(source string, variables []v1alpha1.Variable, subject *schema.Node, programs *program.Cache) diag.List {
	const name = "<expression>"
	types := typecheck.New(subject, variableNames(variables))
	for _, variable := range variables {
		// What is wrong with a variable is for the lint of its ruleset to say.
		code, _ := programs.Expression(variable.Expression)
		types.Variable(variable.Name, typecheck.Expression{Code: code})
	}
	expression, findings := compile(programs, name, source)
	types.Variable("", expression)

	var found diag.List
	for _, f := range append(findings, types.Findings...) {
		if f.Field == name {
			found = append(found, diag.Diagnostic{Position: positionIn(name, source, f.Offset), Severity: f.Severity, Code: f.Code, Message: f.Message})
		}
	}
	return found
}

func positionIn(name, source string, offset int) diag.Position {
	at := diag.Position{File: name}
	for line := range strings.SplitSeq(source, "\n") {
		at.Line, at.Column, at.Text = at.Line+1, offset+1, line
		if offset -= utf8.RuneCountInString(line) + 1; offset < 0 {
			break
		}
	}
	return at
}
