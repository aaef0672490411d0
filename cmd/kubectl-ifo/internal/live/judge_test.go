package live

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
)

type (
	operations = []*v1alpha1.InFlightOperation
	ruleSets   = []*v1alpha1.OperationRuleSet
)

func quietFacts(nodes int) facts {
	f := facts{changed: true, evidence: gate.Evidence{Proof: gate.Proof{Method: gate.Round}, RuleSets: ruleSets{gatetest.RuleSet("apps")}}}
	for i := range nodes {
		f.nodes = append(f.nodes, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("n", i+1)}})
	}
	return f
}

func answers(j *judge, f facts, second int) string {
	nodes, _ := j.verdicts(f, at(second))
	var all []gate.Verdict
	for _, node := range nodes {
		if all = append(all, node.Verdict); node.Checking && node.Verdict == gate.CannotTell {
			all[len(all)-1] = "Checking"
		}
	}
	return fmt.Sprint(all)
}

func TestANodeIsClearOnlyByARoundThatBeganAfterItsLastTrouble(t *testing.T) {
	onN1 := operations{gatetest.Operation("Deployment/shop/web", "RollingOut", "status: {nodes: [n1]}")}
	edited := ruleSets{gatetest.RuleSet("apps", "{metadata: {generation: 2}, status: {observedGeneration: 2}}")}
	unready := ruleSets{gatetest.RuleSet("apps", "status: {watchActive: false}")}
	for name, c := range map[string]struct {
		trouble       func(*facts)
		during, after string
	}{
		"a blocker":                     {func(f *facts) { f.evidence.Operations = onN1 }, "[Busy Clear]", "[Checking Clear]"},
		"a blocker that is gone again":  {func(f *facts) { f.replacedOperations = onN1 }, "[Busy Clear]", "[Checking Clear]"},
		"a ruleset that is unhealthy":   {func(f *facts) { f.evidence.RuleSets = unready }, "[CannotTell CannotTell]", "[Checking Checking]"},
		"a ruleset that is well again":  {func(f *facts) { f.replacedRuleSets = unready }, "[Checking Checking]", "[Checking Checking]"},
		"a ruleset that is edited":      {func(f *facts) { f.evidence.RuleSets = edited }, "[Checking Checking]", "[Checking Checking]"},
		"a round that is overdue":       {func(f *facts) { f.operator.overdue = &gate.Doubt{} }, "[CannotTell CannotTell]", "[Clear Clear]"},
		"a failed read, with no change": {func(f *facts) { f.evidence.Gaps, f.changed = []gate.Gap{{}}, false }, "[CannotTell CannotTell]", "[Checking Checking]"},
	} {
		g, j, quiet := NewWithT(t), &judge{}, quietFacts(2)
		g.Expect(answers(j, quiet, 0)).To(Equal("[Checking Checking]"))
		quiet.operator.proven = at(1)
		g.Expect(answers(j, quiet, 2)).To(Equal("[Clear Clear]"))

		troubled := quiet
		c.trouble(&troubled)
		g.Expect(answers(j, troubled, 10)).To(Equal(c.during), name)
		// The mirrors report no change when what was replaced is no longer news.
		quiet.changed = troubled.changed && troubled.replacedOperations == nil
		quiet.operator.proven = at(9)
		g.Expect(answers(j, quiet, 11)).To(Equal(c.after), name)
		quiet.operator.proven = at(12)
		g.Expect(answers(j, quiet, 13)).To(Equal("[Clear Clear]"), name)
	}
}

func TestTheCopiesAreAsCurrentAsTheOldest(t *testing.T) {
	g := NewWithT(t)
	current, forbidden := freshness{asOf: at(29), listed: true}, freshness{asOf: at(27), fault: &gate.Doubt{Reason: gate.AccessDenied}}
	failing := freshness{asOf: at(29), listed: true, fault: &gate.Doubt{Reason: gate.Unreachable}}
	assessed := func(needed, optional freshness) assessment {
		return assess(at(30), []freshness{needed}, []freshness{optional})
	}

	g.Expect(assessed(current, forbidden)).To(Equal(assessment{asOf: at(27)}))
	g.Expect(assessed(current, freshness{})).To(Equal(assessment{asOf: time.Time{}, loading: true}))
	g.Expect(assessed(forbidden, current).doubts).To(ConsistOf(*forbidden.fault))
	g.Expect(assessed(current, failing).doubts).To(ConsistOf(*failing.fault))
	g.Expect(assessed(failing, failing).doubts).To(HaveLen(1))
	g.Expect(assessed(current, freshness{resource: "nodes", asOf: at(9), listed: true}).doubts).To(
		ConsistOf(HaveField("Message", "this page's copy of nodes may be more than 20s old")))
}

// BenchmarkVerdicts judges 500 nodes with 10,000 operations among them, beside one Decide for each node.
func BenchmarkVerdicts(b *testing.B) {
	f, template := quietFacts(500), gatetest.Operation("Deployment/shop/web", "RollingOut")
	for i := range 10_000 {
		op := template.DeepCopy()
		op.Name, op.Spec.Subject.Name, op.Status.Nodes = fmt.Sprint("op-", i), fmt.Sprint("web-", i), []string{f.nodes[i%len(f.nodes)].Name}
		f.evidence.Operations = append(f.evidence.Operations, op)
	}
	b.Run("page", func(b *testing.B) {
		for j := (&judge{}); b.Loop(); {
			j.verdicts(f, at(0))
		}
	})
	b.Run("baseline", func(b *testing.B) {
		for b.Loop() {
			for _, node := range f.nodes {
				gate.Decide(gate.Question{Filter: gate.Filter{Nodes: []string{node.Name}}}, f.evidence)
			}
		}
	})
}
