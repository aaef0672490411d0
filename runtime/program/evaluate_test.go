package program_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/celenv"
	"github.com/inflightops/inflightops/runtime/program"
)

func ruleSet(t testing.TB, spec string) *v1alpha1.OperationRuleSet {
	t.Helper()
	parsed := &v1alpha1.OperationRuleSet{}
	parsed.Name = "rules"
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(spec), &parsed.Spec)).To(Succeed())
	return parsed
}

func compile(t testing.TB, spec string) *program.Program {
	t.Helper()
	return program.NewCache().Compile(ruleSet(t, spec))
}

func object(t testing.TB, document string) map[string]any {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(document))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	decoded, err := program.Decode(data)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return decoded
}

const costly = "lists.range(object.size).exists(a, lists.range(100).exists(b, a + b < 0))"

func TestVerdicts(t *testing.T) {
	const conditions = "status: {conditions: [{type: Other, status: 'False'}, {type: Ready, status: 'True', observedGeneration: 2}]}"
	for _, test := range []struct {
		name, expression, object string
		want                     program.Verdict
	}{
		{"true matches", "object.status.phase == 'A'", "status: {phase: A}", program.Match},
		{"false does not", "object.status.phase == 'A'", "status: {phase: B}", program.NoMatch},
		{"an unguarded missing field is unknown", "object.status.phase == 'A'", "{}", program.Unknown},
		{"a wrong type is unknown", "object.status.phase > 1", "status: {phase: A}", program.Unknown},
		{"a result that is no bool is unknown", "object.status.phase", "status: {phase: A}", program.Unknown},
		{"a syntax error is unknown", "object.status ==", "{}", program.Unknown},
		{"the cost limit is unknown", costly, "size: 1000", program.Unknown},
		{"zero of zero is not below a constant, but unknown", "double(object.done) / double(object.total) < 1.0", "{done: 0, total: 0}", program.Unknown},
		{"NaN on the right is unknown", "1 > double(object.ratio)", "ratio: NaN", program.Unknown},
		{"NaN is not at most a field", "double(object.ratio) <= object.limit", "{ratio: NaN, limit: 1}", program.Unknown},
		{"NaN is not at least a field", "double(object.ratio) >= object.limit", "{ratio: NaN, limit: 1}", program.Unknown},
		{"there is no clock", "now > timestamp('2020-01-01T00:00:00Z')", "{}", program.Unknown},

		{"has is total along its path", "has(object.status.a.b)", "{}", program.NoMatch},
		{"has finds a deep field", "has(object.status.a.b)", "status: {a: {b: false}}", program.Match},
		{"has is total through an index", "has(object.items[1].name)", "items: [{name: a}]", program.NoMatch},
		{"has follows an index", "has(object.items[0]['a-b'].name)", "items: [{a-b: {name: a}}]", program.Match},
		{"has works in a comprehension", "object.items.exists(i, has(i.a.b))", "items: [{}, {a: {b: 1}}]", program.Match},
		{"has on a string is a wrong type", "has(object.status.phase)", "status: broken", program.Unknown},
		{"a null is absent", "has(object.metadata.deletionTimestamp)", "metadata: {deletionTimestamp: null}", program.NoMatch},

		{"integers stay integers", "type(object.count) == int && object.count == 9007199254740993", "count: 9007199254740993", program.Match},
		{"timestamps stay strings", "object.at == '2026-01-01T00:00:00Z'", "at: '2026-01-01T00:00:00Z'", program.Match},
		{"a time may have a comma", "[timestamp(object.at), timestamp(string(object.at))].all(t, t == timestamp('2026-01-01T00:00:00.5Z'))",
			"at: '2026-01-01T01:00:00,500000000+01:00'", program.Match},
		{"so may a literal time", "timestamp('2026-01-01T00:00:00,5Z') > timestamp(object.at)", "at: '2026-01-01T00:00:00Z'", program.Match},
		{"a time may be in seconds", "timestamp(object.at) == timestamp('1970-01-01T00:01:00Z')", "at: 60", program.Match},
		{"other text is no time", "timestamp(object.at) > timestamp(0)", "at: yesterday", program.Unknown},
		{"numbers of different types compare", "object.count < 1.5", "count: 1", program.Match},
		{"literals may mix types", "{'kind': 'X', 'count': object.count}.count == 1", "count: 1", program.Match},
		{"Kubernetes' libraries are there", "quantity(object.size).isGreaterThan(quantity('1Gi')) && [1, 2].sum() == 3", "size: 2Gi", program.Match},

		{"condition finds its type", "condition(object, 'Ready').status == 'True'", conditions, program.Match},
		{"condition fills in common fields", "condition(object, 'Ready').reason == ''", conditions, program.Match},
		{"condition keeps other fields", "condition(object, 'Ready').?observedGeneration.orValue(0) == 2", conditions, program.Match},
		{"an absent condition is empty", "condition(object, 'Gone').status == ''", conditions, program.Match},
		{"condition is total with no status", "condition(object, 'Ready').status == 'True'", "{}", program.NoMatch},
		{"conditions of a wrong type are unknown", "condition(object, 'Ready').status == 'True'", "status: {conditions: broken}", program.Unknown},
	} {
		t.Run(test.name, func(t *testing.T) {
			rules := &v1alpha1.OperationRuleSet{Spec: v1alpha1.OperationRuleSetSpec{Rules: []v1alpha1.Rule{
				{Operation: "Tested", Expression: test.expression},
				{Operation: "Sibling", Expression: "true"},
			}}}
			result := program.NewCache().Compile(rules).Evaluate(object(t, test.object))
			g := NewWithT(t)
			g.Expect(result.Rules).To(Equal([]program.Verdict{test.want, program.Match}), "failures: %v", result.Failures)
			g.Expect(len(result.Failures) > 0).To(Equal(test.want == program.Unknown))
		})
	}
}

func TestVariablesAreLazyAndMayHoldOptionals(t *testing.T) {
	result := compile(t, `
variables:
- {name: broken, expression: object.missing}
- {name: state, expression: "object.?status.?state"}
- {name: node, expression: "variables.state.?node.orValue('')"}
rules:
- {operation: A, expression: "variables.node == 'n1' && has(variables.state.node) && !has(variables.state.a.b)"}
- {operation: B, expression: variables.broken}
- {operation: C, expression: "true || variables.broken"}`).Evaluate(object(t, "status: {state: {node: n1}}"))

	g := NewWithT(t)
	g.Expect(result.Rules).To(Equal([]program.Verdict{program.Match, program.Unknown, program.Match}))
	g.Expect(result.Failures).To(ConsistOf(WithTransform(program.Failure.String, And(ContainSubstring("variables.broken"), ContainSubstring("missing")))))
}

func TestProblemsNameTheirFieldAndLeaveRulesUnknown(t *testing.T) {
	const reader = "\nrules: [{operation: A, expression: variables.a}]"
	const sound = "\nrules: [{operation: A, expression: 'true'}]"
	for _, test := range []struct {
		spec, want string
		verdict    program.Verdict
	}{
		{"rules: [{operation: A, expression: \"'text'\"}]", "spec.rules[0].expression: the expression gives string, not a bool", program.Unknown},
		{"rules: [{operation: A, expression: ''}]", "spec.rules[0].expression: the expression is empty", program.Unknown},
		{"rules: [{operation: A, expression: 'size(variables) > 0'}]", "spec.rules[0].expression: 1:6: a variable is read as variables.NAME", program.Unknown},
		{reader, `spec.rules[0].expression: variable "a" is not declared`, program.Unknown},
		{"variables: [{name: a, expression: variables.a}]" + reader, `spec.variables[0].expression: variable "a" is not declared`, program.Unknown},
		{"variables: [{name: a, expression: 'true'}, {name: a, expression: 'false'}]" + reader, "spec.variables[1].name", program.Unknown},
		{"selector: {matchExpressions: [{key: a, operator: Near}]}" + sound, "spec.selector", program.Unknown},
		{"rules: [{operation: A, expression: 'true', supersedes: [B]}, {operation: B, expression: 'true', supersedes: [A]}]",
			"spec.rules[0].supersedes: supersedes forms a cycle: A -> B -> A", program.Unknown},
		{"messageExpression: '1'" + sound, "spec.messageExpression: the expression gives int, not a string", program.Match},
		{"stallAfter: soon" + sound, "spec.stallAfter", program.Match},
		{"labels: {'not a key': a}" + sound, "spec.labels", program.Match},
		{"namespaces: [Not/One]" + sound, "spec.namespaces[0]", program.Match},
	} {
		t.Run(test.want, func(t *testing.T) {
			compiled := compile(t, test.spec)
			g := NewWithT(t)
			g.Expect(compiled.Problems()).NotTo(BeEmpty())
			g.Expect(compiled.Problems()[0].String()).To(HavePrefix(test.want))
			g.Expect(compiled.Evaluate(object(t, "{}")).Rules[0]).To(Equal(test.verdict))
		})
	}
}

func TestRulesOfOneOperationCombine(t *testing.T) {
	compiled := compile(t, `rules:
- {operation: A, expression: object.first, class: Waiting}
- {operation: A, expression: 'true', disabled: true}
- {operation: A, expression: object.second}
- {operation: Unused, expression: 'true', disabled: true}`)
	g := NewWithT(t)
	g.Expect(compiled.Operations()).To(Equal([]string{"A"}))
	for subject, want := range map[string]OmegaMatcher{
		"{first: true, second: true}":   HaveField("Details.Class", v1alpha1.ClassWaiting),
		"{second: true}":                HaveField("Details.Class", v1alpha1.ClassWorking),
		"{second: false}":               HaveField("Verdict", program.Unknown),
		"{first: false, second: false}": HaveField("Verdict", program.NoMatch),
	} {
		g.Expect(compiled.Evaluate(object(t, subject)).Findings).To(ConsistOf(want), subject)
	}
}

func TestTheSupersederNamedIsTheOneThatOpens(t *testing.T) {
	findings := compile(t, `rules:
- {operation: Old, expression: 'true'}
- {operation: Middle, expression: 'true', supersedes: [Old]}
- {operation: New, expression: 'true', supersedes: [Middle, Old]}
- {operation: Unsure, expression: object.missing, supersedes: [New]}`).Evaluate(object(t, "{}")).Findings
	NewWithT(t).Expect(findings).To(HaveExactElements(
		HaveField("SupersededBy", "New"), HaveField("SupersededBy", "New"), HaveField("SupersededBy", ""), HaveField("SupersededBy", "")))
}

func TestScope(t *testing.T) {
	compiled := compile(t, "namespaces: [prod]\nselector: {matchLabels: {tier: gold}}\nrules: [{operation: A, expression: 'true'}]")
	for metadata, findings := range map[string]int{
		"{namespace: prod, labels: {tier: gold}}": 1,
		"{labels: {tier: gold}}":                  1,
		"{namespace: dev, labels: {tier: gold}}":  0,
		"{namespace: prod}":                       0,
	} {
		NewWithT(t).Expect(compiled.Evaluate(object(t, "metadata: "+metadata)).Findings).To(HaveLen(findings), metadata)
	}
}

func TestDetails(t *testing.T) {
	for _, test := range []struct {
		field, expression string
		want              OmegaMatcher
		fails             bool
	}{
		{"message", "object.?missing", HaveField("Message", ""), false},
		{"message", "object.missing", HaveField("Message", ""), true},
		{"message", "object.long", HaveField("Message", And(HaveLen(1023), HaveSuffix("é…"))), false},
		{"progress", "45.9", HaveField("Progress", HaveValue(BeEquivalentTo(45))), false},
		{"progress", "250", HaveField("Progress", HaveValue(BeEquivalentTo(100))), false},
		{"progress", "-1", HaveField("Progress", HaveValue(BeZero())), false},
		{"progress", "0.0 / 0.0", HaveField("Progress", BeNil()), true},
		{"progress", "null", HaveField("Progress", BeNil()), false},
		{"nodes", "['b', 'a', 'b']", HaveField("Nodes", Equal([]string{"a", "b"})), false},
		{"nodes", "[]", HaveField("Nodes", Equal([]string{})), false},
		{"nodes", "['a', '']", HaveField("Nodes", BeNil()), false},
		{"nodes", "[1]", HaveField("Nodes", BeNil()), true},
		{"started", "'2026-01-01T01:00:00+01:00'", HaveField("Started", BeTemporally("==", time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))), false},
		{"started", "timestamp('2026-01-01T00:00:00Z')", HaveField("Started", BeTemporally("==", time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))), false},
		{"started", "'yesterday'", HaveField("Started", BeZero()), true},
		{"parent", "{'kind': 'K', 'name': 'p'}", HaveField("Parent", Equal(&v1alpha1.Parent{Kind: "K", Name: "p", Namespace: "ns"})), false},
		{"parent", "{'group': 'g', 'kind': 'K', 'name': 'p', 'namespace': ''}", HaveField("Parent", Equal(&v1alpha1.Parent{Group: "g", Kind: "K", Name: "p"})), false},
		{"parent", "{'kind': 'K', 'name': ''}", HaveField("Parent", BeNil()), false},
		{"parent", "{'name': 'p'}", HaveField("Parent", BeNil()), true},
	} {
		t.Run(test.field+" "+test.expression, func(t *testing.T) {
			result := compile(t, test.field+"Expression: \""+test.expression+"\"\nrules: [{operation: A, expression: 'true'}]").
				Evaluate(object(t, "metadata: {namespace: ns}\nlong: "+strings.Repeat("é", 2000)))
			g := NewWithT(t)
			g.Expect(result.Findings[0].Details).To(test.want)
			if test.fails {
				g.Expect(result.Failures).To(ConsistOf(HaveField("Detail", true)))
			} else {
				g.Expect(result.Failures).To(BeEmpty())
			}
		})
	}
}

func TestARulesDetailsReplaceTheRuleSetsOneByOne(t *testing.T) {
	result := compile(t, `
clusterWide: true
stallAfter: 15m
messageExpression: "'default'"
outcomeExpression: "'Succeeded'"
labels: {both: static}
labelExpressions: [{key: both, expression: "'computed'"}, {key: app, expression: "'a b'"}, {key: empty, expression: "''"}]
rules:
- {operation: A, expression: 'true'}
- {operation: B, expression: 'true', clusterWide: false, stallAfter: 0s, outcomeExpression: "'Nonsense'"}`).Evaluate(object(t, "{}"))

	g := NewWithT(t)
	want := program.Details{
		Class: v1alpha1.ClassWorking, Message: "default", ClusterWide: true, StallAfter: 15 * time.Minute,
		Labels: map[string]string{"both": "static", "app": v1alpha1.LabelValue("a b")},
	}
	g.Expect(*result.Findings[0].Details).To(Equal(want))
	want.ClusterWide, want.StallAfter = false, 0
	g.Expect(*result.Findings[1].Details).To(Equal(want))
	g.Expect(result.Outcome("A")).To(Equal(v1alpha1.OutcomeSucceeded))
	g.Expect(result.Outcome("B")).To(BeEmpty())
	g.Expect(result.Failures).To(ConsistOf(HaveField("Field", "spec.rules[1].outcomeExpression")))
}

func TestOnlyARuleThatKeepsHittingTheCostLimitIsSetAside(t *testing.T) {
	g := NewWithT(t)
	compiled := compile(t, "rules: [{operation: A, expression: '"+costly+"'}]")
	small, large := object(t, "size: 0"), object(t, "size: 1000")
	for range 6 {
		g.Expect(compiled.Evaluate(large).Rules[0]).To(Equal(program.Unknown))
		for range 100 {
			g.Expect(compiled.Evaluate(small).Rules[0]).To(Equal(program.NoMatch))
		}
	}
	for range 5 {
		compiled.Evaluate(large)
	}
	g.Expect(compiled.SetAside()).To(BeTrue())
	g.Expect(compiled.Evaluate(small).Rules[0]).To(Equal(program.Unknown))
}

func TestOneNamespaceCannotGetARuleSetAsideForAnother(t *testing.T) {
	g := NewWithT(t)
	compiled := compile(t, "variables: [{name: v, expression: '"+costly+"'}]\nrules: [{operation: A, expression: variables.v}]")
	verdict := func(namespace any, size int) program.Verdict {
		return compiled.Evaluate(object(t, fmt.Sprintf("{metadata: {namespace: ns-%v}, size: %d}", namespace, size))).Rules[0]
	}
	for range 200 {
		verdict("tenant", 1000)
	}
	g.Expect(compiled.SetAside()).To(BeTrue())
	g.Expect(verdict("tenant", 0)).To(Equal(program.Unknown))
	g.Expect(verdict("other", 0)).To(Equal(program.NoMatch))

	for namespace := range 100 {
		verdict(namespace, 99_000)
	}
	g.Expect(verdict("other", 0)).To(Equal(program.Unknown), "a rule that is too costly everywhere is set aside everywhere")
}

func TestARefusedCallCostsOnlyItsOwnSubject(t *testing.T) {
	g := NewWithT(t)
	compiled := compile(t, "rules: [{operation: A, expression: \"quantity(object.size).isGreaterThan(quantity('1'))\"}]")
	for range 200 {
		g.Expect(compiled.Evaluate(object(t, "size: '1e999999999'")).Rules[0]).To(Equal(program.Unknown))
	}
	g.Expect(compiled.Evaluate(object(t, "size: 1Gi")).Rules[0]).To(Equal(program.Match))
}

func TestVariablesCannotDoubleTheirWayPastTheCostLimit(t *testing.T) {
	for _, step := range []string{"X + X", "[X, X]"} {
		spec := []string{"rules: [{operation: A, expression: variables.v60 == variables.v60}]", "variables:", `- {name: v0, expression: "'a'"}`}
		for i := range 60 {
			spec = append(spec, fmt.Sprintf("- {name: v%d, expression: '%s'}", i+1, strings.ReplaceAll(step, "X", fmt.Sprint("variables.v", i))))
		}
		NewWithT(t).Expect(compile(t, strings.Join(spec, "\n")).Evaluate(object(t, "{}")).Failures).To(ConsistOf(HaveField("Err", MatchError(celenv.ErrCostLimit))), step)
	}
}

func TestTheCacheSharesExpressionsAndDropsUnusedOnes(t *testing.T) {
	g := NewWithT(t)
	cache := program.NewCache()
	first := cache.Compile(ruleSet(t, "rules: [{operation: A, expression: object.a}]"))
	cache.Compile(ruleSet(t, "rules: [{operation: B, expression: object.a}, {operation: C, expression: object.c}]"))
	g.Expect(cache.Len()).To(Equal(2))
	cache.Retain(first)
	cache.Compile(ruleSet(t, "rules: [{operation: D, expression: object.a}]"))
	g.Expect(cache.Len()).To(Equal(1))
}
