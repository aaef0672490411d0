package patchnight

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/simnodes"
)

// slack is how much longer than --quiet-for a node may wait without a cause.
const slack = 10 * time.Second

// scale gives the size and the times of a night.
type scale struct {
	nodeCount, deployments, databases int
	// How long pods take to become ready, and Jobs to run.
	webReady, databaseReady, shortJob, longJob time.Duration
	// churn is the time from one short Job and one rollout to the next.
	churn, reboot, quietFor, timeout time.Duration
}

func scaleOf(full bool) scale {
	const s = time.Second
	if full {
		return scale{
			nodeCount: 8, deployments: 40, databases: 4, webReady: 5 * s, databaseReady: 45 * s, shortJob: 20 * s, longJob: 180 * s,
			churn: 60 * s, reboot: 10 * s, quietFor: 10 * s, timeout: 30 * time.Minute,
		}
	}
	return scale{
		nodeCount: 4, deployments: 6, databases: 2, webReady: 2 * s, databaseReady: 25 * s, shortJob: 4 * s, longJob: 15 * s,
		churn: 20 * s, reboot: s, quietFor: 2 * s, timeout: 3 * time.Minute,
	}
}

func TestTheDocumentedLoopRebootsEveryNodeAndHarmsNothing(t *testing.T) {
	t.Parallel()
	n := newNight(t, scaleOf(controlplane.Long()))
	report := n.run(t, func(simnodes.Report) bool { return false })

	g := NewWithT(t)
	g.Expect(report.Rebooted).To(Equal(n.nodes.Names))
	g.Expect(report.Harm()).To(BeEmpty())
	var causes []string
	for _, wait := range report.Waits {
		g.Expect(wait.Idle).To(BeNumerically("<=", n.quietFor+slack), "%s waited without a cause", wait.Node)
		causes = append(causes, wait.Causes...)
	}
	g.Expect(causes).To(ContainElements(HavePrefix("the running Job pod long-"), HavePrefix("a replica that db-")),
		"the night must give the gate something to hold back")
}

func TestTheSameNightCostsADatabaseItsQuorumWithoutTheRecoveryRule(t *testing.T) {
	t.Parallel()
	n := newNight(t, scaleOf(controlplane.Long()))
	n.disableRecovery(t, "deployment-rules", "statefulset-rules")
	// The full version plays the night to its end, for the figures.
	report := n.run(t, func(r simnodes.Report) bool { return len(r.LostQuorum) > 0 && !controlplane.Long() })

	g := NewWithT(t)
	g.Expect(report.UnsafeDrains).To(ContainElement(ContainSubstring("a replica that db-")))
	g.Expect(report.LostQuorum).NotTo(BeEmpty())
}

// night is a busy cluster whose operator has its default settings, the debounce of 30 s among them.
type night struct {
	cluster
	scale
}

func newNight(t *testing.T, s scale) night {
	t.Helper()
	c := newCluster(t, s.nodeCount)
	workloads := []client.Object{simnodes.DaemonSet("agent", simnodes.Behaviour{ReadyAfter: s.webReady})}
	for i := range s.databases {
		workloads = append(workloads, simnodes.Database(fmt.Sprint("db-", i), 3, simnodes.Behaviour{ReadyAfter: s.databaseReady}))
	}
	for i := range s.deployments {
		workloads = append(workloads, s.web(i))
	}
	var names []string
	for _, workload := range workloads {
		names = append(names, workload.GetName())
	}
	neverPulls := simnodes.Behaviour{Image: simnodes.ImageNeverPulls}
	c.nodes.Create(t, append(workloads, simnodes.Deployment("typo", 2, neverPulls), simnodes.Job("typo-job", "", neverPulls))...)
	c.nodes.Settle(t, names...)
	c.startManager(t, controlplane.ManagerOptions{})
	return night{cluster: c, scale: s}
}

// web returns one of the Deployments, which have from one to four replicas.
func (s scale) web(i int) client.Object {
	return simnodes.Deployment(fmt.Sprint("web-", i), int32(1+i%4), simnodes.Behaviour{ReadyAfter: s.webReady})
}

func (n night) disableRecovery(t *testing.T, ruleSets ...string) {
	t.Helper()
	g := NewWithT(t)
	for _, name := range ruleSets {
		var ruleSet v1alpha1.OperationRuleSet
		g.Expect(n.Client.Get(t.Context(), client.ObjectKey{Name: name}, &ruleSet)).To(Succeed())
		before := ruleSet.DeepCopy()
		for i, rule := range ruleSet.Spec.Rules {
			if rule.Operation == "Unavailable" && rule.Class == v1alpha1.ClassWorking {
				ruleSet.Spec.Rules[i].Disabled = true
			}
		}
		g.Expect(ruleSet.Spec).NotTo(Equal(before.Spec), "%s has no recovery rule", name)
		g.Expect(n.Client.Patch(t.Context(), &ruleSet, client.MergeFrom(before))).To(Succeed())
	}
	n.AwaitRuleSets(t)
}

// run follows the loop of docs/maintenance.md, until every node is done or the report says that it is enough.
func (n night) run(t *testing.T, enough func(simnodes.Report) bool) simnodes.Report {
	t.Helper()
	controlplane.Binary(t, "kubectl-ifo") // Building it may take longer than the long Job runs.
	judge, began := simnodes.StartJudge(t, n.Cluster), time.Now()
	n.nodes.Create(t, simnodes.Job("long", n.nodes.Names[0], simnodes.Behaviour{RunFor: n.longJob}))
	n.nodes.Settle(t, "long")
	var churning sync.WaitGroup
	churning.Go(func() { n.keepBusy(t) })
	t.Cleanup(churning.Wait)

	var report simnodes.Report
	for node := range strings.FieldsSeq(n.Kubectl(t, "get", "nodes", "-l", "node-role.kubernetes.io/worker", "-o", "name")) {
		judge.Waited(n.wait(t, node))
		n.Kubectl(t, "drain", node, "--ignore-daemonsets")
		n.nodes.Reboot(t, path.Base(node), n.reboot)
		n.Kubectl(t, "uncordon", node)
		if report = judge.Report(t); enough(report) {
			break
		}
	}
	t.Logf("After %s: %s", time.Since(began).Round(time.Second), report)
	return report
}

// wait runs `kubectl ifo wait`, which must exit 0. Its last check began when it last asked for a proof.
func (n night) wait(t *testing.T, node string) simnodes.Wait {
	t.Helper()
	var lastCheck atomic.Pointer[time.Time]
	viewer := n.viewer.Through(t, func(apiServer http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPatch && path.Base(r.URL.Path) == v1alpha1.ProofRequestLease {
				lastCheck.Store(new(time.Now()))
			}
			apiServer.ServeHTTP(w, r)
		})
	})
	command := viewer.Command(t, "kubectl", "ifo", "wait", "--node", node, "--timeout", n.timeout.String(), "--quiet-for", n.quietFor.String())
	began := time.Now()
	result := controlplane.Run(t, command)
	ended := time.Now()
	t.Logf("%s:\n%s%s", node, result.Stderr, result.Stdout)

	g := NewWithT(t)
	g.Expect(result.Code).To(BeZero(), "the gate did not open for %s", node)
	g.Expect(lastCheck.Load()).NotTo(BeNil(), "wait asked for no proof")
	return simnodes.Wait{Node: path.Base(node), Began: began, LastCheck: *lastCheck.Load(), Ended: ended}
}

// keepBusy starts a short Job and a rollout at each turn of the churn, until the test ends.
func (n night) keepBusy(t *testing.T) {
	ctx := t.Context()
	for turn := 0; ctx.Err() == nil; turn++ {
		image := fmt.Sprintf(`{"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "web:%d"}]}}}}`, turn+2)
		for _, err := range []error{
			n.Client.Create(ctx, simnodes.Job(fmt.Sprint("short-", turn), "", simnodes.Behaviour{RunFor: n.shortJob})),
			n.Client.Patch(ctx, n.web(turn%n.deployments), client.RawPatch(types.MergePatchType, []byte(image))),
		} {
			if err != nil && ctx.Err() == nil {
				t.Errorf("keeping the cluster busy: %v", err)
			}
		}
		select {
		case <-time.After(n.churn):
		case <-ctx.Done():
		}
	}
}
