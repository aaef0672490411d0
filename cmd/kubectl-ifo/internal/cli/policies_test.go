package cli_test

import (
	"net/http"
	"path"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cli"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ifotest"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
	"github.com/inflightops/inflightops/test/controlplane"
)

func TestQuestionsAboutNodesFollowTheirPolicies(t *testing.T) {
	t.Parallel()
	g, o := NewWithT(t), ifotest.Install(t, controlplane.Borrow(t))
	o.Prove(t)
	web := gatetest.Operation("Deployment/prod/web", "RollingOut", gatetest.Stalled, `status: {nodes: [n1, n2]}`)
	web.Labels = map[string]string{"team": "shop"}
	broken := gatetest.Operation("Deployment/prod/broken", "RollingOut", `status: {nodes: [n1], class: Failing}`)
	o.Create(t, web, broken, gatetest.RuleSet("apps", ifotest.Named,
		`spec: {stallAfter: 30s, rules: [{operation: RollingOut, expression: "false"}, {operation: RollingOut, class: Failing, expression: "false"}]}`))
	o.ApplyYAML(t, `
{apiVersion: v1, kind: Node, metadata: {name: n1, labels: {pool: a}}}
---
{apiVersion: ifo.kubevirt.io/v1alpha1, kind: MaintenancePermit, metadata: {name: a}, spec: {node: n2, holder: later}}
---
{apiVersion: ifo.kubevirt.io/v1alpha1, kind: MaintenancePermit, metadata: {name: b}, spec: {node: n2, holder: night}, status: {phase: Granted}}
---
{apiVersion: ifo.kubevirt.io/v1alpha1, kind: MaintenancePermit, metadata: {name: c}, spec: {node: n1, holder: past}, status: {phase: Completed}}`)
	setPolicy := func(fields string) {
		o.ApplyYAML(t, "{apiVersion: ifo.kubevirt.io/v1alpha1, kind: MaintenancePolicy, metadata: {name: pool-a}, spec: {nodeSelector: {matchLabels: {pool: a}}, "+fields+"}}")
	}
	expect := func(c *controlplane.Cluster, cases map[string]OmegaMatcher) {
		t.Helper()
		for line, want := range cases {
			g.Expect(run(t.Context(), c.Kubeconfig, line)).To(want, line)
		}
	}

	setPolicy("ignore: [{matchLabels: {team: shop}}]")
	expect(o.Cluster, map[string]OmegaMatcher{
		"check --node n1":                        exits(0, `From the policy pool-a: classes Working; ignore \(team=shop\)\.`, nothing),
		"check --node n1 -o json":                exits(0, `(?s)"policies": \{\s+"names": \[\s+"pool-a".*"team=shop"`, nothing),
		"check --node n2":                        exits(1, `web`, nothing),
		"check --node n1,n2":                     exits(1, `web`, nothing),
		"check":                                  exits(1, `web`, nothing),
		"check --node n1 --no-policies":          exits(1, `web`, nothing),
		"check --node n1 --ignore deploy/broken": exits(1, `web`, nothing),
		"nodes":                                  exits(1, `(?s)\nn1 +Clear +- +0 .*\nn2 +Busy +Granted \(night\) \+1 +1 .*From the policy pool-a`, nothing),
	})

	setPolicy("classes: [Working, Failing], ignoreStalled: true")
	expect(o.Cluster, map[string]OmegaMatcher{
		"check --node n1":                        exits(1, `(?s)^BUSY: 1 .*broken.*classes Working, Failing; ignoreStalled\.`, nothing),
		"check --node n1 --class Working":        exits(0, `pool-a: ignoreStalled\.`, nothing),
		"check --node n1 --ignore-stalled=false": exits(1, `^BUSY: 2 `, nothing),
		"check --node n1 --stalled":              exits(1, `web`, nothing),
	})

	answering := func(code int) *controlplane.Cluster {
		return o.Through(t, func(apiServer http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if resource := path.Base(r.URL.Path); resource == v1alpha1.MaintenancePolicyResource || resource == v1alpha1.MaintenancePermitResource {
					w.WriteHeader(code)
				} else {
					apiServer.ServeHTTP(w, r)
				}
			})
		})
	}
	expect(answering(http.StatusForbidden), map[string]OmegaMatcher{
		"check --node n1": exits(1, `(?s)web.*You may not list maintenancepolicies`, nothing),
		"nodes":           exits(1, `Permits are not shown: you may not list`, nothing),
	})
	expect(answering(http.StatusNotFound), map[string]OmegaMatcher{
		"check --node n1": And(exits(1, `web`, nothing), HaveField("Stdout", Not(ContainSubstring("polic")))),
	})
	expect(answering(http.StatusInternalServerError), map[string]OmegaMatcher{"check --node n1": exits(2, `cannot list maintenancepolicies`, nothing)})

	setPolicy(`windows: [{schedule: never, duration: 1h}]`)
	expect(o.Cluster, map[string]OmegaMatcher{
		"wait --node n1": exits(2, `policy pool-a is invalid`, anything),
		"nodes":          exits(2, `(?s)\nn1 +CannotTell .*\nn2 +Busy`, nothing),
	})

	setPolicy("maxUnavailable: 1")
	stderr, code := gbytes.NewBuffer(), make(chan int, 1)
	go func() {
		code <- cli.Main(t.Context(), []string{"--kubeconfig=" + o.Kubeconfig, "wait", "--node=n1", "--quiet-for=0"}, gbytes.NewBuffer(), stderr)
	}()
	g.Eventually(stderr, time.Minute).Should(gbytes.Say("web"))
	setPolicy("ignoreStalled: true")
	g.Eventually(code, 2*time.Minute).Should(Receive(BeZero()), "a wait follows an edit to the policy")
}
