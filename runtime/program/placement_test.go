package program_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
)

func TestPodsExpression(t *testing.T) {
	for _, test := range []struct {
		expression, selectors string
		complete              bool
		failure               string
	}{
		{"{'selector': object.selector}", "[selector {a=b,c in (d)} in ns]", true, ""},
		{"{'selector': object.?selector, 'keep': 3 / 2 + 1}", "[selector {a=b,c in (d)} in ns, keep 2]", true, ""},
		{"{'name': 'p', 'keep': 2, 'wanted': 3}", "[name p in ns, keep 2, wanted 3]", true, ""},
		{"{'selector': {}}", "[selector {} in ns]", true, ""},
		{"{'owner': {'kind': 'K', 'name': 'o'}, 'namespace': 'other'}", "[owner K/o in other]", true, ""},
		{"[{'claim': 'c'}, {'name': 'p'}]", "[claim c in ns name p in ns]", true, ""},
		{"[]", "[]", true, ""},

		{"object.?missing", "[]", false, ""},
		{"{'selector': object.?missing}", "[]", false, ""},
		{"{'selector': {'matchLabels': {'a': object.?missing}}}", "[]", false, ""},
		{"[{'name': ''}, {'name': 'p'}]", "[name p in ns]", false, ""},
		{"{'name': 'p', 'namespace': ''}", "[]", false, ""},
		{"{'selector': {}, 'wanted': 1}", "[]", false, ""},
		{"{'selector': {}, 'keep': 1}", "[]", false, ""},
		{"{'name': 'p', 'keep': object.?missing}", "[]", false, ""},

		{"object.missing", "[]", false, "no such key"},
		{"[{'name': 'p'}, {'pod': 'q'}]", "[name p in ns]", false, `the key "pod" is not one of`},
		{"{}", "[]", false, "exactly one of"},
		{"{'name': 'p', 'claim': 'c'}", "[]", false, "exactly one of"},
		{"{'selector': {'app': 'web'}}", "[]", false, `selector: the key "app" is not one of matchLabels`},
		{"{'selector': {'matchLabels': ['a']}}", "[]", false, "not a map"},
		{"{'selector': {'matchLabels': {'a': 'not a value'}}}", "[]", false, "Invalid value"},
		{"{'selector': {'matchExpressions': [{'key': 'a', 'operator': 'Near'}]}}", "[]", false, "not a valid"},
		{"{'selector': {'matchExpressions': [{'key': 'a', 'operator': 'In', 'values': lists.range(300).map(i, string(i))}]}}", "[]", false, "more than 256"},
		{"{'owner': {'name': 'o'}}", "[]", false, "kind and name"},
		{"{'name': 'p', 'wanted': -1}", "[]", false, "negative"},
		{"{'name': 'p', 'keep': -1, 'wanted': 1}", "[]", false, "negative"},
		{"{'name': 'p', 'keep': -1}", "[]", false, "negative"},
		{"{'name': 'p', 'keep': 1.5}", "[]", false, "not an integer"},
	} {
		t.Run(test.expression, func(t *testing.T) {
			result := compile(t, fmt.Sprintf("podsExpression: %q\nrules: [{operation: A, expression: 'true'}]", test.expression)).Evaluate(object(t,
				"metadata: {namespace: ns}\nselector: {matchLabels: {a: b}, matchExpressions: [{key: c, operator: In, values: [d]}]}"))
			g, details := NewWithT(t), result.Findings[0].Details
			g.Expect(fmt.Sprint(details.Placement.Selectors)).To(Equal(test.selectors))
			g.Expect(details.Placement.Complete).To(Equal(test.complete))
			g.Expect(details.Nodes != nil).To(Equal(test.expression == "[]"), "nodes are unknown until the pods have been looked at")
			if test.failure == "" {
				g.Expect(result.Failures).To(BeEmpty())
			} else {
				g.Expect(result.Failures).To(ConsistOf(HaveField("Err", MatchError(ContainSubstring(test.failure)))))
			}
		})
	}
}

func TestAnOperationThatSupersedesAnotherOpensWhateverItsPods(t *testing.T) {
	result := compile(t, `
podsExpression: "{'name': 'p', 'wanted': 1}"
rules: [{operation: A, expression: 'true', supersedes: [B]}, {operation: B, expression: 'false'}]`).Evaluate(object(t, "metadata: {namespace: ns}"))
	g := NewWithT(t)
	g.Expect(result.Findings[0].Details.Placement.OnlyWhileShort()).To(BeFalse())
	g.Expect(result.Failures).To(ConsistOf(HaveField("Err", MatchError(ContainSubstring("supersedes")))))
}

func TestNodesAndPartialNodes(t *testing.T) {
	const first = "nodesExpression: \"['n1']\"\nrules:\n- {operation: A, expression: 'true'}\n"
	for _, test := range []struct {
		name, spec     string
		nodes, partial []string
	}{
		{"an empty name", "rules: [{operation: A, expression: 'true', nodesExpression: \"['', 'n1']\"}]", nil, []string{"n1"}},
		{"a wrong type beside a name", "rules: [{operation: A, expression: 'true', nodesExpression: \"[1, 'n1']\"}]", nil, []string{"n1"}},
		{"a rule's replaces the ruleset's", "nodesExpression: \"['n1']\"\nrules: [{operation: A, expression: 'true', nodesExpression: '[]'}]", []string{}, nil},
		{"a podsExpression that fails", "podsExpression: object.missing\n" + first, nil, []string{"n1"}},
		{"a podsExpression that does not compile", "podsExpression: '{'\n" + first, nil, []string{"n1"}},
		{"a later rule that matches", first + "- {operation: A, expression: 'true', nodesExpression: \"['n2']\"}", []string{"n1", "n2"}, nil},
		{"a later rule that does not", first + "- {operation: A, expression: 'false', nodesExpression: \"['n2']\"}", []string{"n1"}, nil},
		{"an unknown rule with other nodes", first + "- {operation: A, expression: object.missing, nodesExpression: \"['n2']\"}", nil, []string{"n1"}},
		{"an unknown rule with the same nodes", first + "- {operation: A, expression: object.missing}", []string{"n1"}, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			details := compile(t, test.spec).Evaluate(object(t, "{}")).Findings[0].Details
			NewWithT(t).Expect([][]string{details.Nodes, details.PartialNodes}).To(Equal([][]string{test.nodes, test.partial}))
		})
	}
}

func TestARuleMayTurnOffItsRuleSetsDrainsAndPods(t *testing.T) {
	const defaults = "drains: true\npodsExpression: \"{'name': 'p'}\"\nrules:\n- {operation: A, expression: 'true', drains: false, podsExpression: '[]'}\n"
	g := NewWithT(t)
	g.Expect(compile(t, defaults+"- {operation: B, expression: 'true', disabled: true}").NeedsPods()).To(BeFalse())
	both := compile(t, defaults+"- {operation: B, expression: 'true'}")
	g.Expect(both.NeedsPods()).To(BeTrue())
	g.Expect(both.Evaluate(object(t, "{}")).Findings).To(HaveExactElements(HaveField("Details.Drains", false), HaveField("Details.Drains", true)))
}
