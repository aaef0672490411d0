package gate

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
)

type (
	list       = []string
	operations = []*v1alpha1.InFlightOperation
	ruleSets   = []*v1alpha1.OperationRuleSet
)

// judged returns the verdict, or the reasons for doubt, as they stand with a live operator.
func judged(t *testing.T, filter Filter, ignore []string, evidence Evidence) (string, Report) {
	question := Question{Filter: filter}
	for _, value := range ignore {
		ref, err := ParseRef(value)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		question.Ignore = append(question.Ignore, ref)
	}
	evidence.Proof = Proof{Method: Round}
	report := Decide(question, evidence)
	return answer(report), report
}

func answer(report Report) string {
	if report.Verdict != CannotTell {
		return string(report.Verdict)
	}
	var reasons []string
	for _, d := range report.Doubts {
		reasons = append(reasons, string(d.Reason))
	}
	return strings.Join(reasons, ",")
}

func selector(s string) Filter {
	parsed, err := labels.Parse(s)
	if err != nil {
		panic(err)
	}
	return Filter{Selector: parsed}
}

func web(patches ...string) *v1alpha1.InFlightOperation {
	return gatetest.Operation("Deployment/prod/web", "RollingOut", patches...)
}

func devWeb(patches ...string) *v1alpha1.InFlightOperation {
	return gatetest.Operation("Deployment/dev/web", "RollingOut", patches...)
}

const vmRules = `spec: {component: kubevirt, target: {group: kubevirt.io, version: v1, resource: virtualmachines}, labels: {team: virt},
  rules: [{operation: Starting, stallAfter: 5m}, {operation: Paused, class: Waiting}, {operation: Running, disabled: true}]}`

func TestWhatBlocks(t *testing.T) {
	n1 := Filter{Nodes: list{"n1"}}
	placedOnN1 := Filter{Nodes: list{"n1"}, IgnoreUnplaced: true}
	for name, c := range map[string]struct {
		filter     Filter
		ignore     list
		operations operations
		want       string
	}{
		"nothing":                        {want: "Clear"},
		"no phase or class":              {operations: operations{web()}, want: "Busy"},
		"stalled":                        {operations: operations{web(gatetest.Stalled)}, want: "Busy"},
		"completed":                      {operations: operations{web(`status: {phase: Completed}`)}, want: "Clear"},
		"waiting":                        {operations: operations{web(`status: {class: Waiting}`)}, want: "Clear"},
		"waiting, if asked":              {Filter{Classes: []v1alpha1.Class{"Waiting"}}, nil, operations{web(`status: {class: Waiting}`)}, "Busy"},
		"on the node":                    {n1, nil, operations{web(`status: {nodes: [n2, n1]}`)}, "Busy"},
		"on another node":                {n1, nil, operations{web(`status: {nodes: [n10]}`)}, "Clear"},
		"on the first of two nodes":      {Filter{Nodes: list{"n1", "n2"}}, nil, operations{web(`status: {nodes: [n1]}`)}, "Busy"},
		"on no node":                     {n1, nil, operations{web(`status: {nodes: []}`)}, "Clear"},
		"on unknown nodes":               {n1, nil, operations{web()}, "Busy"},
		"on unknown nodes, ignored":      {placedOnN1, nil, operations{web()}, "Clear"},
		"cluster-wide, on unknown nodes": {placedOnN1, nil, operations{web(`status: {clusterWide: true}`)}, "Busy"},
		"cluster-wide, on another node":  {n1, nil, operations{web(`status: {clusterWide: true, nodes: [n2]}`)}, "Busy"},
		"the node is the subject":        {placedOnN1, nil, operations{gatetest.Operation("Node//n1", "Draining")}, "Busy"},
		"another namespace":              {Filter{Namespaces: list{"dev"}}, nil, operations{web()}, "Clear"},
		"cluster-wide, from elsewhere":   {Filter{Namespaces: list{"dev"}}, nil, operations{web(`status: {clusterWide: true}`)}, "Busy"},
		"a short name":                   {Filter{Kinds: list{"Deploy"}}, nil, operations{web()}, "Busy"},
		"another kind":                   {Filter{Kinds: list{"vm"}}, nil, operations{web()}, "Clear"},
		"any letter case":                {Filter{Components: list{"APPS"}, Operations: list{"rollingout"}}, nil, operations{web()}, "Busy"},
		"a second ruleset's component":   {Filter{Components: list{"kubevirt"}}, nil, operations{web(`status: {detectedBy: [apps, vms]}`)}, "Busy"},
		"another component":              {Filter{Components: list{"kubevirt"}}, nil, operations{web(`status: {detectedBy: [apps]}`)}, "Clear"},
		"only stalled ones":              {Filter{Stalled: true}, nil, operations{web()}, "Clear"},
		"a label that a person added":    {selector("mine"), nil, operations{web(`metadata: {labels: {mine: x}}`)}, "Busy"},
		"another label":                  {selector("team=virt"), nil, operations{web()}, "Clear"},
		"a second ruleset's label":       {selector("team=virt"), nil, operations{web(`status: {detectedBy: [apps, vms]}`)}, "Busy"},
		"a second ruleset's name":        {selector(v1alpha1.LabelRuleSet + "=vms"), nil, operations{web(`status: {detectedBy: [apps, vms]}`)}, "Busy"},
		"a misspelt negation":            {selector("taem!=virt"), nil, operations{web()}, "Busy"},

		"known to be on the node":           {placedOnN1, nil, operations{web(`status: {partialNodes: [n1]}`)}, "Busy"},
		"known to be on another node":       {placedOnN1, nil, operations{web(`status: {partialNodes: [n2]}`)}, "Clear"},
		"on another node, and perhaps more": {n1, nil, operations{web(`status: {partialNodes: [n2]}`)}, "Busy"},
		"interruptible":                     {operations: operations{web(`status: {interruptible: true, clusterWide: true}`)}, want: "Clear"},
		"one that drains":                   {n1, nil, operations{web(`status: {drains: true, nodes: [n1]}`)}, "Busy"},

		"ignored by name":             {ignore: list{"prod-web-rollingout"}, operations: operations{web()}, want: "Clear"},
		"ignored by subject":          {ignore: list{"deploy/web"}, operations: operations{web(), gatetest.Operation("Deployment/prod/web", "Scaling")}, want: "Clear"},
		"one of two is ignored":       {ignore: list{"deploy/prod/web"}, operations: operations{web(), devWeb()}, want: "Busy"},
		"an ambiguous --ignore":       {ignore: list{"deploy/web"}, operations: operations{web(), devWeb()}, want: "AmbiguousName"},
		"the same name, not blocking": {ignore: list{"deploy/web"}, operations: operations{web(), devWeb(`status: {class: Failing}`)}, want: "AmbiguousName"},
		"the same name outside -n":    {Filter{Namespaces: list{"prod"}}, list{"deploy/web"}, operations{web(), devWeb()}, "Clear"},
		"an idle --ignore":            {ignore: list{"vm/web"}, want: "UnknownName"},

		"a misspelt kind":               {filter: Filter{Kinds: list{"vm", "dploy"}}, want: "UnknownName"},
		"a misspelt component":          {filter: Filter{Components: list{"kubevrit"}}, want: "UnknownName"},
		"a misspelt operation":          {filter: Filter{Operations: list{"jsonpath={.x}"}}, want: "UnknownName"},
		"a misspelt label":              {filter: selector("taem=virt"), want: "UnknownName"},
		"a misspelt value":              {filter: selector("team in (virt, vitr)"), want: "UnknownName"},
		"a built-in label, wrongly":     {filter: selector(v1alpha1.LabelOperation + "=starting"), want: "UnknownName"},
		"a label for Completed":         {filter: selector(v1alpha1.LabelPhase + "=Completed"), want: "UnknownName"},
		"a built-in label, rightly":     {filter: selector(v1alpha1.LabelSubjectKind + "=VirtualMachine," + v1alpha1.LabelSubjectName + "=db"), want: "Clear"},
		"an unset variable in a label":  {filter: selector(v1alpha1.LabelSubjectName + "="), want: "UnknownName"},
		"a class that is not asked for": {filter: selector(v1alpha1.LabelClass + " in (Working, Waiting)"), want: "UnknownName"},
		"an operation of that class": {selector(v1alpha1.LabelOperation + "=Paused"), nil,
			operations{web(`{metadata: {labels: {ifo.kubevirt.io/operation: Paused}}, status: {class: Waiting}}`)}, "UnknownName"},
		"two values at once":           {filter: selector(v1alpha1.LabelSubjectName + "=a," + v1alpha1.LabelSubjectName + "=b"), want: "NotCovered"},
		"labels that fit no one rule":  {filter: selector(v1alpha1.LabelRuleSet + "=apps," + v1alpha1.LabelOperation + "=Starting"), want: "NotCovered"},
		"a negation of every rule":     {filter: selector(v1alpha1.LabelClass + "!=Working"), want: "NotCovered"},
		"stalled, with no stallAfter":  {filter: Filter{Kinds: list{"deploy"}, Stalled: true}, want: "NotCovered"},
		"a kind with no ruleset":       {filter: Filter{Kinds: list{"vm", "pods"}}, want: "NotCovered"},
		"a disabled rule":              {filter: Filter{Operations: list{"Running"}}, want: "NotCovered"},
		"a rule of another class":      {filter: Filter{Operations: list{"Paused"}}, want: "NotCovered"},
		"filters that fit no one rule": {filter: Filter{Kinds: list{"vm"}, Components: list{"apps"}}, want: "NotCovered,NotCovered"},
	} {
		t.Run(name, func(t *testing.T) {
			got, report := judged(t, c.filter, c.ignore, Evidence{Kinds: gatetest.Catalog(), Operations: c.operations,
				RuleSets: ruleSets{gatetest.RuleSet("apps"), gatetest.RuleSet("vms", vmRules)}})
			NewWithT(t).Expect(got).To(Equal(c.want), "%+v", report.Doubts)
		})
	}
}

func TestEachOperationIsCountedOnce(t *testing.T) {
	_, report := judged(t, Filter{Nodes: list{"n1"}, Namespaces: list{"prod"}, IgnoreUnplaced: true}, list{"deploy/known"}, Evidence{
		Kinds: gatetest.Catalog(), RuleSets: ruleSets{gatetest.RuleSet("apps")},
		Operations: operations{
			web(`status: {nodes: [n1]}`), web(`status: {nodes: [n2], class: Waiting}`), web(), web(`status: {nodes: [n1], class: Failing}`),
			devWeb(), gatetest.Operation("Deployment/prod/known", "RollingOut", `status: {nodes: [n1]}`),
		},
	})
	g := NewWithT(t)
	g.Expect(report.Blockers).To(HaveLen(1))
	g.Expect(report.NotCounted).To(Equal(NotCounted{Filtered: 1, OtherNodes: 1, Unplaced: 1, Ignored: 1, OtherClasses: map[v1alpha1.Class]int{"Failing": 1}}))
}

func notReady(reason string) string {
	return fmt.Sprintf(`status: {watchActive: false, conditions: [{type: Ready, status: "False", reason: %s}]}`, reason)
}

const (
	degraded = `status: {conditions: [{type: Ready, status: "True", reason: Watching}, {type: Degraded, status: "True", reason: EvaluationFailed}]}`
	absent   = `status: {watchActive: false, conditions: [{type: Ready, status: "True", reason: TargetAbsent}]}`
)

func TestWhichRuleSetsCastDoubt(t *testing.T) {
	const (
		prodOnly     = `spec: {namespaces: [prod]}`
		notInstalled = `spec: {target: {group: velero.io, version: v1, resource: backups}}`
	)
	broken, dev, vms := notReady("Forbidden"), Filter{Namespaces: list{"dev"}}, Filter{Kinds: list{"vm"}}
	for name, c := range map[string]struct {
		filter  Filter
		patches list
		want    string
	}{
		"never observed":          {patches: list{`status: {observedGeneration: -1, conditions: []}`}, want: "RuleSetUnobserved"},
		"edited":                  {patches: list{`metadata: {generation: 2}`}, want: "RuleSetUnobserved"},
		"invalid":                 {patches: list{notReady("InvalidRule")}, want: "RuleSetNotReady"},
		"unsynced":                {patches: list{notReady("Syncing")}, want: "RuleSetNotReady"},
		"Ready, but not watching": {patches: list{`status: {watchActive: false}`}, want: "RuleSetNotReady"},
		"being deleted":           {patches: list{`metadata: {deletionTimestamp: "2026-03-01T11:00:00Z"}`}, want: "RuleSetNotReady"},
		"degraded":                {patches: list{degraded}, want: "RuleSetDegraded"},
		"an absent target":        {patches: list{notInstalled, absent}, want: "Clear"},
		"a target just installed": {patches: list{absent}, want: "RuleSetNotReady"},

		"of another kind":                {vms, list{broken}, "Clear"},
		"of another component":           {Filter{Components: list{"kubevirt"}}, list{broken}, "Clear"},
		"of another operation":           {Filter{Operations: list{"Starting"}}, list{broken}, "Clear"},
		"of another class":               {patches: list{broken, `spec: {rules: [{operation: Held, class: Waiting}]}`}, want: "Clear"},
		"whatever the node":              {Filter{Nodes: list{"n1"}, IgnoreUnplaced: true}, list{broken}, "RuleSetNotReady"},
		"whatever the selector":          {selector("team=virt"), list{broken}, "RuleSetNotReady"},
		"for another namespace":          {dev, list{broken, prodOnly}, "Clear"},
		"cluster-wide, from elsewhere":   {dev, list{broken, prodOnly, `spec: {clusterWide: true}`}, "RuleSetNotReady"},
		"with one cluster-wide rule":     {dev, list{broken, prodOnly, `spec: {clusterWide: false, rules: [{operation: A}, {operation: B, clusterWide: true}]}`}, "RuleSetNotReady"},
		"whose rule opts out":            {dev, list{broken, prodOnly, `spec: {clusterWide: true, rules: [{operation: A, clusterWide: false}]}`}, "Clear"},
		"of a cluster-scoped target":     {dev, list{broken, `spec: {target: {group: "", version: v1, resource: nodes}}`}, "Clear"},
		"with a misspelt target":         {vms, list{broken, `spec: {target: {group: kubevirt.io, version: v1, resource: virtualmachine}}`}, "RuleSetNotReady"},
		"for a missing, unrelated API":   {vms, list{broken, notInstalled}, "Clear"},
		"for a group that cannot answer": {vms, list{broken, `spec: {target: {group: down.example, version: v1, resource: things}}`}, "RuleSetNotReady"},
	} {
		t.Run(name, func(t *testing.T) {
			got, report := judged(t, c.filter, nil, Evidence{Kinds: gatetest.Catalog("down.example"),
				RuleSets: ruleSets{gatetest.RuleSet("tried", c.patches...), gatetest.RuleSet("vms", vmRules)}})
			NewWithT(t).Expect(got).To(Equal(c.want), "%+v", report.Doubts)
		})
	}
}

func TestNothingWatchedIsNotClear(t *testing.T) {
	dev, prodOnly := list{"dev"}, gatetest.RuleSet("apps", `spec: {namespaces: [prod]}`)
	notInstalled := gatetest.RuleSet("pools", absent, `spec: {component: pools, target: {group: kubevirt.io, version: v1, resource: pools}}`)
	upgrades := gatetest.RuleSet("upgrades", `spec: {clusterWide: true, target: {group: "", version: v1, resource: nodes}}`)
	vms := gatetest.RuleSet("vms", vmRules)
	for name, c := range map[string]struct {
		filter   Filter
		ruleSets ruleSets
		want     string
	}{
		"no rulesets":         {want: "NoRuleSets"},
		"all rules disabled":  {ruleSets: ruleSets{gatetest.RuleSet("a", `spec: {rules: [{operation: A, disabled: true}]}`)}, want: "NotCovered"},
		"an unseen namespace": {Filter{Namespaces: list{"dev"}}, ruleSets{gatetest.RuleSet("a", `spec: {namespaces: [prod], clusterWide: true}`)}, "NotCovered"},

		"a kind beside an absent one":         {Filter{Kinds: list{"vm"}}, ruleSets{notInstalled}, "NotCovered"},
		"a namespace with only an absent one": {Filter{Namespaces: dev}, ruleSets{prodOnly, notInstalled}, "NotCovered"},
		"a namespace watched for other rules": {Filter{Namespaces: dev, Components: list{"apps"}}, ruleSets{prodOnly, upgrades, vms}, "NotCovered"},
		"but what is not installed is idle":   {Filter{Namespaces: dev, Components: list{"pools"}}, ruleSets{prodOnly, notInstalled}, "Clear"},
		"and what has no namespace is seen":   {Filter{Namespaces: dev, Kinds: list{"node"}}, ruleSets{upgrades, vms}, "Clear"},
	} {
		got, _ := judged(t, c.filter, nil, Evidence{Kinds: gatetest.Catalog(), RuleSets: c.ruleSets})
		NewWithT(t).Expect(got).To(Equal(c.want), name)
	}
}

func TestDoubtOutranksBlockers(t *testing.T) {
	got, report := judged(t, Filter{}, nil, Evidence{RuleSets: ruleSets{gatetest.RuleSet("a", degraded)}, Operations: operations{web()}})
	g := NewWithT(t)
	g.Expect(got).To(Equal("RuleSetDegraded"))
	g.Expect(report.Blockers).To(HaveLen(1))
}

func TestEvidenceWithNoProofIsNeverClear(t *testing.T) {
	g := NewWithT(t)
	g.Expect(answer(Decide(Question{}, Evidence{}))).To(Equal("NotProven,NoRuleSets"))
	g.Expect(answer(Decide(Question{}, Evidence{RuleSets: ruleSets{gatetest.RuleSet("apps")}}))).To(Equal("NotProven"))
}
