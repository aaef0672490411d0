package config

import (
	"io/fs"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/internal/settings"
	"github.com/inflightops/inflightops/kustomize"
)

// Environment is what one cluster, or a group of like clusters, runs. It becomes one overlay.
type Environment struct {
	// Name is the overlay's folder name.
	Name string `json:"name"`

	// Packs names the repository's own and pinned packs, and shipped ones as `builtin:NAME`. The default is all but the shipped ones.
	Packs []string `json:"packs,omitzero"`

	// Operator says where the operator runs, and whether this overlay installs it.
	Operator Operator `json:"operator,omitzero"`

	// Overrides change the packs for this environment. They apply in order.
	Overrides []Override `json:"overrides,omitempty"`

	// Guards turns on guards of the environment's packs. The others are off.
	Guards []Guard `json:"guards,omitempty"`

	// Policies say when, and how many at a time, nodes may be taken down. They need the component permits.
	Policies []Policy `json:"policies,omitempty"`
}

// Guard turns one guard on.
type Guard struct {
	// Name is the guard's name.
	Name string `json:"name"`

	// Action is what happens to a conflicting request: Warn tells the client, Audit marks the audit log, and Deny refuses it.
	Action guard.Action `json:"action"`

	// Exempt names further users and groups that the guard never refuses.
	Exempt guard.Exempt `json:"exempt,omitzero"`
}

// Operator is an environment's installation of the operator.
type Operator struct {
	// Install puts the CRDs and the operator in the overlay. The default is true.
	Install *bool `json:"install,omitempty"`

	// Namespace is where the operator runs, whoever installs it. The default is `ifo-system`.
	Namespace string `json:"namespace,omitempty"`

	// Image replaces the operator's container image.
	Image string `json:"image,omitempty"`

	// Components names optional parts of the installation.
	Components []Component `json:"components,omitempty"`

	// EvictionGate holds the choices for the component eviction-gate.
	EvictionGate EvictionGate `json:"evictionGate,omitzero"`

	// Settings become the operator's environment variables.
	Settings settings.Variables `json:"settings,omitzero"`

	Pod `json:",inline"`
}

// Installed reports whether the overlay installs the operator.
func (o Operator) Installed() bool {
	return o.Install == nil || *o.Install
}

// Component names an optional part of the operator's installation.
type Component string

// Components returns every component.
func Components() []Component {
	entries, _ := fs.ReadDir(kustomize.FS, "components") // An embedded folder always reads.
	var names []Component
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, Component(entry.Name()))
		}
	}
	return names
}

// Override changes whatever matches all of its pack, ruleSet and operation. It needs at least one of them.
type Override struct {
	// Pack is a pack's name, as in `packs`.
	Pack string `json:"pack,omitempty"`

	// RuleSet is a ruleset's name.
	RuleSet string `json:"ruleSet,omitempty"`

	// Operation selects the rules that detect this operation.
	Operation string `json:"operation,omitempty"`

	// Namespaces replaces the rulesets' namespaces; `[]` means all. It has no effect on cluster-scoped targets.
	Namespaces []string `json:"namespaces,omitzero"`

	// Labels are added to those that the rulesets put on their operations.
	Labels map[string]string `json:"labels,omitempty"`

	// Component replaces the rulesets' component, by which their operations are labelled and grouped.
	Component string `json:"component,omitempty"`

	// Disabled turns an operation's rules off or on. Without an operation, it leaves
	// whole rulesets out, or brings back those that an earlier override left out.
	Disabled *bool `json:"disabled,omitempty"`

	// Class replaces the class of the rules.
	Class v1alpha1.Class `json:"class,omitempty"`

	// StallAfter replaces the time after which the operations are marked Stalled. `0s` turns that off.
	StallAfter string `json:"stallAfter,omitempty"`

	// Drains says whether the operations take nodes down themselves.
	Drains *bool `json:"drains,omitempty"`

	// NodesExpression replaces the nodesExpression of the rules.
	NodesExpression string `json:"nodesExpression,omitempty"`

	// PodsExpression replaces the podsExpression of the rules.
	PodsExpression string `json:"podsExpression,omitempty"`
}
