// Package environment works out what each environment runs: its packs, with its overrides applied.
package environment

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
)

// Resolved is all that a repository delivers: its packs, and its environments with their overrides applied.
type Resolved struct {
	// Packs holds the repository's own packs, and the shipped ones that some environment uses.
	Packs        []Pack
	Environments []Environment
}

// Environment is what one overlay installs.
type Environment struct {
	Name     string
	Operator config.Operator
	Packs    []Variant
	Policies []config.Policy
}

// Variant is a pack as it is written, and as one environment runs it.
type Variant struct {
	Base, Overridden Pack
}

// Pack is a named set of rulesets, sorted by name.
type Pack struct {
	// Name is the folder's name, or builtin:NAME.
	Name     string
	RuleSets []RuleSet
	// Guards are those that an environment turns on, so a pack as it is written has none.
	Guards []Guard
}

// Guard is a guard that is turned on.
type Guard struct {
	// Setting is the environment's entry for it.
	Setting config.Guard
	Spec    guard.Spec
	guard.Policy
}

// RuleSet is a manifest, and the scope of its target.
type RuleSet struct {
	*v1alpha1.OperationRuleSet
	Scope Scope
}

// ClusterWideAccess reports whether the operator has to read the target everywhere, and not just in the ruleset's namespaces.
func (r RuleSet) ClusterWideAccess() bool {
	return len(r.Spec.Namespaces) == 0 || r.Scope == ClusterScoped
}

// NeedsPods reports whether the ruleset places operations by their pods, which the operator watches in the whole cluster.
func (r RuleSet) NeedsPods() bool {
	return slices.ContainsFunc(r.Spec.Rules, func(rule v1alpha1.Rule) bool {
		pods := strings.TrimSpace(cmp.Or(rule.PodsExpression, r.Spec.PodsExpression))
		return !rule.Disabled && pods != "" && pods != "[]"
	})
}

// Scope says whether a target's objects are in namespaces.
type Scope int

// The scopes.
const (
	UnknownScope Scope = iota
	Namespaced
	ClusterScoped
)
