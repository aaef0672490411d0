package cli_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cli"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ifotest"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
	"github.com/inflightops/inflightops/test/controlplane"
)

const hostile = "a\x1b[2Jb\u009bc\x7f\u202e\uffff"

func TestOnACluster(t *testing.T) {
	c := controlplane.Start(t)
	t.Run("without the CRDs", func(t *testing.T) {
		NewWithT(t).Expect(run(t.Context(), c.Kubeconfig, "")).To(exits(2, nothing, "does not serve inflightoperations.* Install the InFlightOps operator"))
	})
	o := ifotest.Install(t, c)
	t.Run("as a tenant", func(t *testing.T) {
		NewWithT(t).Expect(run(t.Context(), c.As(t, "prod", "tenant").Kubeconfig, "list")).To(exits(2, nothing, "may not list.*component user-roles.*`ifoctl scan -n NAMESPACE`"))
	})
	t.Run("every view warns of a blind operator", func(t *testing.T) {
		stale := ifotest.Lease("ifo-system")
		stale.Spec.RenewTime.Time = time.Now().Add(-time.Hour)
		o.Create(t, stale)
		const warnings = "(?s)Warning: the operator is stopped.* for 60m.*Warning: there are no rulesets"
		for line, want := range map[string]OmegaMatcher{
			"list":            exits(0, nothing, "may be incomplete.\n"+warnings),
			"tree -o json":    exits(0, `^\[\]\n$`, warnings),
			"summary -o json": exits(0, `"total": 0`, warnings),
			"history":         exits(0, nothing, warnings+".*Retention may be off"),
			"get deploy/web":  exits(2, nothing, warnings),
		} {
			NewWithT(t).Expect(run(t.Context(), c.Kubeconfig, line)).To(want, line)
		}
	})

	o.Beat(t, "ifo-system")
	o.Create(t, gatetest.RuleSet("apps", `spec: {stallAfter: 30s}`), gatetest.RuleSet("nodes",
		`spec: {component: nodes, target: {group: "", version: v1, resource: nodes}, rules: [{operation: Draining, expression: "false"}]}`))
	t.Run("views", func(t *testing.T) { testViews(t, o) })
	t.Run("history", func(t *testing.T) { testHistory(t, o) })
	t.Run("watch", func(t *testing.T) { testWatch(t, o) })
}

func testViews(t *testing.T, o ifotest.Operator) {
	now := time.Now()
	ago := func(d time.Duration) *metav1.Time { return &metav1.Time{Time: now.Add(-d)} }
	web := gatetest.Operation("Deployment/prod/web", "RollingOut", gatetest.Stalled, `status: {nodes: [n1], progress: 10}`)
	web.Status.Message = hostile
	done := gatetest.Operation("Deployment/prod/done", "RollingOut", `status: {phase: Completed, outcome: Failed}`)
	done.Labels = map[string]string{v1alpha1.LabelPhase: "Completed"}
	done.Status.Started, done.Status.Completed = ago(3*time.Hour), ago(2*time.Hour)
	drain := gatetest.Operation("Node//n2", "Draining", `spec: {component: nodes}`, `status: {nodes: [n2], progress: 90}`)
	web.Status.Started, drain.Status.Started = ago(time.Minute), ago(2*time.Minute)
	o.Create(t, web, done, drain)
	ifo := func(line string) controlplane.Result { return run(t.Context(), o.Kubeconfig, line) }

	t.Run("filters", func(t *testing.T) {
		for line, want := range map[string][]string{
			"-o json":                                     {"n2", "web"},
			"-n prod list -O json":                        {"web"},
			"list -o yaml -A":                             {"n2", "done", "web"},
			"list -o json --sort-by progress":             {"web", "n2"},
			"list -o json -k DEPLOY":                      {"web"},
			"list -o json -o draining":                    {"n2"},
			"list -o json -c nodes -c apps":               {"n2", "web"},
			"list -o json --stalled":                      {"web"},
			"list -o json --node node/n2":                 {"n2"},
			"list -o json -n old":                         {},
			"-Ao json -l ifo.kubevirt.io/phase=Completed": {"done"},
			"get deploy/done -A -o json":                  {"done"},
			"history -o json --outcome failed":            {"done"},
			"history -o json --since 1h":                  {"n2", "web"},
			"history -o json --since 1d --until 150m":     {"done"},
		} {
			g := NewWithT(t)
			result := ifo(line)
			g.Expect(result).To(exits(0, anything, nothing), line)
			var operations []v1alpha1.InFlightOperation
			g.Expect(yaml.UnmarshalStrict([]byte(result.Stdout), &operations)).To(Succeed())
			subjects := []string{}
			for _, op := range operations {
				subjects = append(subjects, op.Spec.Subject.Name)
			}
			g.Expect(subjects).To(Equal(want), line)
		}
	})
	t.Run("output", func(t *testing.T) {
		for line, want := range map[string]OmegaMatcher{
			"":                                 exits(0, `(?s)^NAMESPACE +SUBJECT .*Deployment/web +RollingOut +Working,Stalled`, nothing),
			"-o wide":                          exits(0, `NODES +COMPONENT +NAME`, nothing),
			"--color":                          exits(0, "\x1b\\[1mNAMESPACE", nothing),
			"--color --no-color":               exits(0, "^NAMESPACE", nothing),
			"-c aps":                           exits(0, nothing, `Warning: no ruleset has the component "aps"; did you mean "apps"`),
			"tree --for no/n2":                 exits(0, `└─ Node/n2 +Draining .*\n$`, nothing),
			"summary":                          exits(0, `^2 operations in flight, 1 stalled`, nothing),
			"get prod-done-rollingout":         exits(0, `Status: +Failed`, nothing),
			"get deploy/done -o json":          exits(1, `^\[\]\n$`, `No operation is on record for deploy/done`),
			"get nothing":                      exits(1, nothing, `No operation is named "nothing"`),
			"check -o json --node n1":          exits(1, `(?s)"verdict": "Busy".*"otherNodes": 1`, nothing),
			"check --node n1 --node n2":        exits(1, `^BUSY: 2 operations block nodes n1, n2`, nothing),
			"check --node n1 --ignore-stalled": exits(0, `(?s)^CLEAR.*Stalled, and not counted:.*Deployment/web.*Not counted: 1 stalled.*makes no rounds`, nothing),
			"nodes":                            exits(1, `(?s)^NODE .*\nn1 +Busy +- +1 +RollingOut on Deployment/prod/web.*\nn2 +Busy +- +1 +Draining on Node/n2`, nothing),
			"nodes -o json --ignore-stalled --ignore-unplaced": exits(1, `(?s)^\{\s+"verdict": "Busy".*"name": "n1",\s+"verdict": "Clear".*"method": "Heartbeat".*"name": "n2",\s+"verdict": "Busy"`, nothing),
			"nodes -n old":    exits(0, `2 nodes: 2 clear`, nothing),
			"nodes --node n9": exits(2, `(?s)n9 +CannotTell .*there is no node "n9"`, nothing),
			"check -A -n old": exits(0, `^CLEAR`, nothing),
		} {
			NewWithT(t).Expect(ifo(line)).To(want, line)
		}
	})
	t.Run("control characters are escaped, and lose nothing", func(t *testing.T) {
		g := NewWithT(t)
		for _, line := range []string{"list", "tree", "get deploy/web", "check", "nodes", "list -o json", "list -o yaml"} {
			g.Expect(ifo(line).Stdout).To(And(ContainSubstring("[2Jb"), Not(MatchRegexp("[\x1b\u009b\x7f\u202e]"))), line)
		}
		var op v1alpha1.InFlightOperation
		g.Expect(json.Unmarshal([]byte(ifo("get prod-web-rollingout -o json").Stdout), &op)).To(Succeed())
		g.Expect(op).To(And(HaveField("Status.Message", hostile), HaveField("Kind", v1alpha1.InFlightOperationKind)))
	})
	t.Run("a verdict that cannot be printed is not clear", func(t *testing.T) {
		closed, err := os.Create(t.TempDir() + "/closed")
		g := NewWithT(t)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(closed.Close()).To(Succeed())
		g.Expect(cli.Main(t.Context(), []string{"check", "-n=old", "--kubeconfig=" + o.Kubeconfig}, closed, io.Discard)).To(Equal(2))
	})
	t.Run("history says that retention is off", func(t *testing.T) {
		o.Patch(t, ifotest.Lease("ifo-system"), fmt.Sprintf(`metadata: {annotations: {%s: "false"}}`, v1alpha1.AnnotationRetainCompleted))
		NewWithT(t).Expect(ifo("history")).To(exits(0, "Deployment/done +RollingOut +60m +Failed +■", "Retention is off.*RETAIN_COMPLETED_IFOS=true"))
	})
}

func testWatch(t *testing.T, o ifotest.Operator) {
	watch := func(t *testing.T, c *controlplane.Cluster, args ...string) *gbytes.Buffer {
		out, code := gbytes.NewBuffer(), make(chan int)
		ctx, cancel := context.WithCancel(t.Context())
		go func() { code <- cli.Main(ctx, append(args, "--watch", "--kubeconfig="+c.Kubeconfig), out, out) }()
		t.Cleanup(func() {
			cancel()
			NewWithT(t).Expect(<-code).To(Equal(2))
		})
		return out
	}
	web, api := gatetest.Operation("Deployment/prod/web", "RollingOut"), gatetest.Operation("Deployment/prod/api", "RollingOut")

	t.Run("prints each change", func(t *testing.T) {
		g := NewWithT(t)
		o.Create(t, web)
		table, stream := watch(t, o.Cluster), watch(t, o.Cluster, "-o=json")
		g.Eventually(table, time.Minute).Should(gbytes.Say(`Deployment/web .*Active`))
		g.Eventually(stream, time.Minute).Should(gbytes.Say(`\{"type":"ADDED","object":\{.*\}\}\n`))
		o.Patch(t, web, `status: {progress: 40}`)
		o.Patch(t, web, `status: {phase: Completed, outcome: Succeeded}`)
		o.Delete(t, web)
		o.Create(t, api)
		o.Delete(t, api)
		g.Eventually(table, time.Minute).Should(gbytes.Say(`40%\n.*web .*Succeeded.*\n.*api .*Active.*\n.*api .*<removed>`))
		g.Eventually(stream, time.Minute).Should(gbytes.Say(`"MODIFIED".*\n\{"type":"DELETED".*Succeeded.*\n\{"type":"ADDED"`))
	})
	t.Run("catches up after a dropped watch", func(t *testing.T) {
		web := gatetest.Operation("Deployment/prod/web", "RollingOut")
		o.Create(t, web)
		var dropped atomic.Bool
		out := watch(t, o.Through(t, func(apiServer http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Query().Has("watch") && !dropped.Swap(true) {
					o.Delete(t, web)
					o.Create(t, api)
					return
				}
				apiServer.ServeHTTP(w, r)
			})
		}))
		NewWithT(t).Eventually(out, time.Minute).Should(gbytes.Say(`(?s)Warning: .*dropped.*api .*Active.*web .*<removed>.*current again`))
	})
}
