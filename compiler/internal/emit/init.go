package emit

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/schemas"
)

//go:embed all:template
var template embed.FS

const readme = "README.md"

// describedVersion takes apart what `git describe` or Go calls a build: a tag and a distance, the tag or commit to install, and a mark of local changes.
var describedVersion = regexp.MustCompile(`^(?:.*-\d+-g)?(\w[\w.-]*?)([-+]dirty)?$`)

// InstallQuery returns what follows the @ in a `go install` of that version of ifoctl, and a warning if that cannot be the same.
func InstallQuery(version string) (query, warning string) {
	switch parts := describedVersion.FindStringSubmatch(version); {
	case parts == nil || version == "dev":
		return "VERSION", "this ifoctl does not know its version; in the workflow, replace VERSION with the tag or commit that it was built from"
	case parts[2] != "":
		return parts[1], "this ifoctl was built with uncommitted changes, which the workflow's " + parts[1] + " lacks"
	default:
		return parts[1], ""
	}
}

// Init creates the first files of a repository of rules in dir, and returns their paths. Its CI workflow installs
// ifoctl by a query from InstallQuery. An existing README is kept; if any other file exists, none is written.
func Init(dir, query string) ([]string, error) {
	files, err := initialFiles(query)
	if err != nil {
		return nil, err
	}
	wanted := map[string][]byte{}
	var inTheWay []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := filepath.Join(dir, filepath.FromSlash(name))
		switch _, err := os.Lstat(file); {
		case errors.Is(err, fs.ErrNotExist):
			wanted[file] = files[name]
		case err != nil:
			return nil, err
		case name != readme:
			inTheWay = append(inTheWay, file)
		}
	}
	if len(inTheWay) > 0 {
		return nil, fmt.Errorf("nothing was written, because these files exist: %s", strings.Join(inTheWay, ", "))
	}

	written := slices.Sorted(maps.Keys(wanted))
	for _, file := range written {
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return nil, err
		}
		if err := os.WriteFile(file, wanted[file], 0o666); err != nil {
			return nil, err
		}
	}
	return written, nil
}

func initialFiles(query string) (map[string][]byte, error) {
	files := map[string][]byte{}
	add := func(from fs.FS, root, to string) error {
		return fs.WalkDir(from, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(from, name)
			files[path.Join(to, strings.TrimPrefix(name, root+"/"))] = bytes.ReplaceAll(content, []byte("IFOCTL_VERSION"), []byte(query))
			return err
		})
	}
	return files, errors.Join(add(template, "template", "."), add(schemas.FS, ".", ".schemas"))
}
