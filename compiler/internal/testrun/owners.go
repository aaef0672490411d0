package testrun

import (
	"errors"
	"slices"
	"sync"

	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
)

// addSuitesOfSelected adds the project's suites, except those of rulesets and guards that are not selected.
// A suite that names an unknown ruleset or guard is kept and reported, since the name may be a typo for a selected one.
func (s *Selection) addSuitesOfSelected() {
	given := slices.Concat(s.suites[suite.Kind], s.suites[suite.GuardKind])
	s.addProjectSuites()
	configured := sync.OnceValues(func() (ruleset.Packs, error) { return ruleset.Load(s.project.Config.Rules, nil) })
	shipped := sync.OnceValue(ruleset.Shipped)
	for _, kind := range suiteKinds() {
		s.suites[kind] = slices.DeleteFunc(s.suites[kind], func(document *source.Document) bool {
			if slices.Contains(given, document) || holdsOwner(s.project.Packs, document) {
				return false
			}
			packs, err := configured()
			if holdsOwner(packs, document) || holdsOwner(shipped(), document) {
				return true
			}
			pinned, pinnedErr := s.project.PinnedPacks()
			if holdsOwner(pinned, document) {
				return true
			}
			s.fail(errors.Join(err, pinnedErr)) // The owner may be in a file that could not be read.
			return false
		})
	}
}

// holdsOwner reports whether the packs have the ruleset or the guard that a suite names.
func holdsOwner(packs ruleset.Packs, document *source.Document) bool {
	if document.Kind() == suite.GuardKind {
		return slices.ContainsFunc(packs.Guards(), func(g *guard.Guard) bool { return g.Name() == document.String("guard") })
	}
	return slices.ContainsFunc(packs.RuleSets(), func(set *ruleset.RuleSet) bool { return set.Name == document.String("ruleSet") })
}
