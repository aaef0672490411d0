package view_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
	"github.com/inflightops/inflightops/internal/history"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
	"github.com/inflightops/inflightops/internal/view/tree"
	"github.com/inflightops/inflightops/test/golden"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type operations = []*v1alpha1.InFlightOperation

func inFlight() operations {
	const stack = `metadata: {labels: {ifo.kubevirt.io/correlation-group: hco-stack, ifo.kubevirt.io/correlation-role: %s}}`
	return operations{
		gatetest.Operation("HyperConverged/cnv/hco", "Reconciling", fmt.Sprintf(stack, "root"), `spec: {component: hco}`,
			`status: {clusterWide: true, started: "2026-03-01T11:35:00Z"}`),
		gatetest.Operation("KubeVirt/cnv/kubevirt", "Upgrading", fmt.Sprintf(stack, "child"),
			`status: {clusterWide: true, message: v1.6.2 to v1.7.0, started: "2026-03-01T11:36:00Z"}`),
		gatetest.Operation("CDI//cdi", "Deploying", fmt.Sprintf(stack, "child"), `spec: {component: cdi}`, `status: {class: Failing, message: "bad\e[2J\nimage"}`),
		gatetest.Operation("VirtualMachine/prod/db", "Migrating", `status: {nodes: [n1, n2]}`),
		gatetest.Operation("VirtualMachine/prod/db", "RestartRequired", `status: {class: Waiting, nodes: []}`),
		gatetest.Operation("VirtualMachineInstance/prod/db", "LiveMigrating",
			`metadata: {labels: {team: virt, ifo.kubevirt.io/class: Working}}`,
			`spec: {subject: {ownerReferences: [{apiVersion: kubevirt.io/v1, kind: VirtualMachine, name: db, uid: db}]}}`,
			`status: {nodes: [n1, n2], progress: 62, detectedBy: [vmi-rules], message: "from n1 to n2, with 数据库 still to copy and a message too long for one line"}`),
		gatetest.Operation("VirtualMachineInstanceMigration/prod/db-x7", "Running",
			`status: {nodes: [n1, n2], parent: {group: kubevirt.io, kind: VirtualMachineInstance, namespace: prod, name: db}}`),
		gatetest.Operation("Deployment/shop/web", "RollingOut", gatetest.Stalled,
			`status: {progress: 33, message: 1 of 3 replicas updated, started: "2026-03-01T09:00:00Z"}`),
	}
}

func ended(subject, operation, from, to, outcome string) *v1alpha1.InFlightOperation {
	return gatetest.Operation(subject, operation,
		fmt.Sprintf(`status: {phase: Completed, started: "2026-03-01T%s:00Z", completed: "2026-03-01T%s:00Z", outcome: %s}`, from, to, outcome))
}

func retained() operations {
	return operations{
		inFlight()[7],
		ended("Node//n1", "Draining", "11:00", "11:20", "Ended"),
		ended("VirtualMachine/prod/db", "Migrating", "11:02", "11:09", "Failed"),
		ended("VirtualMachine/prod/db", "Migrating", "11:10", "11:19", "Succeeded"),
		ended("Pod/shop/job", "Starting", "11:40", "11:40", "SubjectDeleted"),
		inFlight()[3],
	}
}

func crowd() operations {
	var all operations
	for i := range 18 {
		all = append(all, gatetest.Operation(fmt.Sprintf("Pod/shop/web-%02d", i), "Starting",
			`spec: {component: core, subject: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: web}]}}`))
	}
	all[17].Status.Class = v1alpha1.ClassFailing
	return all
}

func permits(t *testing.T) (all []*v1alpha1.MaintenancePermit) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(`
- metadata: {creationTimestamp: "2026-03-01T02:00:00Z"}
  spec: {node: n1, holder: patch-night, reason: kernel 6.12}
  status:
    phase: Completed
    granted: "2026-03-01T02:14:00Z"
    released: "2026-03-01T02:20:30Z"
    completed: "2026-03-01T02:22:00Z"
    conditions: [{type: Completed, status: "True", reason: Recovered}]
    waitedFor:
    - {operation: LiveMigrating, subject: VirtualMachineInstance/prod/db}
    - {operation: Rollout, subject: Deployment/shop/web, cause: "pod web-1: ImagePullBackOff"}
- metadata: {creationTimestamp: "2026-03-01T10:00:00Z"}
  spec: {node: n1, holder: on-call, reason: "bad\e[2J disk", force: true}
  status: {phase: Granted, granted: "2026-03-01T10:00:01Z", conditions: [{type: Overdue, status: "True"}]}
- metadata: {creationTimestamp: "2026-03-01T11:55:00Z"}
  spec: {node: n1, holder: eviction-gate}
  status: {phase: Waiting, message: The policy workers is frozen}`), &all); err != nil {
		t.Fatal(err)
	}
	return all
}

func TestViews(t *testing.T) {
	now := gatetest.Now()
	pipe, terminal, wide := view.View{Now: now}, view.View{Now: now, Width: 140}, view.View{Now: now, Width: 140, Wide: true}
	narrow := view.View{Now: now, Width: 80}
	n1 := gate.Filter{Nodes: []string{"n1"}}
	verdict := func(verdict gate.Verdict, blockers operations, doubts ...gate.Doubt) gate.Report {
		return gate.Report{Verdict: verdict, Blockers: blockers, Doubts: doubts, Proof: gate.Proof{Method: gate.Round}, Heartbeat: "ifo-system/ifo-heartbeat",
			RuleSets:   gate.RuleSetCount{Consulted: 12, TargetAbsent: 3},
			NotCounted: gate.NotCounted{OtherNodes: 4, Ignored: 1, OtherClasses: map[v1alpha1.Class]int{v1alpha1.ClassWaiting: 2}}}
	}
	var unobserved []*v1alpha1.OperationRuleSet
	for i := range 6 {
		unobserved = append(unobserved, gatetest.RuleSet(fmt.Sprint("rules-", i), `metadata: {generation: 2}`))
	}
	silent := gate.Doubt{Reason: gate.NoHeartbeat, Message: "the operator is stopped or behind: the Lease ifo-system/ifo-heartbeat was not renewed for 10s",
		Remedy: "See why with `kubectl -n ifo-system logs deployment/ifo-manager`."}
	doubts := append([]gate.Doubt{silent}, gate.Warnings(gate.Filter{Kinds: []string{"deploy", "Deploymnt"}},
		gate.Evidence{Kinds: gatetest.Catalog(), RuleSets: unobserved})...)
	allClear, blind := verdict(gate.Clear, nil), verdict(gate.CannotTell, inFlight()[3:4], doubts...)
	busy := verdict(gate.Busy, operations{inFlight()[7], inFlight()[1], inFlight()[5]})
	quiet, tooShort := allClear, verdict(gate.Busy, nil)
	quiet.Quiet, tooShort.Quiet = &gate.Quiet{Seconds: 13.2, RequiredSeconds: 10}, &gate.Quiet{Seconds: 4.5, RequiredSeconds: 10}

	stuck := gatetest.Operation("Deployment/shop/api", "RollingOut", gatetest.Stalled,
		`status: {partialNodes: [n1], message: 0 of 2 replicas updated, cause: "pod api-5d8-x2: ImagePullBackOff"}`)
	oldOperator, overlooked := allClear, allClear
	oldOperator.Proof.Method, overlooked.Proof.Periodic = gate.Heartbeat, true
	overlooked.IgnoredStalled, overlooked.NotCounted = operations{stuck}, gate.NotCounted{Stalled: 1, Interruptible: 2}
	nodes := gate.Combine([]gate.NodeReport{{Name: "n1", Report: verdict(gate.Busy, operations{stuck, inFlight()[5]})},
		{Name: "n2", Report: allClear}, {Name: "n3", Report: overlooked}, {Name: "n9", Report: verdict(gate.CannotTell, nil, silent)}})

	estimated := terminal
	estimated.Estimates = history.Estimates{{Type: history.TypeOf(inFlight()[5]), Durations: history.Durations{Count: 12, Median: 250, P95: 540}}}
	machines := operations{ended("Machine/capi/a", "Deleting", "11:00", "11:05", "Ended"), ended("Machine/capi/b", "Deleting", "11:00", "11:07", "Ended")}
	machines[0].Spec.Subject.APIVersion = "machine.openshift.io/v1beta1"

	log := view.Log{QuietFor: 10 * time.Second}
	frame := func(report gate.Report, quiet time.Duration) []screen.Text {
		return append(terminal.Waiting(view.Waiting{Filter: n1, Report: report, Elapsed: 75 * time.Second, Timeout: time.Hour, Quiet: quiet, QuietFor: 10 * time.Second}), nil)
	}
	for name, lines := range map[string][]screen.Text{
		"list":               pipe.List(inFlight(), view.Columns{}),
		"list-terminal":      terminal.List(inFlight(), view.Columns{}),
		"list-colour":        terminal.List(inFlight()[5:], view.Columns{}),
		"list-narrow":        narrow.List(inFlight()[3:6], view.Columns{}),
		"history-narrow":     narrow.History(retained(), time.Time{}, time.Time{}),
		"list-wide":          wide.List(retained(), view.Columns{Phase: true}),
		"tree":               terminal.Tree(tree.Build(inFlight()), false),
		"tree-folded":        pipe.Tree(tree.Build(crowd()), false),
		"tree-expanded":      wide.Tree(tree.Build(crowd()), true),
		"get":                pipe.Details(operations{inFlight()[5], inFlight()[2], retained()[2]}),
		"summary":            terminal.Summary(view.Count(append(inFlight(), retained()[2]))),
		"history":            terminal.History(retained(), time.Time{}, time.Time{}),
		"history-window":     pipe.History(retained()[:4], now.Add(-13*time.Hour), now.Add(-45*time.Minute)),
		"check-clear":        pipe.Verdict(allClear, gate.Filter{Namespaces: []string{"prod", "shop"}, Kinds: []string{"vm"}}),
		"check-busy":         terminal.Verdict(busy, n1),
		"check-estimate":     append(estimated.Verdict(busy, n1), nil, pipe.Estimated(estimated.Estimates[0])),
		"history-stats":      pipe.Stats(history.Stats(append(retained(), machines...))),
		"history-permits":    terminal.PermitHistory(permits(t)),
		"check-crowded":      terminal.Verdict(verdict(gate.Busy, crowd()), gate.Filter{}),
		"check-cannot-tell":  pipe.Verdict(blind, n1),
		"check-old-operator": pipe.Verdict(oldOperator, n1),
		"check-stalled":      pipe.Verdict(overlooked, n1),
		"cause":              slices.Concat(pipe.Details(operations{stuck}), wide.Tree(tree.Build(operations{stuck}), false), (&view.Log{}).Lines(pipe, verdict(gate.Busy, operations{stuck}), time.Time{})),
		"nodes":              terminal.Nodes(nodes),
		"nodes-wide":         wide.Nodes(nodes),
		"nodes-none":         pipe.Nodes(gate.Combine(nil)),
		"warnings":           view.Warnings(doubts[:2]),
		"wait-clear":         pipe.Verdict(quiet, n1),
		"wait-too-short":     pipe.Verdict(tooShort, n1),
		"wait-frames":        slices.Concat(frame(gate.Report{}, 0), frame(busy, 0), frame(verdict(gate.CannotTell, nil, doubts[0]), 0), frame(allClear, 4*time.Second), frame(allClear, time.Minute)),
		"wait-log": slices.Concat(log.Lines(pipe, busy, time.Time{}), log.Lines(pipe, busy, time.Time{}),
			[]screen.Text{pipe.Ended(retained()[3]), pipe.Ended(inFlight()[1])}, log.Lines(pipe, allClear, now), log.Lines(pipe, allClear, now),
			[]screen.Text{pipe.Disturbed("the rulesets changed")}, log.Lines(pipe, verdict(gate.CannotTell, nil, doubts[0]), time.Time{})),
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			if err := (screen.Screen{Out: &out, Color: strings.HasSuffix(name, "-colour")}).Print(lines...); err != nil {
				t.Fatal(err)
			}
			golden.Check(t, filepath.Join("testdata", name+".txt"), out.String(), *update)
		})
	}
}
