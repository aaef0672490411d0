package lint

import (
	"slices"

	"github.com/inflightops/inflightops/compiler/internal/check/typecheck"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// findings collects what is wrong with one document.
type findings struct {
	document *source.Document
	// problems are what decoding found.
	problems diag.List
	found    diag.List
	// refused lists the fields that have a finding which cannot be suppressed.
	refused []string
}

func newFindings(document *source.Document, problems diag.List) findings {
	return findings{document: document, problems: problems, found: slices.Clone(problems)}
}

func (c *findings) add(field string, finding diag.Diagnostic) {
	c.found = append(c.found, finding)
	if !Suppressible(finding.Code) {
		c.refused = append(c.refused, field)
	}
}

func (c *findings) errorf(field string, code diag.Code, format string, args ...any) {
	c.add(field, diag.Errorf(c.document.Position(field), code, format, args...))
}

// require reports a field that has no value, unless decoding has already said why.
func (c *findings) require(field string, present bool) bool {
	if present {
		return true
	}
	at := c.document.Position(field)
	if slices.ContainsFunc(c.problems, func(d diag.Diagnostic) bool { return d.Code == diag.InvalidValue && d.Position == at }) {
		c.refused = append(c.refused, field)
	} else {
		c.errorf(field, diag.MissingKey, "%s is required", field)
	}
	return false
}

func (c *findings) addFindings(all []typecheck.Finding) {
	for _, f := range all {
		c.add(f.Field, c.diagnostic(f))
	}
}

func (c *findings) diagnostic(f typecheck.Finding) diag.Diagnostic {
	return diag.Diagnostic{Position: c.document.PositionIn(f.Field, f.Offset), Severity: f.Severity, Code: f.Code, Message: f.Message}
}
