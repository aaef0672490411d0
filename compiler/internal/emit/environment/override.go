package environment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
)

func (r *resolver) overrides(field string, overrides []config.Override, drafts []*draft) {
	// These overrides matched only rulesets that were left out, which a later override may still bring back.
	idle := map[string][]*draft{}
	for i, o := range overrides {
		at := fmt.Sprintf("%s.overrides[%d]", field, i)
		selected := r.selectDrafts(at, o, drafts)
		if len(selected) == 0 {
			continue
		}
		if allLeftOut(selected) && !switchesRuleSets(o) {
			idle[at] = selected
		}
		r.override(at, o, selected)
	}
	for at, selected := range idle {
		if allLeftOut(selected) {
			r.errorf(at, codeInvalidOverride, "the override has no effect, since an earlier one left out all that it selects; `{ruleSet: %s, disabled: false}` brings that ruleset back", selected[0].source.Name)
		}
	}
}

func allLeftOut(drafts []*draft) bool {
	return !slices.ContainsFunc(drafts, func(d *draft) bool { return !d.leftOut })
}

func switchesRuleSets(o config.Override) bool {
	return o.Disabled != nil && o.Operation == ""
}

func (r *resolver) override(field string, o config.Override, selected []*draft) {
	if len(o.Namespaces) > 0 && !slices.ContainsFunc(selected, func(d *draft) bool { return d.scope != ClusterScoped }) {
		r.errorf(field+".namespaces", codeInvalidOverride, "namespaces have no effect on %s, which are cluster-scoped", selected[0].source.Spec.Target.Resource)
	}
	if switchesRuleSets(o) && !*o.Disabled && !slices.ContainsFunc(selected, func(d *draft) bool { return d.leftOut }) {
		r.errorf(field+".disabled", codeInvalidOverride, "no earlier override left these rulesets out; to turn a disabled rule on, name its operation")
	}
	for _, d := range selected {
		if switchesRuleSets(o) {
			d.leftOut = *o.Disabled
		}
		revised := d.current().DeepCopy()
		overrideRuleSet(&revised.Spec, o, d.scope)
		overrideRules(revised.Spec.Rules, o)
		d.revisions = append(d.revisions, revision{field: field, ruleSet: revised})
	}
}

// selectDrafts narrows the drafts by each name in turn, and reports the first name that leaves none.
func (r *resolver) selectDrafts(field string, o config.Override, drafts []*draft) []*draft {
	within := "this environment"
	for _, selector := range []struct {
		key, name string
		namesOf   func(*draft) []string
	}{
		{"pack", o.Pack, func(d *draft) []string { return []string{d.pack} }},
		{"ruleSet", o.RuleSet, func(d *draft) []string { return []string{d.source.Name} }},
		{"operation", o.Operation, (*draft).operations},
	} {
		if selector.name == "" {
			continue
		}
		var matching []*draft
		var candidates []string
		for _, d := range drafts {
			candidates = append(candidates, selector.namesOf(d)...)
			if slices.Contains(selector.namesOf(d), selector.name) {
				matching = append(matching, d)
			}
		}
		if len(matching) == 0 {
			r.errorf(field+"."+selector.key, codeInvalidOverride, "%s has no %s %q%s", within, strings.ToLower(selector.key), selector.name, suggest(selector.name, candidates))
			return nil
		}
		drafts, within = matching, selector.name
	}
	return drafts
}

func (d *draft) operations() []string {
	var names []string
	for _, rule := range d.source.Spec.Rules {
		names = append(names, rule.Operation)
	}
	return names
}

func overrideRuleSet(spec *v1alpha1.OperationRuleSetSpec, o config.Override, scope Scope) {
	if o.Namespaces != nil && scope != ClusterScoped {
		spec.Namespaces = o.Namespaces
	}
	if len(o.Labels) > 0 && spec.Labels == nil {
		spec.Labels = map[string]string{}
	}
	maps.Copy(spec.Labels, o.Labels)
	spec.Component = cmp.Or(o.Component, spec.Component)
	if o.Operation == "" {
		spec.StallAfter, spec.Drains = cmp.Or(o.StallAfter, spec.StallAfter), cmp.Or(o.Drains, spec.Drains)
		spec.NodesExpression, spec.PodsExpression = cmp.Or(o.NodesExpression, spec.NodesExpression), cmp.Or(o.PodsExpression, spec.PodsExpression)
	}
}

func overrideRules(rules []v1alpha1.Rule, o config.Override) {
	for i := range rules {
		rule := &rules[i]
		named := rule.Operation == o.Operation
		if !named && o.Operation != "" {
			continue
		}
		if o.Class != "" {
			rule.Class = o.Class
		}
		if o.Disabled != nil && named {
			rule.Disabled = *o.Disabled
		}
		overrideDetail(&rule.StallAfter, o.StallAfter, named)
		overrideDetail(&rule.Drains, o.Drains, named)
		overrideDetail(&rule.NodesExpression, o.NodesExpression, named)
		overrideDetail(&rule.PodsExpression, o.PodsExpression, named)
	}
}

// overrideDetail sets a field on a rule if the override names that rule, or if the rule's own value would take precedence
// over the one just set on its ruleset.
func overrideDetail[T comparable](field *T, value T, named bool) {
	var unset T
	if value != unset && (named || *field != unset) {
		*field = value
	}
}
