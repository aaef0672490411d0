package config

import (
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/settings"
)

var imageReference = regexp.MustCompile(`^[A-Za-z0-9\[][\w.:/@\[\]-]*$`)

// validator finds what is wrong with the file in itself. What needs the packs is left to the build.
type validator struct {
	config *Config
	found  diag.List
}

func (c *Config) validate() diag.List {
	v := validator{config: c}
	if want := v1alpha1.GroupVersion.String(); c.APIVersion != want {
		v.invalid("apiVersion", "apiVersion must be %q, not %q", want, c.APIVersion)
	}
	if c.Kind != Kind {
		v.invalid("kind", "kind must be %q, not %q", Kind, c.Kind)
	}
	for i, code := range c.Lint.Enable {
		if !slices.Contains(diag.OptIn(), code) {
			v.invalid(fmt.Sprintf("lint.enable[%d]", i), "the warnings that can be enabled are %q, not %q", diag.OptIn(), code)
		}
	}
	v.pinnedPacks()
	var names []string
	for i, env := range c.Environments {
		names = append(names, env.Name)
		field := fmt.Sprintf("environments[%d]", i)
		v.dnsLabel(field+".name", "environment name", env.Name)
		distinct(&v, field+".packs[%d]", "pack", env.Packs)
		v.operator(field+".operator", env.Operator)
		v.guards(field+".guards", env.Guards)
		v.policies(field+".policies", env)
		for j, override := range env.Overrides {
			v.override(fmt.Sprintf("%s.overrides[%d]", field, j), override)
		}
	}
	distinct(&v, "environments[%d].name", "environment", names)
	return v.found.Sorted()
}

func (v *validator) operator(field string, o Operator) {
	if o.Namespace != "" {
		v.dnsLabel(field+".namespace", "namespace", o.Namespace)
	}
	if o.Image != "" && !imageReference.MatchString(o.Image) {
		v.invalid(field+".image", "%q is not an image reference", o.Image)
	}
	distinct(v, field+".components[%d]", "component", o.Components)
	for i, name := range o.Components {
		if !slices.Contains(Components(), name) {
			v.invalid(fmt.Sprintf("%s.components[%d]", field, i), "no component %q; there are %v", name, Components())
		}
	}
	v.requirements(field+".components", o.Components)
	v.pod(field, o)
	v.evictionGate(field, o)
	if !o.Installed() && (o.Image != "" || len(o.Components) > 0 || o.Settings != settings.Variables{}) {
		v.invalid(field+".install", "image, components and settings have no effect when install is false")
	}
}

func (v *validator) override(field string, o Override) {
	if o.Pack == "" && o.RuleSet == "" && o.Operation == "" {
		v.invalid(field, "the override names nothing: give a pack, ruleSet or operation")
	}
	changesRuleSet := o.Namespaces != nil || len(o.Labels) > 0 || o.Component != ""
	changesPlacement := o.Drains != nil || o.NodesExpression != "" || o.PodsExpression != ""
	if !changesRuleSet && !changesPlacement && o.Disabled == nil && o.Class == "" && o.StallAfter == "" {
		v.invalid(field, "the override changes nothing: give namespaces, labels, component, disabled, class, stallAfter, drains, nodesExpression or podsExpression")
	}
	if changesRuleSet && o.Operation != "" {
		v.invalid(field+".operation", "component, namespaces and labels belong to a whole ruleset, so they cannot go with an operation")
	}
}

func (v *validator) guards(field string, guards []Guard) {
	var names []string
	for i, g := range guards {
		at := fmt.Sprintf("%s[%d]", field, i)
		names = append(names, g.Name)
		if !slices.Contains(guard.Actions(), g.Action) {
			v.invalid(at+".action", "an action is Warn, Audit or Deny, not %q", g.Action)
		}
		for key, problem := range g.Exempt.Problems() {
			v.invalid(at+".exempt."+key, "%s", problem)
		}
	}
	distinct(v, field+"[%d].name", "guard", names)
}

func (v *validator) dnsLabel(field, what, value string) {
	if len(validation.IsDNS1123Label(value)) > 0 {
		v.invalid(field, "%s %q must be 1 to 63 lower-case letters, digits and inner dashes", what, value)
	}
}

func distinct[T ~string](v *validator, fieldFormat, what string, values []T) {
	for i, value := range values {
		if slices.Index(values, value) < i {
			v.invalid(fmt.Sprintf(fieldFormat, i), "%s %q is listed twice", what, value)
		}
	}
}

func (v *validator) invalid(field, format string, args ...any) {
	v.found = append(v.found, diag.Errorf(v.config.Position(field), diag.InvalidValue, format, args...))
}
