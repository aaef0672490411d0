package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// blockingRules gives the warnings that a project has opted in to. They are about Working rules that can keep a gate shut.
func (c *checker) blockingRules(enabled []diag.Code) {
	spec := &c.set.Spec
	for i, rule := range spec.Rules {
		if cmp.Or(rule.Class, v1alpha1.ClassWorking) != v1alpha1.ClassWorking {
			continue
		}
		at := c.document.Position(fmt.Sprintf("spec.rules[%d].operation", i))
		if slices.Contains(enabled, diag.Unplaced) && !isPlaced(spec, rule) {
			c.found = append(c.found, diag.Warningf(at, diag.Unplaced,
				"%s names no nodes, so it blocks every node; give it a podsExpression, a nodesExpression ([] if a reboot cannot harm it) or clusterWide", rule.Operation))
		}
		if slices.Contains(enabled, diag.Endless) && !stalls(spec, rule) && !hasOutcome(spec, rule.Operation) {
			c.found = append(c.found, diag.Warningf(at, diag.Endless,
				"%s has no outcome and never stalls, so one that is stuck blocks for ever unnoticed; give it a stallAfter or an outcomeExpression", rule.Operation))
		}
	}
}

func isPlaced(spec *v1alpha1.OperationRuleSetSpec, rule v1alpha1.Rule) bool {
	onNodes := spec.Target.Group == "" && spec.Target.Resource == "nodes"
	return onNodes || ptr.Deref(cmp.Or(rule.ClusterWide, spec.ClusterWide), false) ||
		givesValue(cmp.Or(rule.NodesExpression, spec.NodesExpression)) || givesValue(cmp.Or(rule.PodsExpression, spec.PodsExpression))
}

func stalls(spec *v1alpha1.OperationRuleSetSpec, rule v1alpha1.Rule) bool {
	after, _ := time.ParseDuration(cmp.Or(rule.StallAfter, spec.StallAfter)) // A bad duration has its own finding.
	return after > 0
}

// hasOutcome looks at every rule of the operation, as the lifecycle does.
func hasOutcome(spec *v1alpha1.OperationRuleSetSpec, operation string) bool {
	return slices.ContainsFunc(spec.Rules, func(rule v1alpha1.Rule) bool {
		return rule.Operation == operation && givesValue(cmp.Or(rule.OutcomeExpression, spec.OutcomeExpression))
	})
}

// givesValue is false for the expressions by which a rule opts out of its ruleset's default.
func givesValue(source string) bool {
	return !slices.Contains([]string{"", "''", `""`, "null", "optional.none()"}, strings.TrimSpace(source))
}
