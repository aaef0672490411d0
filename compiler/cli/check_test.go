package cli_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/test/controlplane"
)

const checkedObjects = `
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Node, metadata: {name: n1}}
---
{apiVersion: v1, kind: Node, metadata: {name: n2}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: import, namespace: shop}, data: {busy: "true"}}
`

const importRules = `{apiVersion: ifo.kubevirt.io/v1alpha1, kind: OperationRuleSet, metadata: {name: imports}, spec: {
  target: {version: v1, resource: configmaps},
  rules: [{operation: Importing, expression: has(object.data.busy), podsExpression: "{'owner': {'kind': 'ConfigMap', 'name': object.metadata.name}}"}]}}
---
`

func TestCheckOnALiveCluster(t *testing.T) {
	t.Parallel()
	admin := controlplane.Start(t)
	admin.ApplyYAML(t, checkedObjects)
	identity := suite.PodIdentity{Namespace: "shop", Owner: "ConfigMap/import"}
	for _, short := range []suite.Pod{{Name: "a", Node: "n1", PodIdentity: identity}, {Name: "b", Node: "n2", State: "CrashLoopBackOff", PodIdentity: identity}} {
		pod := &unstructured.Unstructured{}
		NewWithT(t).Expect(pod.UnmarshalJSON(short.JSON())).To(Succeed())
		admin.Store(t, schema.GroupResource{Resource: "pods"}, pod)
	}
	refusing := func(t *testing.T, pathSuffix string, status int) *controlplane.Cluster {
		return admin.Through(t, func(apiServer http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, pathSuffix) {
					w.WriteHeader(status)
					return
				}
				apiServer.ServeHTTP(w, r)
			})
		})
	}
	check := func(t *testing.T, c *controlplane.Cluster, moreRules string, args ...string) Assertion {
		return NewWithT(t).Expect(runAgainst(t, c, importRules+moreRules, append([]string{"check", "--rules", "-"}, args...)...))
	}
	doubts := func(reason string) OmegaMatcher { return exits(2, "Stdout", `"reason": "`+reason+`"`) }

	t.Run("the verdict follows the pods", func(t *testing.T) {
		check(t, admin, "", "--node", "n1").To(exits(1, "Stdout", `(?s)^BUSY.*import .*pod b: CrashLoopBackOff`))
		check(t, admin, "", "--node", "n2").To(exits(0, "Stdout", `(?s)^CLEAR.*1 elsewhere`))
		check(t, admin, "", "-n", "shop").To(exits(1, "Stdout", `^BUSY`))
		check(t, admin, "", "-n", "default").To(exits(0, "Stdout", `^CLEAR`))
		NewWithT(t).Expect(runAgainst(t, admin, "", "check", "--node", "n1")).To(exits(0, "Stdout", "APIs that are not installed"))
	})

	t.Run("scan and eval place operations too", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(runAgainst(t, admin, importRules, "scan", "--rules", "-", "-o", "wide")).To(exits(0, "Stdout", `import +Importing +Working +- +n1 .*pod b: CrashLoopBackOff`))
		g.Expect(runAgainst(t, refusing(t, "/pods", http.StatusForbidden), importRules, "scan", "--rules", "-", "-o", "wide")).
			To(And(exits(0, "Stdout", "<unknown>"), exits(0, "Stderr", "could not list the pods in shop")))
		g.Expect(runAgainst(t, admin, "", "eval", "--pods", "{'name': 'a'}", "cm/import", "-n", "shop")).To(exits(0, "Stdout", `^nodes \[n1\]\n$`))
	})

	t.Run("whatever cannot be read is a doubt", func(t *testing.T) {
		for _, c := range []struct {
			path   string
			status int
			reason string
		}{
			{"/pods", http.StatusForbidden, "PodsUnknown"},
			{"/pods", http.StatusInternalServerError, "PodsUnknown"},
			{"/configmaps", http.StatusForbidden, "AccessDenied"},
			{"/configmaps", http.StatusNotFound, "Unreachable"},
			{"/nodes/n2", http.StatusForbidden, "AccessDenied"},
			{"/apis", http.StatusInternalServerError, "Unreachable"},
		} {
			check(t, refusing(t, c.path, c.status), "", "--node", "n2", "--ignore-unplaced", "-o", "json").To(doubts(c.reason), "%d for %s", c.status, c.path)
		}
		check(t, admin, "", "--node", "n3", "-o", "json").To(doubts("UnknownName"))
		check(t, admin, "", "-n", "shpo", "-o", "json").To(doubts("UnknownName"))
	})

	t.Run("a doubt does not stop a question that it cannot affect", func(t *testing.T) {
		check(t, refusing(t, "/pods", http.StatusForbidden), "").To(exits(1, "Stdout", "^BUSY"))
		check(t, refusing(t, "/v1/configmaps", http.StatusForbidden), "", "-n", "default").To(exits(0, "Stdout", "^CLEAR"))
		waiting := strings.Replace(ruleSetFor("{version: v1, resource: services}", "has(object.spec)"), "Busy", "Busy, class: Waiting", 1)
		check(t, refusing(t, "/services", http.StatusForbidden), waiting, "--node", "n2").To(exits(0, "Stdout", "^CLEAR"))
	})

	t.Run("only an optional target may be absent", func(t *testing.T) {
		absent := ruleSetFor("{group: example.com, version: v1, resource: widgets}", "has(object.spec)")
		check(t, admin, absent, "--node", "n2", "-o", "json").To(doubts("RuleSetNotReady"))
		check(t, admin, strings.Replace(absent, "target:", "optional: true, target:", 1), "--node", "n2").To(exits(0, "Stdout", "^CLEAR"))
	})

	t.Run("a cluster-wide operation blocks every namespace", func(t *testing.T) {
		wide := strings.Replace(ruleSetFor("{version: v1, resource: nodes}", "object.metadata.name == 'n1'"), "Busy", "Busy, clusterWide: true", 1)
		check(t, admin, wide, "-n", "default").To(exits(1, "Stdout", "n1 +Busy"))
		check(t, refusing(t, "/nodes", http.StatusForbidden), wide, "-n", "default", "-o", "json").To(doubts("AccessDenied"))
	})
}
