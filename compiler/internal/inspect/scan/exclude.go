package scan

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Exclusions are globs that leave out files found in a folder. A glob matches one or more whole parts of a path, at any depth.
type Exclusions []string

// Validate reports a malformed glob.
func (e Exclusions) Validate() error {
	for _, glob := range e {
		if _, err := path.Match(filepath.ToSlash(glob), ""); err != nil || glob == "" {
			return fmt.Errorf("--exclude %q is not a glob, such as '*.json' or 'pods/logs'", glob)
		}
	}
	return nil
}

// match reports whether a glob names the file, or a folder between it and the root that it was found in.
func (e Exclusions) match(root, file string) bool {
	parts, firstBelowRoot := partsOf(file), len(partsOf(root))
	return slices.ContainsFunc(e, func(glob string) bool {
		wanted := partsOf(glob)
		for end := max(len(wanted), firstBelowRoot+1); end <= len(parts); end++ {
			if matched, _ := path.Match(path.Join(wanted...), path.Join(parts[end-len(wanted):end]...)); matched {
				return true
			}
		}
		return false
	})
}

func partsOf(name string) []string {
	return slices.DeleteFunc(strings.Split(path.Clean(filepath.ToSlash(name)), "/"), func(part string) bool { return part == "" || part == "." })
}
