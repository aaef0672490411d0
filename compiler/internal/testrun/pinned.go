package testrun

import (
	"slices"

	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report"
)

// addPinnedSuites adds the suites that came with the selected packs. A repository's testdata holds those of its other packs too.
func (s *Selection) addPinnedSuites() {
	for _, pack := range s.project.Packs {
		if pack.Tree == nil {
			continue
		}
		found := newSelection()
		found.readSuites(pack.Tree.Find("."))
		s.faults = append(s.faults, found.faults...)
		for kind, documents := range found.suites {
			s.suites[kind] = append(s.suites[kind], ownedBy(ruleset.Packs{pack}, documents)...)
		}
	}
}

func ownedBy(packs ruleset.Packs, documents []*source.Document) []*source.Document {
	return slices.DeleteFunc(slices.Clone(documents), func(document *source.Document) bool { return !holdsOwner(packs, document) })
}

// selectPinned gives each pinned pack a selection of its own, and hands it the project's suites that are about it.
// Unless whole, the packs' own suites are left out, and so is a pack that then has none.
func (s *Selection) selectPinned(whole bool) {
	var all ruleset.Packs
	for _, p := range s.project.Pinned {
		part := s.ofPinned(p)
		if whole {
			part.addPinnedSuites()
		}
		if whole || len(part.suites) > 0 {
			s.pinned = append(s.pinned, part)
		}
		all = append(all, p.Packs...)
	}
	for kind, documents := range s.suites {
		s.suites[kind] = slices.DeleteFunc(documents, func(document *source.Document) bool {
			return holdsOwner(all, document) && !holdsOwner(s.project.Packs, document)
		})
	}
}

func (s *Selection) ofPinned(p *project.Project) *Selection {
	part := newSelection()
	part.project, part.ruleSets, part.guards = p, p.Packs.RuleSets(), p.Packs.Guards()
	for kind, documents := range s.suites {
		for _, document := range ownedBy(p.Packs, documents) {
			if !holdsOwner(s.project.Packs, document) {
				part.suites[kind] = append(part.suites[kind], document)
			}
		}
	}
	return part
}

// runPinned adds the pinned packs' findings and cases. Coverage and mutants are for their authors to measure.
func (s *Selection) runPinned(result *report.Report, options Options) {
	for _, part := range s.pinned {
		result.RuleSets, result.Guards = result.RuleSets+len(part.ruleSets), result.Guards+len(part.guards)
		result.Findings = append(result.Findings, part.faults...)
		part.check(result, options)
		s.Inputs = append(s.Inputs, part.Inputs...)
	}
}

// Parts returns the selection and then those of its pinned packs.
func (s *Selection) Parts() []*Selection { return append([]*Selection{s}, s.pinned...) }

// OfPack selects one of a project's own packs, with the project's suites for it.
func OfPack(p *project.Project) *Selection {
	s := newSelection()
	s.project, s.ruleSets, s.guards = p, p.Packs.RuleSets(), p.Packs.Guards()
	s.addSuitesOfSelected()
	return s
}

// SuiteFiles returns the names of the files that hold the selected suites.
func (s *Selection) SuiteFiles() []string {
	var names []string
	for _, kind := range suiteKinds() {
		for _, document := range s.suites[kind] {
			names = append(names, document.File)
		}
	}
	return names
}
