package testrun

import (
	"bytes"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
)

// Selection is the rulesets and suites that a run is about.
type Selection struct {
	// Inputs names the files and folders that were read or looked for. Run adds the fixtures.
	Inputs []string

	// project is nil if it could not be opened.
	project  *project.Project
	ruleSets []*ruleset.RuleSet
	guards   []*guard.Guard
	// suites holds the documents by kind, and read the absolute names of the files searched for them.
	suites map[string][]*source.Document
	read   map[string]bool
	faults diag.List
	// pinned holds a selection for each of the project's pinned packs.
	pinned []*Selection
}

func newSelection() *Selection {
	return &Selection{suites: map[string][]*source.Document{}, read: map[string]bool{}}
}

// Whole selects all of a project.
func Whole(p *project.Project) *Selection {
	s := newSelection()
	s.project, s.ruleSets, s.guards = p, p.Packs.RuleSets(), p.Packs.Guards()
	s.addProjectSuites()
	s.addPinnedSuites()
	s.selectPinned(true)
	return s
}

// Select takes the paths of a command line. Those that hold only suites stand in for the project's
// suites, and those that hold rulesets for its rulesets; whichever is not given is looked up in the project, as far as it is needed.
// A single path that is a project's folder means that project.
func Select(paths []string, options project.Options) *Selection {
	s := newSelection()
	root, paths := project.FindRoot(paths)
	s.Inputs = slices.Concat(paths, options.Rules, options.Schemas, config.Conventional(root.Folder))
	flagged := len(options.Rules)
	for _, path := range paths {
		s.addPath(path, &options)
	}
	rulePaths := len(options.Rules) - flagged
	var err error
	if options.Config, err = root.Config(); err == nil {
		s.Inputs = slices.Concat(s.Inputs, options.Config.Rules, options.Config.Tests, options.Config.Schemas)
		s.project, err = project.Open(options)
	}
	if s.fail(err); s.project == nil {
		return s
	}

	s.ruleSets, s.guards = s.project.Packs.RuleSets(), s.project.Packs.Guards()
	switch {
	case len(paths) > 0 && rulePaths == 0:
		s.selectPinned(false)
		s.ruleSets = slices.DeleteFunc(s.ruleSets, func(set *ruleset.RuleSet) bool {
			return !slices.ContainsFunc(s.suites[suite.Kind], func(d *source.Document) bool { return d.String("ruleSet") == set.Name })
		})
		s.guards = slices.DeleteFunc(s.guards, func(g *guard.Guard) bool {
			return !slices.ContainsFunc(s.suites[suite.GuardKind], func(d *source.Document) bool { return d.String("guard") == g.Name() })
		})
	case len(paths) == 0 && flagged == 0:
		s.addProjectSuites()
		s.selectPinned(true)
	case rulePaths == len(paths):
		s.addSuitesOfSelected()
		s.addPinnedSuites()
	}
	return s
}

func (s *Selection) fail(err error) {
	s.faults = append(s.faults, diag.FromError(err)...)
}

// addPath takes the suites in a path, and adds the path to the options' rules if it holds any.
func (s *Selection) addPath(path string, options *project.Options) {
	if strings.HasPrefix(path, ruleset.BuiltinPrefix) || strings.HasPrefix(path, ruleset.PinnedPrefix) {
		options.Rules = append(options.Rules, path)
		return
	}
	files, err := source.Find(path, options.Stdin)
	if err != nil {
		s.fail(err)
		return
	}
	if holdsSuites := s.readSuites(files); !HoldsRules(files) {
		if !holdsSuites {
			s.fail(diag.Errorf(diag.Position{File: path}, diag.Unreadable, "holds no suite and no ruleset"))
		}
		return
	}
	options.Rules = append(options.Rules, path)
	if path == source.Stdin {
		text, _ := files[0].Bytes() // It has just been read, and is kept.
		options.Stdin = bytes.NewReader(text)
	}
}

// HoldsRules reports whether there is a ruleset or a guard in the files.
func HoldsRules(files []source.File) bool { return slices.ContainsFunc(files, ruleset.AnyIn) }

// addProjectSuites looks beside the rules too, where some keep their suites.
func (s *Selection) addProjectSuites() {
	for _, path := range slices.Concat(s.project.Config.Tests, s.project.Config.Rules) {
		if !strings.HasPrefix(path, ruleset.BuiltinPrefix) {
			files, err := source.Find(path, nil)
			s.fail(err)
			s.readSuites(files)
		}
	}
}
