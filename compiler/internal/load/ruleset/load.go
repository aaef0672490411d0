package ruleset

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/parallel"
	"github.com/inflightops/inflightops/rules"
)

const (
	// BuiltinPrefix starts a path that names a shipped pack.
	BuiltinPrefix = "builtin:"
	// AllBuiltin is the path that names every shipped pack.
	AllBuiltin = BuiltinPrefix + "all"
)

// BuiltinNames returns the names of the shipped packs, in order.
func BuiltinNames() []string {
	entries, _ := fs.ReadDir(rules.FS(), ".") // The root of an embedded file system always reads.
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Load reads the rulesets and guards in files, folders, "-" and builtin:NAME, passing over other documents.
// A path that holds neither is an error. With an error, which diag.FromError takes apart,
// Load still returns all that it could read.
func Load(paths []string, stdin io.Reader) (Packs, error) {
	loader := loader{seen: map[string]bool{}}
	var errs []error
	for _, path := range paths {
		files, err := find(path, stdin)
		if err == nil {
			var count int
			if count, err = loader.add(files); count == 0 && err == nil {
				err = diag.Errorf(diag.Position{File: path}, diag.Unreadable, "holds no OperationRuleSet")
			}
		}
		errs = append(errs, err)
	}
	return loader.packs, errors.Join(errs...)
}

// FromFiles is Load for files that have been found already. It is no error if they hold no ruleset.
func FromFiles(files []source.File) (Packs, error) {
	loader := loader{seen: map[string]bool{}}
	_, err := loader.add(files)
	return loader.packs, err
}

// Shipped returns all the shipped packs.
func Shipped() Packs {
	packs, _ := Load([]string{AllBuiltin}, nil) // They are embedded, and tested.
	return packs
}

// AnyIn reports whether there is a ruleset or a guard in the file.
// It is also true of a file that mentions one and does not parse, so that loading reports it.
func AnyIn(file source.File) bool {
	if text, _ := file.Bytes(); !bytes.Contains(text, []byte(v1alpha1.OperationRuleSetKind)) && !bytes.Contains(text, []byte(guard.Kind)) {
		return false
	}
	content := read(file)
	return len(content.sets)+len(content.guards) > 0 || content.err != nil
}

func find(path string, stdin io.Reader) ([]source.File, error) {
	name, builtin := strings.CutPrefix(path, BuiltinPrefix)
	switch {
	case !builtin:
		return source.Find(path, stdin)
	case path == AllBuiltin:
		name = "."
	case !slices.Contains(BuiltinNames(), name):
		return nil, diag.Errorf(diag.Position{File: path}, diag.Unreadable, "no such pack; the shipped ones are %s", strings.Join(BuiltinNames(), ", "))
	}
	return source.FindFS(rules.FS(), name, BuiltinPrefix)
}

type loader struct {
	packs Packs
	// seen keeps a file that two paths lead to from being loaded twice.
	seen map[string]bool
}

type fileContent struct {
	sets   []*RuleSet
	guards []*guard.Guard
	err    error
}

// add returns how many rulesets and guards the files hold.
func (l *loader) add(files []source.File) (int, error) {
	count := 0
	var errs []error
	for i, content := range parallel.Map(files, read) {
		file := files[i]
		count += len(content.sets) + len(content.guards)
		if l.seen[absolute(file.Name)] {
			continue
		}
		l.seen[absolute(file.Name)] = true
		errs = append(errs, content.err)
		for _, set := range content.sets {
			pack := l.packFor(filepath.Dir(file.Name))
			set.Pack, pack.RuleSets = pack.Name, append(pack.RuleSets, set)
		}
		for _, g := range content.guards {
			pack := l.packFor(guardedFolder(filepath.Dir(file.Name)))
			pack.Guards = append(pack.Guards, g)
		}
	}
	return count, errors.Join(errs...)
}

func read(file source.File) fileContent {
	documents, err := file.Documents()
	content := fileContent{err: err}
	var others []*source.Document
	for _, document := range documents {
		if g := guard.Decode(document); g != nil {
			content.guards = append(content.guards, g)
		} else if set := decode(document); set != nil {
			content.sets = append(content.sets, set)
		} else {
			others = append(others, document)
		}
	}
	if len(others) < len(documents) {
		content.err = source.Stray(others)
	}
	return content
}

// guardedFolder returns the pack that the guards in a folder belong to.
func guardedFolder(folder string) string {
	if filepath.Base(absolute(folder)) == guard.Folder {
		return filepath.Join(folder, "..")
	}
	return folder
}

func (l *loader) packFor(folder string) *Pack {
	if i := slices.IndexFunc(l.packs, func(pack *Pack) bool { return pack.Path == folder }); i >= 0 {
		return l.packs[i]
	}
	pack := &Pack{Name: strings.TrimPrefix(filepath.Base(absolute(folder)), BuiltinPrefix), Path: folder}
	l.packs = append(l.packs, pack)
	return pack
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
