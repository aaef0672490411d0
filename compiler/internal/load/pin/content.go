// Package pin fetches pinned packs from git repositories and OCI registries, and keeps the lock file and the cache.
// A pack is checked and then used in memory. Its paths never reach the disk.
package pin

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
)

// Limits on one pack.
const (
	maxBytes   = 64 << 20
	maxEntries = 10_000
)

// layoutFile is the file in which a pack holds its Layout.
const layoutFile = ".ifoctl-pack.json"

// Layout says where a pack's parts are. Its suites may be anywhere.
type Layout struct {
	Rules   string   `json:"rules"`
	Schemas []string `json:"schemas,omitempty"`
}

// Content is a pack's files, by slash-separated path.
type Content struct {
	files   map[string][]byte
	entries int
	bytes   int64
}

// NewContent returns a pack that holds only its layout.
func NewContent(layout Layout) *Content {
	encoded, _ := json.Marshal(layout) // Strings always encode.
	return &Content{files: map[string][]byte{layoutFile: encoded}, entries: 1, bytes: int64(len(encoded))}
}

// Add adds a file.
func (c *Content) Add(name string, data []byte) error {
	if err := c.admit(name, int64(len(data))); err != nil {
		return err
	}
	c.files[name] = data
	return nil
}

// visit counts an entry of any type, and checks its path.
func (c *Content) visit(name string) error {
	switch c.entries++; {
	case !fs.ValidPath(name) || strings.Contains(name, `\`):
		return fmt.Errorf("the path %q leaves the pack", name)
	case strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("the path %q has a control character", name)
	case c.entries > maxEntries:
		return fmt.Errorf("%q takes the pack past the limit of %d files and folders", name, maxEntries)
	}
	return nil
}

// admit makes room for a file before any of it is read.
func (c *Content) admit(name string, size int64) error {
	if err := c.visit(name); err != nil {
		return err
	}
	if _, taken := c.files[name]; taken {
		return fmt.Errorf("the pack holds %q twice", name)
	}
	if size < 0 || size > maxBytes-c.bytes {
		return fmt.Errorf("%q takes the pack past the limit of %d MiB", name, maxBytes>>20)
	}
	c.files[name], c.bytes = nil, c.bytes+size
	return nil
}

// Names returns the paths of the files, in order.
func (c *Content) Names() []string { return slices.Sorted(maps.Keys(c.files)) }

// Digest is the SHA-256 of what sha256sum prints for the files, in order. It does not depend on how they were fetched.
func (c *Content) Digest() string {
	all := sha256.New()
	for _, name := range c.Names() {
		fmt.Fprintf(all, "%x  %s\n", sha256.Sum256(c.files[name]), name)
	}
	return fmt.Sprintf("sha256:%x", all.Sum(nil))
}

// Open returns the files, named below root, and their layout.
func (c *Content) Open(root string) (*source.Tree, Layout, error) {
	var layout Layout
	if err := json.Unmarshal(c.files[layoutFile], &layout); err != nil {
		return nil, layout, fmt.Errorf("the pack's %s is missing or malformed; publish it with `ifoctl pack push`", layoutFile)
	}
	files := maps.Clone(c.files)
	delete(files, layoutFile)
	return &source.Tree{Root: root, Files: files}, layout, nil
}
