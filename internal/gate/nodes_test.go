package gate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/internal/gate/gatetest"
)

func TestWaysOut(t *testing.T) {
	here := func(patches ...string) operations {
		return operations{web(append(patches, `status: {nodes: [n1]}`)...)}
	}
	const drain = `status: {drains: true, nodes: [n2]}`
	evicting := Question{ForEviction: true}
	for name, c := range map[string]struct {
		question   Question
		operations operations
		blockers   int
		notCounted NotCounted
	}{
		"stalled":                       {Question{IgnoreStalled: true}, here(gatetest.Stalled), 0, NotCounted{Stalled: 1}},
		"not stalled yet":               {Question{IgnoreStalled: true}, here(), 1, NotCounted{}},
		"interruptible":                 {Question{}, here(`status: {interruptible: true}`), 0, NotCounted{Interruptible: 1}},
		"ignored by every policy":       {ignoring("a", "b"), here(`metadata: {labels: {a: x, b: x}}`), 0, NotCounted{Ignored: 1}},
		"ignored by one policy":         {ignoring("a", "b"), here(`metadata: {labels: {a: x}}`), 1, NotCounted{}},
		"a drain, for an eviction":      {evicting, operations{web(drain, `status: {clusterWide: true}`)}, 0, NotCounted{Drains: 1}},
		"unplaced, with no drain":       {evicting, operations{web(), devWeb(drain, `status: {phase: Completed}`)}, 1, NotCounted{}},
		"unplaced, during a drain":      {evicting, operations{web(), devWeb(drain)}, 0, NotCounted{Unplaced: 1, OtherNodes: 1}},
		"partly placed, during a drain": {evicting, operations{web(`status: {partialNodes: [n1]}`), devWeb(drain)}, 1, NotCounted{OtherNodes: 1}},
		"unplaced, for a check":         {Question{}, operations{web(), devWeb(drain)}, 1, NotCounted{OtherNodes: 1}},
	} {
		c.question.Filter.Nodes, c.notCounted.OtherClasses = list{"n1"}, newReport().NotCounted.OtherClasses
		g, report := NewWithT(t), Decide(c.question, proven(ruleSets{gatetest.RuleSet("apps")}, c.operations...))
		g.Expect(report.Blockers).To(HaveLen(c.blockers), name)
		g.Expect(report.NotCounted).To(Equal(c.notCounted), name)
		g.Expect(report.IgnoredStalled).To(HaveLen(c.notCounted.Stalled), name)
	}
}

func TestEachNodeGetsTheAnswerThatItWouldAlone(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	some := func(patches ...string) list {
		return slices.DeleteFunc(patches, func(string) bool { return random.IntN(4) > 0 })
	}
	verdicts := map[Verdict]int{}
	for range 300 {
		evidence := proven(ruleSets{gatetest.RuleSet("apps", some(byPods, podsUnknown)...)})
		evidence.Nodes = sets.New("n1", "n2")
		for i := range random.IntN(4) {
			evidence.Operations = append(evidence.Operations, gatetest.Operation(fmt.Sprint("Deployment/prod/web-", i), "RollingOut", some(
				`spec: {ruleSet: apps}`, `status: {nodes: []}`, `status: {nodes: [n1]}`, `status: {nodes: [n1, n2]}`, `status: {partialNodes: [n2]}`,
				`status: {clusterWide: true}`, `status: {drains: true}`, `status: {class: Failing}`, gatetest.Stalled)...))
		}
		question := Question{Filter: Filter{Nodes: list{"n1", "n2", "n9"}, IgnoreUnplaced: random.IntN(2) == 0}, IgnoreStalled: random.IntN(2) == 0, ForEviction: random.IntN(2) == 0}
		for i, report := range DecidePerNode(question, evidence) {
			alone := question
			alone.Filter.Nodes = question.Filter.Nodes[i : i+1]
			g.Expect(report).To(Equal(Decide(alone, evidence)))
			blocks := Blocks(alone, evidence)
			for _, op := range evidence.Operations {
				g.Expect(slices.Contains(report.Blockers, op)).To(Equal(blocks(op)))
			}
			verdicts[report.Verdict]++
		}
	}
	g.Expect(verdicts).To(HaveLen(3))
}

func TestSeveralNodesAreClearOnlyIfEachIs(t *testing.T) {
	for want, cases := range map[Verdict][][]Verdict{
		Clear:      {{Clear, Clear}},
		Busy:       {{Clear, Busy}, {Busy, Clear}},
		CannotTell: {{}, {CannotTell, Busy}, {Busy, CannotTell, Clear}},
	} {
		for _, verdicts := range cases {
			var nodes []NodeReport
			for _, verdict := range verdicts {
				nodes = append(nodes, NodeReport{Report: Report{Verdict: verdict}})
			}
			NewWithT(t).Expect(Combine(nodes).Verdict).To(Equal(want), "%v", verdicts)
		}
	}
}

// BenchmarkDecidePerNode judges 500 nodes against 10,000 operations and 60 rulesets.
func BenchmarkDecidePerNode(b *testing.B) {
	evidence, question, template := proven(nil), Question{}, web()
	for i := range 60 {
		evidence.RuleSets = append(evidence.RuleSets, gatetest.RuleSet(fmt.Sprint("rules-", i)))
	}
	for i := range 500 {
		question.Filter.Nodes = append(question.Filter.Nodes, fmt.Sprint("n", i))
	}
	for i := range 10_000 {
		op := template.DeepCopy()
		op.Spec.Subject.Name, op.Status.Nodes = fmt.Sprint("web-", i), list{fmt.Sprint("n", i%500), fmt.Sprint("n", i%499)}
		evidence.Operations = append(evidence.Operations, op)
	}
	for b.Loop() {
		if reports := DecidePerNode(question, evidence); reports[0].Verdict != Busy {
			b.Fatal(reports[0].Verdict)
		}
	}
}
