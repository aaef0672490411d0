package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/compiler/cli"
	"github.com/inflightops/inflightops/test/controlplane"
)

// runAgainst runs ifoctl in this process, as the cluster's user.
func runAgainst(t *testing.T, c *controlplane.Cluster, stdin string, args ...string) controlplane.Result {
	var stdout, stderr strings.Builder
	code := cli.Main(t.Context(), append(args, "--kubeconfig", c.Kubeconfig), strings.NewReader(stdin), &stdout, &stderr)
	return controlplane.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: code}
}

func ruleSetFor(target, expression string) string {
	return fmt.Sprintf(`{apiVersion: ifo.kubevirt.io/v1alpha1, kind: OperationRuleSet, metadata: {name: a},
  spec: {target: %s, rules: [{operation: Busy, expression: %q}]}}`, target, expression)
}

func exits(code int, stream, pattern string) OmegaMatcher {
	return And(HaveField("Code", code), HaveField(stream, MatchRegexp(pattern)))
}

const liveObjects = `
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Node, metadata: {name: n1}, spec: {unschedulable: true}}
---
{apiVersion: kubevirt.io/v1, kind: VirtualMachine, metadata: {name: mine, namespace: shop}, spec: {template: {}}, status: {printableStatus: Migrating}}
---
{apiVersion: kubevirt.io/v1, kind: VirtualMachine, metadata: {name: theirs, namespace: default}, spec: {template: {}}, status: {printableStatus: Migrating}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: tenant, namespace: shop}
rules: [{apiGroups: [kubevirt.io], resources: [virtualmachines], verbs: [list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: tenant, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tenant}
subjects: [{kind: ServiceAccount, name: tenant, namespace: shop}]
`

func TestCommandsOnALiveCluster(t *testing.T) {
	admin := controlplane.Start(t)
	admin.Apply(t, controlplane.Path("kustomize/crd"), controlplane.Path("testdata/schemas/kubevirt.io_virtualmachines.yaml"))
	admin.ApplyYAML(t, liveObjects)
	tenant := admin.As(t, "shop", "tenant")
	const vms = "{group: kubevirt.io, version: v1, resource: virtualmachines}"
	eventually := func(t *testing.T, c *controlplane.Cluster, stdin string, args ...string) AsyncAssertion {
		return NewWithT(t).Eventually(func() controlplane.Result { return runAgainst(t, c, stdin, args...) }, "30s", "200ms")
	}

	t.Run("scan finds operations and skips what is absent", func(t *testing.T) {
		eventually(t, admin, "", "scan", "-v").Should(And(
			exits(0, "Stdout", `(?s)Node +- +n1 .*default +theirs +Migrating.*shop +mine +Migrating`),
			exits(0, "Stderr", `note: skipped \d+ resources that the cluster does not serve: .*virtualmachineinstances.kubevirt.io`)))
	})

	t.Run("a tenant scans one namespace", func(t *testing.T) {
		eventually(t, tenant, "", "scan", "-n", "shop", "-v").Should(And(
			exits(0, "Stdout", `^KIND.*\nVirtualMachine +shop +mine +Migrating.*\n$`),
			exits(0, "Stderr", `(?s)cluster-scoped resources outside the namespace: [^\n]*nodes.*that you may not list: [^\n]*deployments.apps.*not allowed to list \d+ resources`)))
	})

	t.Run("a scan that sees nothing cannot tell", func(t *testing.T) {
		NewWithT(t).Expect(runAgainst(t, tenant, "", "scan")).To(exits(2, "Stderr", "error: you may not list any of the resources"))
	})

	t.Run("kubectl's connection flags work", func(t *testing.T) {
		NewWithT(t).Expect(runAgainst(t, admin, "", "eval", "1", "node/n1", "--as", "stranger", "--request-timeout", "1m")).
			To(exits(2, "Stderr", `User "stranger" cannot get resource "nodes"`))
	})

	t.Run("a target served in another version is unknown", func(t *testing.T) {
		rules := ruleSetFor(strings.Replace(vms, "v1", "v2", 1), "has(object.status)")
		NewWithT(t).Expect(runAgainst(t, admin, rules, "scan", "--rules", "-")).To(exits(2, "Stderr", "written for v2, and the cluster serves only v1"))
	})

	t.Run("scan follows pages, and cannot tell if one fails", func(t *testing.T) {
		var failSecondPage atomic.Bool
		paged := admin.Through(t, func(apiServer http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				query := r.URL.Query()
				if query.Has("continue") && failSecondPage.Load() {
					http.Error(w, "out of order", http.StatusInternalServerError)
					return
				}
				if query.Has("limit") {
					query.Set("limit", "1")
					r.URL.RawQuery = query.Encode()
				}
				apiServer.ServeHTTP(w, r)
			})
		})
		g, rules := NewWithT(t), ruleSetFor(vms, "has(object.status)")
		g.Expect(runAgainst(t, paged, rules, "scan", "--rules", "-")).To(exits(0, "Stderr", "2 operations in 2 objects"))
		failSecondPage.Store(true)
		g.Expect(runAgainst(t, paged, rules, "scan", "--rules", "-")).To(exits(2, "Stderr", "(?s)could not scan virtualmachines.*1 operation in 1 object; there may be more"))
	})

	t.Run("any user lints against the cluster's schemas", func(t *testing.T) {
		lint := []string{"lint", "-", "--cluster-schemas", "--strict"}
		eventually(t, tenant, ruleSetFor(vms, "has(object.status.printableState)"), lint...).Should(exits(1, "Stdout", `did you mean "printableStatus"`))
		eventually(t, tenant, ruleSetFor("{group: apps, version: v1, resource: deployments}",
			"object.status.?readyReplicas.orValue(0) < object.spec.replicas && object.metadata.generation > 1"), lint...).Should(exits(0, "Stdout", "^ok"))
	})

	t.Run("eval reads a live object", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(runAgainst(t, admin, "", "eval", "object.status.printableStatus", "vm/mine", "-n", "shop")).To(exits(0, "Stdout", `^"Migrating"\n$`))
		g.Expect(runAgainst(t, admin, "", "eval", "object.spec.unschedulable", "node/n1")).To(exits(0, "Stdout", "^true"))
		g.Expect(runAgainst(t, admin, "", "eval", "object", "vm/mine")).To(exits(2, "Stderr", `"mine" not found`))
		g.Expect(runAgainst(t, admin, "", "eval", "object", "gadget/a")).To(exits(2, "Stderr", `no resource type "gadget"`))
	})

	t.Run("lint refuses exactly the manifests that the API server does", func(t *testing.T) {
		sound := ruleSetFor(vms, "has(object.status)")
		for _, edit := range [][2]string{
			{"name: a", "name: a.b"}, {"name: a", "name: A"}, {"name: a", "name: a, namespace: shop"}, {"name: a", "name: a, labels: {a: b c}"},
			{"version: v1,", ""}, {"Busy", "''"}, {"Busy", strings.Repeat("é", 253)}, {"Busy", strings.Repeat("a", 254)},
			{"Busy", "Busy, class: Steady"}, {"Busy", "Busy, class: steady"}, {"Busy", "Busy, class: ''"}, {"Busy", "Busy, clusterWide: 'true'"},
			{"Busy", "Busy, stallAfter: 1h30.5m"}, {"Busy", "Busy, stallAfter: 5us"}, {"Busy", "Busy, stallAfter: '0'"}, {"Busy", "Busy, stallAfter: ''"},
			{"Busy", "Busy, stallAfter: 1234567s"}, {"Busy", "Busy, unheardOf: 1"},
			{"rules:", "variables: [{name: _a1, expression: '1'}], rules:"}, {"rules:", "variables: [{name: 1a, expression: '1'}], rules:"},
			{"rules:", "variables: [{name: a}], rules:"}, {"rules:", "labelExpressions: [{key: a}], rules:"},
		} {
			manifest := strings.Replace(sound, edit[0], edit[1], 1)
			refusal := admin.Client.Create(t.Context(), controlplane.Decode(t, manifest)[0], client.DryRunAll, client.FieldValidation("Strict"))
			if result := runAgainst(t, admin, manifest, "lint", "-"); (result.Code == 0) != (refusal == nil) {
				t.Errorf("with %q the API server says %v, but lint says\n%s", edit[1], refusal, result.Stdout)
			}
		}
	})
}
