// Package maintain tests acquire, release and maintain against the operator, on simulated nodes.
package maintain

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/simnodes"
)

func TestMain(m *testing.M) {
	SetDefaultEventuallyTimeout(3 * time.Minute)
	SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	os.Exit(m.Run())
}

// pool is the nodes NAME-1, NAME-2 and so on, which have the label pool=NAME and a policy of their own.
type pool struct {
	name         string
	size, budget int
}

func (p pool) names() (names []string) {
	for i := range p.size {
		names = append(names, fmt.Sprint(p.name, "-", i+1))
	}
	return names
}

// only keeps the lines that begin with the name of one of the pool's nodes.
func (p pool) only(lines []string) []string {
	return slices.DeleteFunc(lines, func(line string) bool { return !strings.HasPrefix(line, p.name+"-") })
}

// rig is a cluster with nodes, the generic pack, and an operator that grants permits. It looks at one pool.
type rig struct {
	*controlplane.Cluster
	nodes   *simnodes.Nodes
	manager *controlplane.Manager
	judge   *simnodes.Judge
	pool    pool
}

func newRig(t *testing.T, nodes, budget int) *rig {
	t.Helper()
	return newRigOf(t, pool{"node", nodes, budget})
}

func newRigOf(t *testing.T, pools ...pool) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{Cluster: controlplane.Borrow(t), pool: pools[0]}
	r.ApplyOperator(t, controlplane.OperatorNamespace, "permits", "user-roles")
	// Its pod would be one more to evict, on whichever node it happened to be.
	r.Kubectl(t, "delete", "deployment", controlplane.OperatorName, "--namespace", controlplane.OperatorNamespace)
	r.install(t, pools...)
	r.manager = r.StartManager(t, controlplane.ManagerOptions{Env: []string{"PERMITS=true", "DEBOUNCE_THRESHOLD=1s"}})
	r.AwaitRuleSets(t)
	r.judge = simnodes.StartJudge(t, r.Cluster)
	return r
}

// install adds the generic pack, and the nodes and policies of the pools.
func (r *rig) install(t *testing.T, pools ...pool) {
	t.Helper()
	r.Apply(t, controlplane.Path("kustomize/packs/generic"))
	var names []string
	for _, p := range pools {
		names = append(names, p.names()...)
	}
	r.nodes = simnodes.Start(t, r.Cluster, simnodes.Options{Names: names, GracePeriod: 5 * time.Minute})
	for _, p := range pools {
		r.on(p).setPolicy(t, fmt.Sprint("maxUnavailable: ", p.budget))
		for _, name := range p.names() {
			r.Patch(t, r.node(t, name), "metadata: {labels: {pool: "+p.name+"}}")
		}
	}
}

func (r *rig) on(p pool) *rig {
	other := *r
	other.pool = p
	return &other
}

func (r *rig) setPolicy(t *testing.T, fields string) {
	t.Helper()
	r.ApplyYAML(t, fmt.Sprintf(`
apiVersion: ifo.kubevirt.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: %[1]s}
spec: {nodeSelector: {matchLabels: {pool: %[1]s}}, settleFor: 1s, %[2]s}`, r.pool.name, fields))
}

// report has the reboots and unsafe drains of the pool.
func (r *rig) report(t *testing.T) simnodes.Report {
	t.Helper()
	all := r.judge.Report(t)
	return simnodes.Report{Rebooted: r.pool.only(all.Rebooted), UnsafeDrains: r.pool.only(all.UnsafeDrains)}
}

// start runs the plugin with the words of line and then, if there is a command, with -- and that.
func start(t *testing.T, c *controlplane.Cluster, line string, command ...string) *controlplane.Process {
	t.Helper()
	args := strings.Fields(line)
	if len(command) > 0 {
		args = slices.Concat(args, []string{"--"}, command)
	}
	return controlplane.Spawn(t, c.Command(t, "kubectl-ifo", args...))
}

func (r *rig) start(t *testing.T, line string, command ...string) *controlplane.Process {
	t.Helper()
	return start(t, r.Cluster, line, command...)
}

func (r *rig) run(t *testing.T, line string, command ...string) controlplane.Result {
	t.Helper()
	return finish(t, r.start(t, line, command...))
}

// finish waits for the plugin, and fails the test rather than wait for ever.
func finish(t *testing.T, p *controlplane.Process) controlplane.Result {
	t.Helper()
	limit := 5 * time.Minute
	if controlplane.Long() {
		limit = time.Hour
	}
	defer time.AfterFunc(limit, p.Kill).Stop()
	return p.Wait(t)
}

func (r *rig) reboot(t *testing.T) []string { return r.nodes.RebootCommand(t, 2*time.Second) }

// script returns a command that runs a shell script, whose "$@" is more.
func script(text string, more ...string) []string {
	return append([]string{"sh", "-c", text, "sh"}, more...)
}

// latch is a file that a command waits for.
type latch string

func newLatch(t *testing.T) latch { return latch(filepath.Join(t.TempDir(), "open")) }

// then returns a command that waits for the latch before it runs another.
func (l latch) then(command ...string) []string {
	return script(`echo latched; until [ -e "$1" ]; do sleep 0.2; done; shift; exec "$@"`, append([]string{string(l)}, command...)...)
}

func (l latch) open(t *testing.T) {
	controlplane.Must(t, os.WriteFile(string(l), nil, 0o600), "opening a latch")
}

// pinned returns a Deployment with one pod, which can run only on one node.
func pinned(name, node string) *appsv1.Deployment {
	deployment := simnodes.Deployment(name, 1, simnodes.Behaviour{})
	deployment.Spec.Template.Spec.NodeSelector = map[string]string{corev1.LabelHostname: node}
	return deployment
}

// protect gives a workload a PodDisruptionBudget that allows no eviction, until the returned function is called.
func (r *rig) protect(t *testing.T, name string) (lift func()) {
	t.Helper()
	r.Kubectl(t, "create", "pdb", name, "--selector=app="+name, "--max-unavailable=0")
	r.Kubectl(t, "wait", "pdb", name, "--for=jsonpath={.status.currentHealthy}=1", "--timeout=3m")
	return func() { r.Kubectl(t, "delete", "pdb", name) }
}

func (r *rig) node(t *testing.T, name string) *corev1.Node {
	t.Helper()
	node := &corev1.Node{}
	controlplane.Must(t, r.Client.Get(t.Context(), client.ObjectKey{Name: name}, node), "reading "+name)
	return node
}

func (r *rig) cordoned(t *testing.T) (names []string) {
	t.Helper()
	var nodes corev1.NodeList
	controlplane.Must(t, r.Client.List(t.Context(), &nodes), "listing nodes")
	for _, node := range nodes.Items {
		if node.Spec.Unschedulable {
			names = append(names, node.Name)
		}
	}
	return r.pool.only(names)
}

func (r *rig) open(t *testing.T) []string {
	t.Helper()
	return r.pool.only(open(t, r.Cluster))
}

// open returns the permits that are neither released nor Completed, each as "NODE HOLDER PHASE".
func open(t *testing.T, c *controlplane.Cluster) (lines []string) {
	t.Helper()
	var permits v1alpha1.MaintenancePermitList
	controlplane.Must(t, c.Client.List(t.Context(), &permits), "listing permits")
	for _, p := range permits.Items {
		if !permit.Released(&p) && permit.Phase(&p) != v1alpha1.PermitCompleted {
			lines = append(lines, fmt.Sprint(p.Spec.Node, " ", p.Spec.Holder, " ", permit.Phase(&p)))
		}
	}
	return lines
}

func exits(code int, stdout string) types.GomegaMatcher {
	return And(HaveField("Code", code), HaveField("Stdout", MatchRegexp(stdout)))
}

func says(stderr string) types.GomegaMatcher { return HaveField("Stderr", MatchRegexp(stderr)) }

// states reads a summary in JSON, and returns each node as "NODE STATE".
func states(t *testing.T, result controlplane.Result) (lines []string) {
	t.Helper()
	var summary struct {
		Nodes []struct{ Node, State string }
	}
	controlplane.Must(t, json.Unmarshal([]byte(result.Stdout), &summary), "reading the summary "+result.Stdout+result.Stderr)
	for _, node := range summary.Nodes {
		lines = append(lines, node.Node+" "+node.State)
	}
	return lines
}
