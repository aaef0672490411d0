package pin

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
)

// folders are the parts of a repository that make a pack. Which files they select
// is fixed by the digests in users' lock files, so it must never change.
type folders struct {
	Layout
	// named must exist, and all includes them.
	named, all []string
}

func foldersOf(pack config.PinnedPack) folders {
	clean := func(paths []string) (cleaned []string) {
		for _, p := range paths {
			cleaned = append(cleaned, path.Clean(p))
		}
		return cleaned
	}
	f := folders{Layout: Layout{Rules: path.Clean(cmp.Or(pack.Path, "rules")), Schemas: clean(pack.Schemas)}}
	tests := clean(pack.Tests)
	f.named = slices.Concat([]string{f.Rules}, tests, f.Schemas)

	// Outside a rules folder, a pack has its testdata within.
	project := f.Rules
	if i := strings.LastIndex("/"+f.Rules+"/", "/rules/"); i >= 0 {
		project = f.Rules[:i]
	}
	if pack.Tests == nil {
		tests = []string{path.Join(project, "testdata")}
	}
	if pack.Schemas == nil {
		f.Schemas = []string{path.Join(project, "testdata/schemas")}
	}
	f.all = slices.Concat([]string{f.Rules}, tests, f.Schemas)
	return f
}

// selects reports whether the path is one of the folders, or lies below one with nothing hidden on the way.
func (f folders) selects(name string) bool {
	return slices.ContainsFunc(f.all, func(folder string) bool {
		below, inside := strings.CutPrefix(name, folder+"/")
		return name == folder || (inside || folder == ".") && !strings.Contains("/"+below, "/.")
	})
}

// blob is a file of the pack that is yet to be read.
type blob struct {
	name, hash string
	size       int64
}

// listing collects a pack's files from what `git ls-tree` prints.
type listing struct {
	folders
	content *Content
	blobs   []blob
	seen    map[string]bool
}

// read returns the YAML and JSON files in the folders. It knows every size before it reads any file.
func (s scratch) read(ctx context.Context, commit string, f folders) (*Content, error) {
	l := listing{folders: f, content: NewContent(f.Layout), seen: map[string]bool{".": true}}
	if err := s.run(ctx, nil, l.addAll, append([]string{"ls-tree", "-r", "-t", "-l", "-z", commit, "--"}, f.all...)...); err != nil {
		return nil, err
	}
	for _, folder := range f.named {
		if !l.seen[folder] {
			return nil, fmt.Errorf("commit %s has no %q", commit, folder)
		}
	}
	var hashes bytes.Buffer
	for _, b := range l.blobs {
		fmt.Fprintln(&hashes, b.hash)
	}
	return l.content, s.run(ctx, &hashes, l.readBlobs, "cat-file", "--batch")
}

func (l *listing) addAll(entries *bufio.Reader) error {
	for {
		entry, err := entries.ReadString(0)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = l.add(strings.TrimSuffix(entry, "\x00"))
		}
		if err != nil {
			return err
		}
	}
}

// add takes one entry: the mode, the type, the hash and the size, then a tab and the path.
func (l *listing) add(entry string) error {
	about, name, _ := strings.Cut(entry, "\t")
	fields := strings.Fields(about)
	if len(fields) != 4 {
		return fmt.Errorf("git ls-tree printed %q", entry)
	}
	l.seen[name] = true
	switch mode, selected := fields[0], l.selects(name); {
	case selected && mode == "120000":
		return fmt.Errorf("%q is a link, which a pack may not hold", name)
	case selected && mode == "160000":
		return fmt.Errorf("%q is a submodule, which a pack may not hold", name)
	case !selected || fields[1] != "blob" || !source.IsManifest(name):
		return l.content.visit(name)
	}
	size, err := strconv.ParseInt(fields[3], 10, 64)
	if err != nil {
		return fmt.Errorf("git cannot read %q", name)
	}
	l.blobs = append(l.blobs, blob{name, fields[2], size})
	return l.content.admit(name, size)
}

// readBlobs takes what `git cat-file --batch` prints: for each blob a line about it, its content and a line break.
func (l *listing) readBlobs(batch *bufio.Reader) error {
	for _, b := range l.blobs {
		data := make([]byte, b.size+1)
		_, err := batch.ReadString('\n')
		if err == nil {
			_, err = io.ReadFull(batch, data)
		}
		if err != nil {
			return fmt.Errorf("git cannot read %q: %w", b.name, err)
		}
		// It would be mistaken for a file with no ruleset.
		if bytes.HasPrefix(data, []byte("version https://git-lfs.")) {
			return fmt.Errorf("%q is kept in Git LFS, which a pack may not use", b.name)
		}
		l.content.files[b.name] = data[:b.size]
	}
	return nil
}
