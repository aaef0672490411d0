// Package config reads ifoctl.yaml, which says where a repository keeps its
// rules and which environments they are built for.
package config

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// The file's name and kind.
const (
	FileName = "ifoctl.yaml"
	Kind     = "Project"
)

// LockName is the file beside it that holds the commits and digests of the pinned packs.
const LockName = "ifoctl.lock"

// DefaultNamespace is where the operator runs unless an environment says otherwise.
const DefaultNamespace = "ifo-system"

// Config is a repository of rules. In the file, paths are relative to the file.
type Config struct {
	// APIVersion is the version of this file's format.
	APIVersion string `json:"apiVersion"`

	// Kind is Project.
	Kind string `json:"kind"`

	// Rules are the files and folders that hold rulesets. The default is `rules`.
	Rules []string `json:"rules,omitempty"`

	// Tests are the files and folders that hold suites. The default is `testdata`.
	Tests []string `json:"tests,omitempty"`

	// Schemas are the files and folders that hold the targets' CRDs. The default is `testdata/schemas`.
	Schemas []string `json:"schemas,omitempty"`

	// PinnedPacks are packs that are kept elsewhere. `ifoctl pack update` writes their commits and digests to ifoctl.lock.
	PinnedPacks []PinnedPack `json:"pinnedPacks,omitempty"`

	// Output is the folder that `ifoctl build` writes to. The default is `kustomize`.
	Output string `json:"output,omitempty"`

	// Lint adjusts the checks of `ifoctl lint`, `test` and `build`.
	Lint Lint `json:"lint,omitzero"`

	// Environments each become an overlay. The default is one, named `all`, with the operator and every pack of the repository, own or pinned.
	Environments []Environment `json:"environments,omitempty"`

	// File is the file that was read; empty if there is none.
	File string `json:"-"`

	// Home is the folder that the path of a pinned pack's repository is relative to.
	Home string `json:"-"`

	document *source.Document
}

// Lint is what a project asks of lint beyond the default.
type Lint struct {
	// Enable turns on warnings that are off by default.
	Enable []diag.Code `json:"enable,omitempty"`
}

// The folders that a project has unless its file names others.
const (
	rulesFolder   = "rules"
	testsFolder   = "testdata"
	schemasFolder = "testdata/schemas"
)

// Conventional returns the paths in dir that Find looks at by default, whether or not they exist.
func Conventional(dir string) []string {
	return []string{filepath.Join(dir, FileName), filepath.Join(dir, LockName), filepath.Join(dir, rulesFolder), filepath.Join(dir, testsFolder)}
}

// Find reads dir's ifoctl.yaml. Without one it returns the conventions.
func Find(dir string) (*Config, error) {
	file := filepath.Join(dir, FileName)
	if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) {
		c := &Config{}
		c.resolve(dir)
		return c, nil
	}
	return Load(file)
}

// Load reads the named file. The paths in the result can be opened as they
// are, and a conventional folder is among them only if it exists.
// diag.FromError takes an error apart.
func Load(file string) (*Config, error) {
	c, err := decode(file)
	return c, Redacted(err)
}

func decode(file string) (*Config, error) {
	documents, err := source.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 {
		return nil, diag.Errorf(diag.Position{File: file}, diag.Unreadable, "must hold one document, of kind %s, but holds %d", Kind, len(documents))
	}
	c := &Config{File: file, document: documents[0]}
	if err := c.document.DecodeStrict(c).Err(); err != nil {
		return nil, err
	}
	if err := c.validate().Err(); err != nil {
		return nil, err
	}
	c.resolve(filepath.Dir(file))
	return c, nil
}

// Position returns where a field, such as `environments[0].packs[1]`, stands in the file.
func (c *Config) Position(field string) diag.Position {
	if c.document == nil {
		return diag.Position{}
	}
	return c.document.Position(field)
}

// LockFile returns the path of the lock file, which need not exist.
func (c *Config) LockFile() string { return filepath.Join(filepath.Dir(c.File), LockName) }

func (c *Config) resolve(dir string) {
	c.Home = dir
	c.Rules = resolvePaths(dir, c.Rules, rulesFolder)
	c.Tests = resolvePaths(dir, c.Tests, testsFolder)
	if c.Schemas != nil || !isEmptyFolder(resolvePath(dir, schemasFolder)) {
		c.Schemas = resolvePaths(dir, c.Schemas, schemasFolder)
	}
	c.Output = resolvePath(dir, cmp.Or(c.Output, "kustomize"))
	if len(c.Environments) == 0 {
		c.Environments = []Environment{{Name: "all"}}
	}
	for i := range c.Environments {
		operator := &c.Environments[i].Operator
		operator.Namespace = cmp.Or(operator.Namespace, DefaultNamespace)
	}
}

// isEmptyFolder takes no account of hidden files, such as a .gitkeep.
func isEmptyFolder(path string) bool {
	entries, err := os.ReadDir(path)
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") })
}

func resolvePaths(dir string, paths []string, convention string) []string {
	if paths == nil {
		path := resolvePath(dir, convention)
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return []string{path}
	}
	resolved := make([]string, len(paths))
	for i, path := range paths {
		resolved[i] = resolvePath(dir, path)
	}
	return resolved
}

func resolvePath(dir, path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, ruleset.BuiltinPrefix) {
		return path
	}
	return filepath.Join(dir, filepath.FromSlash(path))
}

// IsInside reports whether a path is the folder, or lies below it.
func IsInside(path, folder string) bool {
	path, pathErr := filepath.Abs(path)
	folder, folderErr := filepath.Abs(folder)
	relative, err := filepath.Rel(folder, path)
	return errors.Join(pathErr, folderErr, err) == nil && filepath.IsLocal(relative)
}
