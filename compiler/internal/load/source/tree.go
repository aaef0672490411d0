package source

import (
	"bytes"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// Tree is a pinned pack's files, in memory. Its documents can refer to nothing outside it.
type Tree struct {
	// Root stands before each path in a file's name.
	Root string
	// Files holds the contents by slash-separated path.
	Files map[string][]byte
}

// Find returns the file at a path, or the files below it, in order.
func (t *Tree) Find(folder string) []File {
	var files []File
	for _, name := range slices.Sorted(maps.Keys(t.Files)) {
		if folder == "." || name == folder || strings.HasPrefix(name, folder+"/") {
			files = append(files, t.file(name))
		}
	}
	return files
}

func (t *Tree) file(name string) File {
	return File{
		Name: t.Root + "/" + name, tree: t,
		load: func() ([]byte, error) { return t.Files[name], nil },
		open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(t.Files[name])), nil },
	}
}

// Beside returns the file that the document names by a path, which is relative to the document's own file.
func (d *Document) Beside(name string) (File, error) {
	tree := d.text.tree
	if tree == nil {
		if name = filepath.FromSlash(name); !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(d.File), name)
		}
		return diskFile(name, true), nil
	}
	inside := path.Join(path.Dir(strings.TrimPrefix(d.File, tree.Root+"/")), name)
	if path.IsAbs(name) || inside == ".." || strings.HasPrefix(inside, "../") {
		return File{}, diag.Errorf(diag.Position{}, diag.Unreadable, "the path %q leaves the pack", name)
	}
	if _, found := tree.Files[inside]; !found {
		return File{}, diag.Errorf(diag.Position{}, diag.Unreadable, "the pack has no file %q", inside)
	}
	return tree.file(inside), nil
}
