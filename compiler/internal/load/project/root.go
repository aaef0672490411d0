package project

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
)

// Root is the folder of the project that a command line is about.
type Root struct {
	Folder string
	named  bool
}

// FindRoot returns the project's folder and the paths that are left to load. A single
// path that is a project's folder means that project. Otherwise it is the working directory.
func FindRoot(paths []string) (Root, []string) {
	if len(paths) == 1 && IsRoot(paths[0]) {
		return Root{Folder: paths[0], named: true}, nil
	}
	return Root{Folder: "."}, paths
}

// Config reads the project's configuration.
func (r Root) Config() (*config.Config, error) {
	if r.named {
		return ConfigOfNamed(r.Folder)
	}
	return config.Find(r.Folder)
}

// IsRoot reports whether the folder has an ifoctl.yaml or a rules folder.
func IsRoot(folder string) bool {
	return slices.ContainsFunc([]string{config.FileName, "rules"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return err == nil
	})
}

// ConfigOfNamed is config.Find for a root that the user has named. With no ifoctl.yaml it may be a plain
// folder that happens to have a rules folder, so the rulesets directly in it count too, with the suites beside them.
func ConfigOfNamed(folder string) (*config.Config, error) {
	c, err := config.Find(folder)
	if err != nil || c.File != "" {
		return c, err
	}
	files, err := source.FindShallow(folder)
	if err != nil {
		return nil, err
	}
	var rules, others []string
	for _, file := range files {
		if ruleset.AnyIn(file) {
			rules = append(rules, file.Name)
		} else {
			others = append(others, file.Name)
		}
	}
	if len(rules) > 0 {
		c.Rules, c.Tests = append(c.Rules, rules...), append(c.Tests, others...)
	}
	return c, nil
}
