package ruleset

import (
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// PinnedPrefix starts a path that names a pinned pack.
const PinnedPrefix = "pinned:"

// FromTree returns all the rulesets and guards below a folder of a tree as one pack.
func FromTree(name string, tree *source.Tree, folder string) (*Pack, error) {
	found, err := FromFiles(tree.Find(folder))
	if err == nil && len(found) == 0 {
		err = diag.Errorf(diag.Position{File: tree.Root + "/" + folder}, diag.Unreadable, "holds no OperationRuleSet")
	}
	pack := &Pack{Name: name, Path: tree.Root, RuleSets: found.RuleSets(), Guards: found.Guards(), Tree: tree}
	for _, set := range pack.RuleSets {
		set.Pack = name
	}
	return pack, err
}
