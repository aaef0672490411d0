package maintain

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/simnodes"
)

// night says who reboots which nodes, and how busy the cluster is.
type night struct {
	nodes int
	// kernel and firmware are the nodes of two runs of maintain, and loop those of a script that knows only kubectl.
	kernel, firmware, loop []string
	deployments, databases int
	// recovery is how long a database stays short of a replica once a permit waits for it.
	recovery time.Duration
	// churn is the time from one short Job and one rollout to the next.
	longJob, shortJob, churn time.Duration
}

func nightOf(full bool) night {
	const s = time.Second
	if full {
		return night{
			nodes: 9, kernel: named(1, 2, 3, 4), firmware: named(4, 5, 6), loop: named(7, 8, 9),
			deployments: 30, databases: 4, recovery: 20 * s, longJob: 180 * s, shortJob: 20 * s, churn: 45 * s,
		}
	}
	return night{
		nodes: 4, kernel: named(1), firmware: named(2), loop: named(3, 4),
		deployments: 3, databases: 2, recovery: 2 * s, longJob: 15 * s, shortJob: 3 * s, churn: 20 * s,
	}
}

func named(numbers ...int) (nodes []string) {
	for _, number := range numbers {
		nodes = append(nodes, fmt.Sprint("node-", number))
	}
	return nodes
}

// drainLoop knows nothing of permits. The annotation reboots a simulated node.
const drainLoop = `
set -e
kubectl=$1; shift
boot() { "$kubectl" get node "$node" -o 'jsonpath={.status.nodeInfo.bootID}'; }
for node; do
  "$kubectl" drain "$node" --ignore-daemonsets
  before=$(boot)
  "$kubectl" annotate node "$node" ` + simnodes.RebootAnnotation + `=2s
  while [ "$(boot)" = "$before" ]; do sleep 1; done
  "$kubectl" uncordon "$node"
done`

// The operator has its default settings, and the budget is one node. An evicted database replica does not become ready
// until a permit has waited for it, so a grant that did not wait would cost the quorum however slow the machine is.
func TestAPatchNightIsSharedByTwoRunsAndAPlainDrainLoop(t *testing.T) {
	t.Parallel()
	g, n := NewWithT(t), nightOf(controlplane.Long())
	r := &rig{Cluster: controlplane.Borrow(t), pool: pool{"node", n.nodes, 1}}
	r.ApplyOperator(t, controlplane.OperatorNamespace, "permits", "high-availability", "eviction-gate")
	r.install(t, r.pool)
	n.fill(t, r)
	r.RouteEvictionGate(t, controlplane.OperatorNamespace).StartManager(t, controlplane.ManagerOptions{})
	r.AwaitRuleSets(t)
	controlplane.Binary(t, "kubectl-ifo") // Building it may take longer than the long Jobs run.

	began, judge := time.Now(), simnodes.StartJudge(t, r.Cluster)
	long := simnodes.Behaviour{RunFor: n.longJob}
	r.nodes.Create(t, simnodes.Job("report", n.kernel[0], long), simnodes.Job("backup", n.loop[0], long))
	r.nodes.Settle(t, "report", "backup")
	var churning sync.WaitGroup
	churning.Go(func() { n.keepBusy(t, r) })
	t.Cleanup(churning.Wait)

	kubectl := r.Command(t, "kubectl")
	shell := exec.Command("sh", slices.Concat([]string{"-c", drainLoop, "sh", kubectl.Path}, n.loop)...)
	shell.Env = kubectl.Env
	loop := controlplane.Spawn(t, shell)
	kernel := r.start(t, "maintain --expect-reboot --holder kernel "+strings.Join(n.kernel, " "), r.reboot(t)...)
	firmware := r.start(t, "maintain --expect-reboot --holder firmware "+strings.Join(n.firmware, " "), r.reboot(t)...)

	reboots, recoveries := slices.Concat(n.kernel, n.firmware, n.loop), 0
	for done := range reboots {
		g.Eventually(func() int {
			recoveries += n.recoverDatabases(t, r)
			return len(judge.Report(t).Rebooted)
		}).WithTimeout(n.longJob + 5*time.Minute).WithPolling(time.Second).Should(BeNumerically(">", done))
	}
	g.Expect(finish(t, loop)).To(And(HaveField("Code", 0), says("is waiting for maintenance permit")))
	for _, run := range []*controlplane.Process{kernel, firmware} {
		g.Expect(finish(t, run).Code).To(BeZero())
		t.Log("\n" + run.Logs())
	}

	report := judge.Report(t)
	t.Logf("After %s and %d recoveries, in the order %v: %s", time.Since(began).Round(time.Second), recoveries, report.Rebooted, report)
	g.Expect(report.Rebooted).To(And(ContainElements(r.nodes.Names), ConsistOf(reboots)))
	g.Expect(report.MostOut).To(HaveLen(1))
	g.Expect(report.Harm()).To(BeEmpty())
	g.Expect(recoveries).NotTo(BeZero())
	g.Expect(r.cordoned(t)).To(BeEmpty())
	g.Expect(r.Kubectl(t, "get", "jobs", "-o", "jsonpath={.items[*].status.failed}")).To(BeEmpty())
}

// recoverDatabases lets the databases that a permit is waiting for recover, and returns how many there were.
func (n night) recoverDatabases(t *testing.T, r *rig) int {
	t.Helper()
	var permits v1alpha1.MaintenancePermitList
	controlplane.Must(t, r.Client.List(t.Context(), &permits), "listing permits")
	awaited := sets.New[string]()
	for _, p := range permits.Items {
		for _, blocker := range p.Status.Blockers {
			if name, found := strings.CutPrefix(blocker.Subject, "StatefulSet/default/"); found {
				awaited.Insert(name)
			}
		}
	}
	if len(awaited) > 0 {
		time.Sleep(n.recovery)
		r.nodes.Settle(t, awaited.UnsortedList()...)
	}
	return len(awaited)
}

// fill starts the workloads, and waits until they are ready.
func (n night) fill(t *testing.T, r *rig) {
	t.Helper()
	workloads := []client.Object{simnodes.DaemonSet("agent", simnodes.Behaviour{ReadyAfter: 2 * time.Second})}
	for i := range n.databases {
		workloads = append(workloads, simnodes.Database(fmt.Sprint("db-", i), 3, simnodes.Behaviour{ReadyAfter: 24 * time.Hour}))
	}
	for i := range n.deployments {
		workloads = append(workloads, web(i))
	}
	// A drain that has nothing to evict never meets the gate.
	for _, node := range n.loop {
		workloads = append(workloads, pinned("on-"+node, node))
	}
	var names []string
	for _, workload := range workloads {
		names = append(names, workload.GetName())
	}
	r.nodes.Create(t, workloads...)
	r.nodes.Settle(t, names...)
}

// web returns a Deployment of up to three replicas. With more, a rollout that began after a grant would itself take one away.
func web(i int) client.Object {
	return simnodes.Deployment(fmt.Sprint("web-", i), int32(1+i%3), simnodes.Behaviour{ReadyAfter: 2 * time.Second})
}

// keepBusy starts a short Job and a rollout at each turn of the churn, until the test ends.
func (n night) keepBusy(t *testing.T, r *rig) {
	ctx := t.Context()
	for turn := 0; ctx.Err() == nil; turn++ {
		restart := fmt.Appendf(nil, `{"spec": {"template": {"metadata": {"annotations": {"turn": "%d"}}}}}`, turn)
		err := cmp.Or(
			r.Client.Create(ctx, simnodes.Job(fmt.Sprint("short-", turn), "", simnodes.Behaviour{RunFor: n.shortJob})),
			r.Client.Patch(ctx, web(turn%n.deployments), client.RawPatch(types.MergePatchType, restart)))
		if err != nil && ctx.Err() == nil {
			t.Errorf("keeping the cluster busy: %v", err)
		}
		select {
		case <-time.After(n.churn):
		case <-ctx.Done():
		}
	}
}
