// Package ruleset loads OperationRuleSet manifests and guards, grouped into packs, from files and from the shipped packs.
package ruleset

import (
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// RuleSet is a manifest together with the place it came from.
type RuleSet struct {
	*v1alpha1.OperationRuleSet
	Document *source.Document
	// Pack is the name of the pack that holds the ruleset.
	Pack string
	// Problems are the unknown keys and mistyped values that decoding passed over.
	Problems diag.List
}

// Pack is a folder of rulesets.
type Pack struct {
	// Name is the folder's own name.
	Name string
	// Path is the folder, builtin:NAME or pinned:NAME.
	Path     string
	RuleSets []*RuleSet
	// Guards are those in the pack's guards folder.
	Guards []*guard.Guard
	// Tree holds all the files of a pinned pack, and is nil for any other.
	Tree *source.Tree
}

// Builtin reports whether the pack is a shipped one.
func (p *Pack) Builtin() bool { return strings.HasPrefix(p.Path, BuiltinPrefix) }

// Packs is a list of packs, in the order in which they were found.
type Packs []*Pack

// RuleSets returns the rulesets of all the packs.
func (p Packs) RuleSets() []*RuleSet {
	var all []*RuleSet
	for _, pack := range p {
		all = append(all, pack.RuleSets...)
	}
	return all
}

// Guards returns the guards of all the packs.
func (p Packs) Guards() []*guard.Guard {
	var all []*guard.Guard
	for _, pack := range p {
		all = append(all, pack.Guards...)
	}
	return all
}

// decode returns nil for a document that is not meant as a ruleset. One that has a ruleset's
// kind or shape is taken for one, so that a slip in its header cannot hide it from lint.
func decode(document *source.Document) *RuleSet {
	kind, apiVersion := document.Kind(), document.APIVersion()
	if !strings.EqualFold(kind, v1alpha1.OperationRuleSetKind) && !document.Has("spec.rules[0].operation") &&
		(!strings.HasPrefix(apiVersion, v1alpha1.Group) || !document.Has("spec.target")) {
		return nil
	}
	// An exported ruleset has the status of whichever operator wrote it, and the API server ignores one that is applied.
	document = document.Without("status")
	set := &RuleSet{OperationRuleSet: &v1alpha1.OperationRuleSet{}, Document: document}
	set.Problems = append(document.DecodeStrict(set.OperationRuleSet), document.CheckHeader(v1alpha1.GroupVersion.String(), v1alpha1.OperationRuleSetKind)...)
	return set
}
