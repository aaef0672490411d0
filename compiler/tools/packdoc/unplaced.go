package main

import (
	"io/fs"
	"path"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/rules"
)

// unplacedPrefix begins the file of a ruleset that leaves Working operations unplaced by design. Its paragraph gives the reason.
const unplacedPrefix = "# Unplaced: "

// whyUnplaced returns the reason that a shipped ruleset gives, or "".
func whyUnplaced(set *ruleset.RuleSet) (string, error) {
	text, err := fs.ReadFile(rules.FS(), path.Join(set.Pack, set.Name+".yaml"))
	return unplacedReason(string(text)), err
}

func unplacedReason(file string) string {
	rest, found := strings.CutPrefix(file, unplacedPrefix)
	if !found {
		return ""
	}
	reason, _, _ := strings.Cut(strings.ReplaceAll(rest, "\n# ", " "), "\n")
	return reason
}
