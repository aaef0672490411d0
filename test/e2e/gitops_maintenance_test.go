package e2e

import (
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

// newMaintenanceRepository returns a built repository with a policy, and an eviction gate that fails closed.
func newMaintenanceRepository(t *testing.T) rulesRepository {
	t.Helper()
	repo := newRulesRepository(t, `operator:
  namespace: `+movedNamespace+`
  components: [eviction-gate, permits, high-availability]
  evictionGate: {failClosed: true}
policies:
- name: workers
  nodeSelector: {}
  maxUnavailable: 20%
  windows: [{schedule: "0 22 * * 1-5", duration: 6h, timeZone: Europe/Oslo}]`)
	repo.setRuleSet(t, "widgets", absentTargetSpec)
	repo.ifoctl(t, "build")
	return repo
}

func TestASyncLeavesTheEvictionGatesCertificateAlone(t *testing.T) {
	g, c := NewWithT(t), ownCluster(t)
	repo, f := newMaintenanceRepository(t), newFlux(c)
	g.Expect(f.sync(t, f.render(t, repo.overlay()))).To(ContainElements(
		"MaintenancePolicy/workers created", "MutatingWebhookConfiguration/ifo-eviction-gate created"))
	webhook := func(field string) string {
		return c.Kubectl(t, "get", "mutatingwebhookconfiguration", controlplane.EvictionGateName, "-o", "jsonpath={.webhooks[0]."+field+"}")
	}
	g.Expect(webhook("failurePolicy")).To(Equal("Fail"))

	manager := c.StartManager(t, controlplane.ManagerOptions{
		Namespace: movedNamespace,
		Args:      []string{"--eviction-gate-bind-address=" + controlplane.FreeAddress(t)},
		Env:       []string{"PERMITS=true", "TMPDIR=" + t.TempDir()},
	})
	c.Kubectl(t, "wait", "--for=condition=Ready", "--timeout=2m", "maintenancepolicy/workers")
	g.Eventually(webhook).WithArguments("clientConfig.caBundle").ShouldNot(BeEmpty())
	// A running manager would put back whatever a sync removed.
	manager.Kill()
	certificates := func() []string {
		return []string{webhook("clientConfig.caBundle"), c.Kubectl(t, "get", "secret", controlplane.EvictionGateName, "-n", movedNamespace, "-o", "jsonpath={.data}")}
	}
	before := certificates()

	g.Expect(f.sync(t, f.render(t, repo.overlay()))).To(BeEmpty())
	// Argo CD syncs in one of these two ways.
	c.Kubectl(t, "apply", "--server-side", "--force-conflicts", "-k", repo.overlay())
	c.Kubectl(t, "apply", "-k", repo.overlay())
	g.Expect(certificates()).To(Equal(before))
}

func TestMakeUndeployRemovesTheWebhookFirst(t *testing.T) {
	g, c := NewWithT(t), ownCluster(t)
	if !c.StartControllers(t, "namespace") {
		t.Skip("deleting a namespace needs kube-controller-manager")
	}
	repo := newMaintenanceRepository(t)
	c.Apply(t, repo.overlay())
	c.RetryCRDCleanup(t)
	var mu sync.Mutex
	var deleted []string
	watched := c.Through(t, func(apiServer http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.Method == http.MethodDelete {
				mu.Lock()
				deleted = append(deleted, path.Base(path.Dir(request.URL.Path)))
				mu.Unlock()
			}
			apiServer.ServeHTTP(w, request)
		})
	})
	kubectl := c.Command(t, "kubectl").Path + " --kubeconfig " + watched.Kubeconfig + " --cache-dir "
	for range 2 {
		controlplane.Output(t, makeCommand("undeploy", "OVERLAY="+repo.overlay(), "KUBECTL="+kubectl+t.TempDir()))
	}

	mu.Lock()
	defer mu.Unlock()
	g.Expect(deleted[0]).To(Equal("mutatingwebhookconfigurations"))
	g.Expect(c.Kubectl(t, "get", "crds,namespaces,clusterroles,mutatingwebhookconfigurations", "-o", "name")).NotTo(MatchRegexp(`\bifo\b|` + movedNamespace))
}

func TestArgoCDHealthOfPoliciesAndPermits(t *testing.T) {
	g, c := NewWithT(t), ownCluster(t)
	c.ApplyOperator(t, controlplane.OperatorNamespace, "permits")
	c.ApplyYAML(t, `
{apiVersion: v1, kind: Node, metadata: {name: n1}}
---
{apiVersion: v1, kind: Node, metadata: {name: n2}}
---
{apiVersion: v1, kind: Node, metadata: {name: frozen, labels: {pool: frozen}}}
---
{apiVersion: v1, kind: Node, metadata: {name: typo, labels: {pool: typo}}}`)
	apply := func(object, spec string) {
		kind, name, _ := strings.Cut(object, "/")
		c.ApplyYAML(t, "{apiVersion: ifo.kubevirt.io/v1alpha1, kind: "+kind+", metadata: {name: "+name+"}, spec: {"+spec+"}}")
	}
	health := func(object string) string {
		return argoHealth(t, controlplane.Decode(t, c.Kubectl(t, "get", object, "-o", "json"))[0])
	}
	cases := []struct{ object, spec, want string }{
		{"MaintenancePolicy/frozen", "nodeSelector: {matchLabels: {pool: frozen}}, frozen: true", "Healthy: "},
		{"MaintenancePolicy/typo", "nodeSelector: {matchLabels: {pool: typo}}, windows: [{schedule: nightly, duration: 1h}]", "Degraded: InvalidPolicy: "},
		{"MaintenancePermit/waiting", "node: frozen, holder: a", "Progressing: Waiting: "},
		{"MaintenancePermit/granted", "node: n1, holder: a, force: true, reason: repair", "Healthy: Granted: "},
		{"MaintenancePermit/overdue", "node: n2, holder: a, force: true, reason: repair, duration: 1s", "Degraded: Granted: "},
		{"MaintenancePermit/withdrawn", "node: frozen, holder: b, released: true", "Healthy: Completed: "},
		{"MaintenancePermit/no-node", "node: absent, holder: a", "Degraded: Waiting: "},
		{"MaintenancePermit/bad-policy", "node: typo, holder: a", "Degraded: Waiting: "},
	}
	for _, tc := range cases {
		apply(tc.object, tc.spec)
		g.Expect(health(tc.object)).To(HavePrefix("Progressing: Waiting for the operator"), tc.object)
	}

	manager := c.StartManager(t, controlplane.ManagerOptions{Env: []string{"PERMITS=true"}})
	for _, tc := range cases {
		g.Eventually(health).WithArguments(tc.object).Should(HavePrefix(tc.want), tc.object)
	}

	// With the operator down, an old status does not speak for an edit.
	manager.Kill()
	for _, edited := range []int{0, 3} {
		tc := cases[edited]
		apply(tc.object, strings.NewReplacer("frozen: true", "frozen: false", "repair", "upgrade").Replace(tc.spec))
		g.Expect(health(tc.object)).To(HavePrefix("Progressing: Waiting for the operator"), tc.object)
	}
}
