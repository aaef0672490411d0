package testrun

import (
	"slices"
	"strings"
	"time"

	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/internal/parallel"
	"github.com/inflightops/inflightops/internal/text"
)

// guardOf returns the selected guard that a suite names, or nil.
func (s *Selection) guardOf(document *source.Document) *guard.Guard {
	if i := slices.IndexFunc(s.guards, func(g *guard.Guard) bool { return g.Name() == document.String("guard") }); i >= 0 {
		return s.guards[i]
	}
	return nil
}

// runGuardTests adds the GuardTest suites' faults and cases to the report.
func (s *Selection) runGuardTests(result *report.Report, options Options) {
	type part struct {
		suite.GuardSuite
		cases []report.Case
	}
	documents := s.suites[suite.GuardKind]
	for _, p := range parallel.Map(documents, func(document *source.Document) (p part) {
		g := s.guardOf(document)
		if g == nil {
			p.Faults = diag.List{s.noGuard(document)}
			return p
		}
		// Every case would fail for the one reason that lint gives.
		admission, err := g.Admission()
		if len(g.Problems) > 0 || err != nil || admission.Err() != nil {
			p.Faults = diag.List{diag.Errorf(g.Document.Position("metadata.name"), diag.Skipped, "the tests of %s cannot run until it compiles", g.Name())}
			return p
		}
		p.GuardSuite = suite.LoadGuard(document, g, s.project.Known(), s.project.Schemas)
		for _, loaded := range p.Cases {
			if options.selects(g.Name(), loaded.Name) {
				p.cases = append(p.cases, s.runGuardCase(g, admission, loaded))
			}
		}
		return p
	}) {
		s.Inputs = append(s.Inputs, p.Fixtures...)
		result.Findings, result.Cases = append(result.Findings, p.Faults...), append(result.Cases, p.cases...)
	}

	for _, g := range s.guards {
		tested := slices.ContainsFunc(documents, func(document *source.Document) bool { return s.guardOf(document) == g })
		// A shipped guard is tested where it is written.
		if !tested && options.Filter == nil && !strings.HasPrefix(g.Document.File, ruleset.BuiltinPrefix) {
			result.Findings = append(result.Findings, diag.Notef(g.Document.Position("metadata.name"), codeUncovered, "no suite tests %s", g.Name()))
		}
	}
}

func (s *Selection) runGuardCase(g *guard.Guard, admission *guard.Admission, loaded *suite.LoadedGuardCase) report.Case {
	began := time.Now()
	at, failure := loaded.Run(admission, s.project.Programs)
	entry := report.Case{Position: loaded.Document.Position(""), Guard: g.Name(), Name: loaded.Name, Duration: time.Since(began)}
	if failure != "" {
		entry.Failures = diag.List{diag.Errorf(at, codeFailed, "%s", failure)}
	}
	return entry
}

func (s *Selection) noGuard(document *source.Document) diag.Diagnostic {
	name := document.String("guard")
	if name == "" {
		return diag.Errorf(document.Position("guard"), diag.MissingKey, "guard is required: the name of the guard under test")
	}
	var names []string
	for _, g := range s.project.Packs.Guards() {
		names = append(names, g.Name())
	}
	return diag.Errorf(document.Position("guard"), diag.UnknownGuard, "there is no guard %q%s", name, text.DidYouMean(name, names))
}
