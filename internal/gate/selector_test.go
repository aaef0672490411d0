package gate

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
)

const namespaceRules = `spec: {component: core, target: {group: "", version: v1, resource: namespaces}, rules: [{operation: Terminating}]}`

func TestAQuestionThatNothingCouldFitIsADoubt(t *testing.T) {
	all := ruleSets{
		gatetest.RuleSet("apps", `spec: {labelExpressions: [{key: size, expression: x}]}`),
		gatetest.RuleSet("vms", vmRules, `spec: {namespaces: [prod, dev], rules: [{operation: Starting, stallAfter: 5m}, {operation: Stopping}]}`),
		gatetest.RuleSet("nodes", `spec: {component: core, target: {group: "", version: v1, resource: nodes}}`),
		gatetest.RuleSet("namespaces", namespaceRules),
		gatetest.RuleSet("absent", absent, `spec: {component: absent, clusterWide: true, target: {group: absent.example, version: v1, resource: things}}`),
	}
	upgrades := gatetest.RuleSet("upgrades", `spec: {clusterWide: true, target: {group: kubevirt.io, version: v1, resource: kubevirts}}`)
	deploy, vm, prod := Filter{Kinds: list{"deploy"}}, Filter{Kinds: list{"vm"}}, Filter{Namespaces: list{"prod"}}
	for _, c := range []struct {
		filter   Filter
		selector string // @ stands for the prefix of built-in labels.
		more     ruleSets
		fits     bool
	}{
		{deploy, "!@subject-name", nil, false},
		{deploy, "!@subject-uid", nil, false},
		{deploy, "!@subject-namespace", nil, false},
		{deploy, "@subject-name,!@subject-name", nil, false},
		{deploy, "@subject-name!=web", nil, true},
		{deploy, "!@owner-name", nil, true},
		{deploy, "@owner-name=a,!@owner-kind", nil, false},
		{deploy, "@owner-name=a,!@owner-group", nil, true},
		{deploy, "!size", nil, true},
		{deploy, "size>3,size<5", nil, true},
		{deploy, "size>3,size<4", nil, false},
		{Filter{}, "!@subject-kind", nil, false},
		{Filter{}, "!@subject-namespace", nil, true},
		{Filter{}, "team=virt,@ruleset=apps", nil, false},
		{Filter{}, "team=virt,size", nil, false},
		{Filter{}, "@component=absent,@subject-namespace=prod", nil, true},
		{Filter{Kinds: list{"node"}}, "@subject-namespace", nil, false},
		{vm, "!team", nil, false},
		{vm, "team!=virt", nil, false},
		{vm, "@subject-namespace=ci", nil, false},
		{vm, "@subject-namespace in (prod, ci)", nil, false},
		{vm, "@subject-namespace notin (prod, dev)", nil, false},
		{vm, "@subject-namespace notin (prod)", nil, true},
		{Filter{Stalled: true}, "@operation=Starting", nil, true},
		{Filter{Stalled: true}, "@operation!=Starting", nil, false},
		{prod, "@subject-namespace=prod", nil, true},
		{prod, "@subject-namespace=other", nil, false},
		{prod, "@subject-namespace=other", ruleSets{upgrades}, true},
		{Filter{Namespaces: list{"prod"}, Kinds: list{"ns"}}, "@subject-name=prod", nil, true},
		{Filter{Namespaces: list{"prod"}, Kinds: list{"ns"}}, "@subject-name=dev", nil, false},
	} {
		c.filter.Selector = selector(strings.ReplaceAll(c.selector, "@", v1alpha1.Group+"/")).Selector
		want := map[bool]string{true: "Clear", false: "NotCovered"}[c.fits]
		report := Decide(Question{Filter: c.filter}, proven(append(c.more, all...)))
		NewWithT(t).Expect(answer(report)).To(Equal(want), "%+v: %+v", c.filter, report.Doubts)
	}

	NewWithT(t).Expect(answer(Decide(Question{Filter: Filter{Stalled: true}, IgnoreStalled: true}, proven(all)))).To(Equal("NotCovered"))
}

func TestANamespacesOwnOperationConcernsIt(t *testing.T) {
	g := NewWithT(t)
	dying := Question{Filter: Filter{Namespaces: list{"dying"}}}
	evidence := proven(ruleSets{gatetest.RuleSet("apps"), gatetest.RuleSet("namespaces", namespaceRules)}, gatetest.Operation("Namespace//dying", "Terminating"))
	g.Expect(answer(Decide(dying, evidence))).To(Equal("Busy"))
	g.Expect(answer(Decide(Question{Filter: selector(inNamespace + "=dying")}, evidence))).To(Equal("Busy"))
	g.Expect(answer(Decide(Question{Filter: Filter{Namespaces: list{"prod"}}}, evidence))).To(Equal("Clear"))

	waiting := dying.Pin(evidence)
	evidence.Operations, evidence.Namespaces = nil, sets.New[string]()
	g.Expect(answer(Decide(dying, evidence))).To(Equal("UnknownName"))
	g.Expect(answer(Decide(waiting, evidence))).To(Equal("Clear"), "a wait ends when the deletion does")

	evidence.RuleSets[1] = gatetest.RuleSet("namespaces", namespaceRules, `spec: {namespaces: [prod]}`, notReady("Forbidden"))
	g.Expect(answer(Decide(waiting, evidence))).To(Equal("RuleSetNotReady"))
}
