package source

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// DisplayName returns a path as messages show it.
func DisplayName(path string) string {
	if path == Stdin {
		return "<stdin>"
	}
	return path
}

// File is a file that has been found but not yet read.
type File struct {
	// Name is the file's path, as the user would write it.
	Name string
	// Named is true if the user named this very file, and false if it was found in a folder.
	Named bool

	load func() ([]byte, error)
	// open is for reading once, in place of load.
	open func() (io.ReadCloser, error)
	// fault is set for a broken link, or a subfolder that cannot be listed.
	fault error
	// tree is nil unless the file belongs to one.
	tree *Tree
}

// Bytes returns the file's content as UTF-8 with LF line ends.
func (f File) Bytes() ([]byte, error) {
	data, err := f.load()
	if err != nil {
		return nil, err
	}
	content, err := decodeText(f.Name, data)
	if err != nil {
		return nil, err
	}
	return content.data, nil
}

// Documents reads the file as Read does.
func (f File) Documents() ([]*Document, error) {
	data, err := f.load()
	if err != nil {
		return nil, err
	}
	documents, err := Read(f.Name, data)
	for _, document := range documents {
		document.text.tree = f.tree
	}
	return documents, err
}

// ReadFile returns the documents in one file.
func ReadFile(name string) ([]*Document, error) { return diskFile(name, true).Documents() }

// Find returns the file that path names, standard input for "-", or all .yaml, .yml and .json files
// below a folder, in order. It follows links, and passes over names that start with a dot.
func Find(path string, stdin io.Reader) ([]File, error) {
	files, err := FindWithFaults(path, stdin)
	if i := slices.IndexFunc(files, func(file File) bool { return file.fault != nil }); i >= 0 {
		return nil, files[i].fault
	}
	return files, err
}

// FindWithFaults is Find for a caller that may leave files out. A broken link, or a subfolder that cannot be listed,
// is returned as a file that fails when it is read.
func FindWithFaults(path string, stdin io.Reader) ([]File, error) {
	if path == Stdin && stdin != nil {
		name := DisplayName(path)
		return []File{{
			Name: name, Named: true,
			load: sync.OnceValues(func() ([]byte, error) { return readAll(name, stdin) }),
			open: func() (io.ReadCloser, error) { return io.NopCloser(stdin), nil },
		}}, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	if !info.IsDir() {
		return []File{diskFile(path, true)}, nil
	}
	return findBelow(path, []fs.FileInfo{info})
}

func findBelow(folder string, ancestors []fs.FileInfo) ([]File, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, unreadable(folder, err)
	}
	var files []File
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		if IsHidden(name) || entry.Type().IsRegular() && !IsManifest(name) {
			continue
		}
		info, err := os.Stat(name)
		switch {
		case err != nil && (IsManifest(name) || entry.IsDir()):
			files = append(files, faultyFile(name, unreadable(name, err)))
		case err != nil:
		case info.Mode().IsRegular() && IsManifest(name):
			files = append(files, diskFile(name, false))
		case info.IsDir() && !slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
			below, err := findBelow(name, append(ancestors, info))
			if err != nil {
				below = []File{faultyFile(name, err)}
			}
			files = append(files, below...)
		}
	}
	return files, nil
}

// FindShallow is Find for the files that lie directly in a folder.
func FindShallow(folder string) ([]File, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, unreadable(folder, err)
	}
	var files []File
	for _, entry := range entries {
		if name := filepath.Join(folder, entry.Name()); !entry.IsDir() && !IsHidden(name) && IsManifest(name) {
			files = append(files, diskFile(name, false))
		}
	}
	return files, nil
}

// FindFS is Find for a folder of a file system. Each file's name is its path there, after the prefix.
func FindFS(fsys fs.FS, folder, prefix string) ([]File, error) {
	var files []File
	err := fs.WalkDir(fsys, folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return unreadable(prefix+name, err)
		case name != folder && IsHidden(name) && entry.IsDir():
			return fs.SkipDir
		case !entry.IsDir() && !IsHidden(name) && IsManifest(name):
			files = append(files, newFile(prefix+name, func() (fs.File, error) { return fsys.Open(name) }))
		}
		return nil
	})
	return files, err
}

// IsHidden reports whether Find passes over a file or folder of that name.
func IsHidden(name string) bool { return strings.HasPrefix(filepath.Base(name), ".") }

// IsManifest reports whether Find takes a file of that name from a folder.
func IsManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

func diskFile(name string, named bool) File {
	file := newFile(name, func() (fs.File, error) { return os.Open(name) })
	file.Named = named
	return file
}

func newFile(name string, open func() (fs.File, error)) File {
	return File{Name: name, load: func() ([]byte, error) { return load(name, open) }, open: func() (io.ReadCloser, error) { return open() }}
}

func faultyFile(name string, fault error) File {
	return File{Name: name, fault: fault, load: func() ([]byte, error) { return nil, fault }}
}

func load(name string, open func() (fs.File, error)) ([]byte, error) {
	file, err := open()
	if err != nil {
		return nil, unreadable(name, err)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > maxFileSize {
		return nil, tooLarge(name)
	}
	return readAll(name, file)
}

// readAll stops one byte past the limit, which is enough for decodeText to refuse the input.
func readAll(name string, reader io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(reader, maxFileSize+1))
	if err != nil {
		return nil, unreadable(name, err)
	}
	return data, nil
}

func unreadable(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return diag.Errorf(diag.Position{File: name}, diag.Unreadable, "%v", err)
}
