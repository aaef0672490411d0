package program

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/cel-go/common/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/celenv"
)

// Compile never fails: what is wrong with the ruleset is in the program's Problems.
func (c *Cache) Compile(ruleSet *v1alpha1.OperationRuleSet) *Program {
	spec := &ruleSet.Spec
	b := builder{cache: c, Program: &Program{
		name:       ruleSet.Name,
		component:  spec.Component,
		namespaces: slices.Clone(spec.Namespaces),
	}}
	b.checkNamespaces()
	b.addSelector(spec.Selector)
	b.addVariables(spec.Variables)
	b.addLabels(spec)
	nodes := b.expression("spec.nodesExpression", spec.NodesExpression, types.ListKind)
	b.parent = b.expression("spec.parentExpression", spec.ParentExpression, types.MapKind)
	defaults := b.withDetails(rule{placedBy: placedBy{nodes: nodes}}, "spec", spec.RuleDetails)
	for i, source := range spec.Rules {
		b.addRule(fmt.Sprintf("spec.rules[%d]", i), source, defaults)
	}
	b.breakCycles()
	return b.Program
}

type builder struct {
	*Program
	cache *Cache
}

func (b builder) report(field string, err error) {
	b.problems = append(b.problems, Problem{Field: field, Err: err})
}

func (b builder) checkNamespaces() {
	for i, namespace := range b.namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			b.report(fmt.Sprintf("spec.namespaces[%d]", i), fmt.Errorf("%q is not a legal namespace name", namespace))
		}
	}
}

func (b builder) addSelector(selector *metav1.LabelSelector) {
	if selector == nil {
		b.selector = labels.Everything()
		return
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		b.report("spec.selector", err)
		return
	}
	b.selector = parsed
}

func (b builder) addVariables(variables []v1alpha1.Variable) {
	for i, source := range variables {
		field := fmt.Sprintf("spec.variables[%d]", i)
		value := b.requiredExpression(field+".expression", source.Expression)
		if earlier := b.variableIndex(qualified(source.Name)); earlier >= 0 {
			// A reference to the name would be ambiguous, so neither variable gives a value.
			b.variables[earlier].value = b.broken(field+".name", fmt.Errorf("variable %q is declared twice", source.Name))
			continue
		}
		b.variables = append(b.variables, variable{qualifiedName: qualified(source.Name), value: value})
	}
}

func qualified(variableName string) string {
	return celenv.VariablesName + "." + variableName
}

func (p *Program) variableIndex(qualifiedName string) int {
	return slices.IndexFunc(p.variables, func(v variable) bool { return v.qualifiedName == qualifiedName })
}

func (b builder) addLabels(spec *v1alpha1.OperationRuleSetSpec) {
	b.staticLabels = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(spec.Labels)) {
		if b.acceptLabelKey("spec.labels", key) {
			b.staticLabels[key] = v1alpha1.LabelValue(spec.Labels[key])
		}
	}
	for i, label := range spec.LabelExpressions {
		field := fmt.Sprintf("spec.labelExpressions[%d]", i)
		value := b.requiredExpression(field+".expression", label.Expression, types.StringKind)
		if b.acceptLabelKey(field+".key", label.Key) {
			b.computedLabels = append(b.computedLabels, computedLabel{key: label.Key, value: value})
		}
	}
}

func (b builder) acceptLabelKey(field, key string) bool {
	faults := validation.IsQualifiedName(key)
	if len(faults) > 0 {
		b.report(field, fmt.Errorf("%q is not a legal label key: %s", key, faults[0]))
	}
	return len(faults) == 0
}

func (b builder) addRule(field string, source v1alpha1.Rule, defaults rule) {
	if source.Disabled {
		b.rules = append(b.rules, rule{})
		return
	}
	match := b.requiredExpression(field+".expression", source.Expression, types.BoolKind)
	added := b.withDetails(defaults, field, source.RuleDetails)
	added.nodes = cmp.Or(b.expression(field+".nodesExpression", source.NodesExpression, types.ListKind), added.nodes)
	added.operation = source.Operation
	added.match = match
	added.class = cmp.Or(source.Class, v1alpha1.ClassWorking)
	added.supersedes = slices.Clone(source.Supersedes)

	at := slices.IndexFunc(b.operations, func(o operation) bool { return o.name == source.Operation })
	if at < 0 {
		at = len(b.operations)
		b.operations = append(b.operations, operation{name: source.Operation})
	}
	b.operations[at].rules = append(b.operations[at].rules, len(b.rules))
	b.rules = append(b.rules, added)
}

// withDetails returns base with the details that are stated put over it.
func (b builder) withDetails(base rule, field string, details v1alpha1.RuleDetails) rule {
	base.clusterWide = ptr.Deref(details.ClusterWide, base.clusterWide)
	base.drains = ptr.Deref(details.Drains, base.drains)
	if details.StallAfter != "" {
		duration, err := time.ParseDuration(details.StallAfter)
		if err != nil || duration < 0 {
			b.report(field+".stallAfter", fmt.Errorf("%q is not a duration such as 15m", details.StallAfter))
		}
		base.stallAfter = max(duration, 0)
	}
	base.message = cmp.Or(b.expression(field+".messageExpression", details.MessageExpression, types.StringKind), base.message)
	base.progress = cmp.Or(b.expression(field+".progressExpression", details.ProgressExpression, types.IntKind, types.UintKind, types.DoubleKind), base.progress)
	base.started = cmp.Or(b.expression(field+".startedExpression", details.StartedExpression, types.StringKind, types.TimestampKind), base.started)
	base.outcome = cmp.Or(b.expression(field+".outcomeExpression", details.OutcomeExpression, types.StringKind), base.outcome)
	base.pods = cmp.Or(b.expression(field+".podsExpression", details.PodsExpression, types.MapKind, types.ListKind), base.pods)
	return base
}

func (b builder) requiredExpression(field, source string, results ...types.Kind) *expression {
	if source == "" {
		return b.broken(field, errors.New("the expression is empty"))
	}
	return b.expression(field, source, results...)
}

// expression compiles source, or returns nil if there is none. Any result is accepted if none is named.
func (b builder) expression(field, source string, results ...types.Kind) *expression {
	if source == "" {
		return nil
	}
	code, err := b.cache.compilationOf(source)()
	if err != nil {
		return b.broken(field, err)
	}
	for _, name := range code.Variables() {
		if b.variableIndex(qualified(name)) < 0 {
			return b.broken(field, fmt.Errorf("variable %q is not declared before this expression", name))
		}
	}
	if result := code.AST().OutputType(); len(results) > 0 && !mayGive(result, results) {
		return b.broken(field, fmt.Errorf("the expression gives %s, not %s", result, describe(results[0])))
	}
	added := &expression{field: field, code: code, debts: debts{somewhere: &b.setAside}}
	b.expressions = append(b.expressions, added)
	return added
}

func (b builder) broken(field string, err error) *expression {
	b.report(field, err)
	return &expression{field: field}
}

// breakCycles marks as unknown the rules that supersede their own operation, directly or through others.
// Otherwise they could all match, and no operation would open.
func (b builder) breakCycles() {
	for i := range b.rules {
		candidate := &b.rules[i]
		if cycle := b.supersedesPath(candidate.supersedes, candidate.operation, map[string]bool{}); cycle != nil {
			candidate.match = b.broken(fmt.Sprintf("spec.rules[%d].supersedes", i),
				fmt.Errorf("supersedes forms a cycle: %s -> %s", candidate.operation, strings.Join(cycle, " -> ")))
		}
	}
}

// supersedesPath returns a chain of operations from one of starts to goal, or nil.
func (b builder) supersedesPath(starts []string, goal string, visited map[string]bool) []string {
	for _, name := range starts {
		if name == goal {
			return []string{goal}
		}
		if visited[name] {
			continue
		}
		visited[name] = true
		for _, next := range b.rules {
			if next.operation != name {
				continue
			}
			if rest := b.supersedesPath(next.supersedes, goal, visited); rest != nil {
				return append([]string{name}, rest...)
			}
		}
	}
	return nil
}
