package gate

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
)

const (
	inNamespace = v1alpha1.LabelSubjectNamespace
	podsUnknown = `status: {conditions: [{type: Ready, status: "True", reason: Watching}, {type: PodsUnknown, status: "True", reason: Forbidden}]}`
	byPods      = `spec: {rules: [{operation: RollingOut, podsExpression: x}, {operation: Scaling}]}`
)

func proven(all ruleSets, ops ...*v1alpha1.InFlightOperation) Evidence {
	return Evidence{Proof: Proof{Method: Round}, Kinds: gatetest.Catalog(), RuleSets: all, Operations: ops}
}

// ignoring returns the question of one policy for each selector.
func ignoring(selectors ...string) Question {
	var question Question
	for _, s := range selectors {
		question.IgnoreSelectors = append(question.IgnoreSelectors, []labels.Selector{selector(s).Selector})
	}
	return question
}

func TestADegradedNamespaceIsADoubtOnlyWhereItCouldMatter(t *testing.T) {
	in := func(namespaces ...string) Question { return Question{Filter: Filter{Namespaces: namespaces}} }
	by := func(s string) Question { return Question{Filter: selector(s)} }
	const doubt, wide = "RuleSetDegraded", `spec: {rules: [{operation: A}, {operation: B, clusterWide: true}]}`
	for name, c := range map[string]struct {
		question Question
		patch    string
		want     string
	}{
		"the cluster":                        {want: doubt},
		"a node":                             {Question{Filter: Filter{Nodes: list{"n1"}, IgnoreUnplaced: true}}, "", doubt},
		"that namespace":                     {in("prod", "ci"), "", doubt},
		"another":                            {in("prod"), "", "Clear"},
		"another, with a cluster-wide rule":  {in("prod"), wide, doubt},
		"a cluster-wide rule, not asked for": {Question{Filter: Filter{Namespaces: list{"prod"}, Operations: list{"A"}}}, wide, "Clear"},
		"another, with the watch down":       {in("prod"), `status: {watchActive: false}`, "RuleSetNotReady"},
		"another, with no list":              {in("prod"), `status: {degradedNamespaces: []}`, doubt},
		"another, and a subject in none":     {in("prod"), `status: {degradedNamespaces: [ci, ""]}`, doubt},
		"selected":                           {by(inNamespace + " in (ci, prod)"), "", doubt},
		"another is selected":                {by(inNamespace + "=prod"), wide, "Clear"},
		"left out":                           {by(inNamespace + " notin (ci, dev)"), "", "Clear"},
		"only one of two is left out":        {by(inNamespace + "!=ci"), "", doubt},
		"a selector on something else":       {by(v1alpha1.LabelSubjectName + "=web"), "", doubt},
		"ignored by a policy":                {ignoring(inNamespace + " in (ci, dev)"), "", "Clear"},
		"ignored by one policy of two":       {ignoring(inNamespace+" in (ci, dev)", inNamespace+"=ci"), "", doubt},
		"ignored in part":                    {ignoring(inNamespace + " in (ci, dev),!keep"), "", doubt},
	} {
		ruleSet := gatetest.RuleSet("apps", degraded, `status: {degradedNamespaces: [ci, dev]}`, c.patch)
		NewWithT(t).Expect(answer(Decide(c.question, proven(ruleSets{ruleSet})))).To(Equal(c.want), name)
	}
}

func TestUnknownPodsAreADoubtOnlyForOperationsThatNeedThem(t *testing.T) {
	const detected = `status: {detectedBy: [another, apps]}`
	n1 := Question{Filter: Filter{Nodes: list{"n1"}, IgnoreUnplaced: true}}
	evicting, stalledToo := Question{Filter: Filter{Nodes: list{"n1"}}, ForEviction: true}, n1
	stalledToo.IgnoreStalled = true
	for name, c := range map[string]struct {
		question   Question
		operations operations
		want       string
	}{
		"no operation":             {n1, nil, "Clear"},
		"unplaced":                 {n1, operations{web(detected)}, "PodsUnknown"},
		"twice":                    {n1, operations{web(detected), devWeb(`spec: {ruleSet: apps}`)}, "PodsUnknown"},
		"last seen elsewhere":      {n1, operations{web(detected, `status: {partialNodes: [n2]}`)}, "PodsUnknown"},
		"not yet rewritten":        {n1, operations{web(detected, `status: {nodes: [n2]}`)}, "PodsUnknown"},
		"beside a drain":           {evicting, operations{web(detected), devWeb(`status: {drains: true}`)}, "PodsUnknown"},
		"a rule without pods":      {n1, operations{web(detected, `spec: {operation: Scaling}`)}, "Clear"},
		"another ruleset's":        {n1, operations{web(`status: {detectedBy: [another]}`)}, "Clear"},
		"one that would not block": {stalledToo, operations{web(detected, gatetest.Stalled)}, "Clear"},
		"cluster-wide":             {n1, operations{web(detected, `status: {clusterWide: true}`)}, "Busy"},
		"no node is asked about":   {Question{}, operations{web(detected)}, "Busy"},
	} {
		evidence := proven(ruleSets{gatetest.RuleSet("apps", byPods, podsUnknown)}, c.operations...)
		g := NewWithT(t)
		g.Expect(answer(Decide(c.question, evidence))).To(Equal(c.want), name)
		if len(c.operations) > 0 {
			g.Expect(Blocks(c.question, evidence)(c.operations[0])).To(Equal(c.want != "Clear"), name)
		}
	}
}

func TestAnOperatorWithNoRoundsIsNotTrustedWithNewerFields(t *testing.T) {
	for patch, want := range map[string]string{
		`spec: {nodesExpression: x}`: "Clear",
		`spec: {podsExpression: x}`:  "OperatorTooOld",
		`spec: {drains: true}`:       "OperatorTooOld",
		byPods:                       "OperatorTooOld",
		`spec: {rules: [{operation: A, nodesExpression: x}]}`:                                "OperatorTooOld",
		`spec: {rules: [{operation: A, drains: true}]}`:                                      "OperatorTooOld",
		`spec: {rules: [{operation: A}, {operation: B, podsExpression: x, disabled: true}]}`: "Clear",
	} {
		g, evidence := NewWithT(t), proven(ruleSets{gatetest.RuleSet("apps", patch)})
		g.Expect(answer(Decide(Question{}, evidence))).To(Equal("Clear"), patch)
		evidence.Proof.Method = Heartbeat
		g.Expect(answer(Decide(Question{}, evidence))).To(Equal(want), patch)
	}

	leftOver := proven(ruleSets{gatetest.RuleSet("apps", degraded, `status: {degradedNamespaces: [ci]}`)})
	leftOver.Proof.Method = Heartbeat
	NewWithT(t).Expect(answer(Decide(Question{Filter: Filter{Namespaces: list{"prod"}}}, leftOver))).To(Equal("RuleSetDegraded"))
}

func TestARuleSetWithAnUnknownFieldIsNeverRuledOut(t *testing.T) {
	question := Question{Filter: Filter{Kinds: list{"vm"}, Namespaces: list{"prod"}}}
	for want, patches := range map[string]list{
		"Clear":           nil,
		"RuleSetNotReady": {notReady("Forbidden")},
		"RuleSetDegraded": {degraded, `status: {degradedNamespaces: [ci]}`},
	} {
		g, evidence := NewWithT(t), proven(ruleSets{gatetest.RuleSet("future", patches...), gatetest.RuleSet("vms", vmRules)})
		g.Expect(answer(Decide(question, evidence))).To(Equal("Clear"))
		evidence.UnknownFields = map[string][]string{"future": {"spec.moreTargets"}}
		g.Expect(answer(Decide(question, evidence))).To(Equal(want))
	}
}

func TestADirectReadGoesByItsGaps(t *testing.T) {
	refused := func(ruleSet string, namespaces ...string) []Gap {
		return []Gap{{Doubt: Doubt{Reason: AccessDenied, RuleSet: ruleSet}, Namespaces: namespaces}}
	}
	for name, c := range map[string]struct {
		gaps []Gap
		want string
	}{
		"none":                    {nil, "Clear"},
		"a wide one":              {refused(""), "AccessDenied"},
		"of the ruleset":          {refused("apps"), "AccessDenied"},
		"of another ruleset":      {refused("vms"), "Clear"},
		"of no known ruleset":     {refused("missing"), "AccessDenied"},
		"in the namespace":        {refused("apps", "prod"), "AccessDenied"},
		"in some other namespace": {refused("apps", "dev"), "Clear"},
	} {
		const noStatus = `status: {observedGeneration: 0, watchActive: false, conditions: []}`
		evidence := Evidence{Proof: Proof{Method: DirectRead}, Gaps: c.gaps, RuleSets: ruleSets{gatetest.RuleSet("apps", noStatus), gatetest.RuleSet("vms", vmRules, noStatus)}}
		NewWithT(t).Expect(answer(Decide(Question{Filter: Filter{Components: list{"apps"}, Namespaces: list{"prod"}}}, evidence))).To(Equal(c.want), name)
	}
}

func TestAFaultThatCannotMatterIsNoChangeOfRules(t *testing.T) {
	healthy, prod := proven(ruleSets{gatetest.RuleSet("apps", byPods)}), Question{Filter: Filter{Namespaces: list{"prod"}}}
	for want, patches := range map[bool][]list{
		true:  {{podsUnknown}, {degraded, `status: {degradedNamespaces: [ci]}`}, {`status: {lastEvaluationTime: "2026-03-01T11:00:00Z"}`}},
		false: {{degraded}, {degraded, `status: {degradedNamespaces: [prod]}`}, {`{metadata: {generation: 2}, status: {observedGeneration: 2}}`}},
	} {
		for _, patch := range patches {
			NewWithT(t).Expect(SameRules(prod, healthy, proven(ruleSets{gatetest.RuleSet("apps", append(list{byPods}, patch...)...)}))).To(Equal(want), "%s", patch)
		}
	}
}
