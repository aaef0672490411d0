package main

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// operation is a row of a ruleset's table: what all the rules of one name come to.
type operation struct {
	Name                                        string
	Classes, Nodes, StallAfter, Reports, Others []string
}

func operations(spec v1alpha1.OperationRuleSetSpec) []operation {
	var names []string
	rules := map[string][]v1alpha1.Rule{}
	for _, rule := range spec.Rules {
		names = appendNew(names, rule.Operation)
		rules[rule.Operation] = append(rules[rule.Operation], rule)
	}
	rows := make([]operation, len(names))
	for i, name := range names {
		rows[i] = describe(rules[name], spec)
	}
	return rows
}

func describe(rules []v1alpha1.Rule, defaults v1alpha1.OperationRuleSetSpec) operation {
	row := operation{Name: rules[0].Operation}
	// The most blocking class comes first, since that is the one a gate cares about.
	for _, class := range v1alpha1.Classes() {
		for _, rule := range rules {
			if cmp.Or(rule.Class, v1alpha1.ClassWorking) == class {
				row.add(class, rule, defaults)
			}
		}
	}
	return row
}

func (o *operation) add(class v1alpha1.Class, rule v1alpha1.Rule, defaults v1alpha1.OperationRuleSetSpec) {
	o.Classes = appendNew(o.Classes, string(class))
	o.Nodes = appendNew(o.Nodes, placement(rule, defaults))

	if after := cmp.Or(rule.StallAfter, defaults.StallAfter, "0s"); after != "0s" {
		o.StallAfter = appendNew(o.StallAfter, after)
	}
	for _, detail := range []struct{ name, expression string }{
		{"message", cmp.Or(rule.MessageExpression, defaults.MessageExpression)},
		{"progress", cmp.Or(rule.ProgressExpression, defaults.ProgressExpression)},
		{"start", cmp.Or(rule.StartedExpression, defaults.StartedExpression)},
		{"outcome", cmp.Or(rule.OutcomeExpression, defaults.OutcomeExpression)},
	} {
		// The last two are how a rule opts out of its ruleset's default.
		if !slices.Contains([]string{"", "''", "optional.none()"}, detail.expression) {
			o.Reports = appendNew(o.Reports, detail.name)
		}
	}
	if ptr.Deref(cmp.Or(rule.Drains, defaults.Drains), false) {
		o.Others = appendNew(o.Others, "drains")
	}
	if rule.Disabled {
		o.Others = appendNew(o.Others, "**disabled**")
	}
	if len(rule.Supersedes) > 0 {
		o.Others = appendNew(o.Others, "supersedes "+strings.Join(rule.Supersedes, ", "))
	}
}

const unknownNodes = "**unknown**"

// placement says where a rule's operation gets its nodes from.
func placement(rule v1alpha1.Rule, defaults v1alpha1.OperationRuleSetSpec) string {
	nodes, pods := cmp.Or(rule.NodesExpression, defaults.NodesExpression), cmp.Or(rule.PodsExpression, defaults.PodsExpression)
	names, hasPods := nodes != "" && nodes != "[]", pods != "" && pods != "[]"
	switch {
	case ptr.Deref(cmp.Or(rule.ClusterWide, defaults.ClusterWide), false):
		return "cluster-wide"
	case names && hasPods:
		return "named, and its pods'"
	case names:
		return "named"
	case hasPods:
		return "its pods'"
	case nodes == "[]" || pods == "[]":
		return "none"
	}
	return unknownNodes
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
