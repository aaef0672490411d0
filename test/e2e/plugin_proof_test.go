package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// migrations has a rule whose second node is not known until the subject names it, and one for namespaces.
const migrations = `
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: migrations}
spec:
  target: {group: "", version: v1, resource: configmaps}
  nodesExpression: "[object.?data.?from.orValue(''), object.?data.?to.orValue('')]"
  rules: [{operation: Migrating, expression: has(object.data.from)}]
---
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: namespaces}
spec:
  target: {group: "", version: v1, resource: namespaces}
  rules: [{operation: Terminating, expression: has(object.metadata.deletionTimestamp)}]
`

// TestPluginGivesNoFalseAllClear has the cases in which the first release exited 0; IFO_TEST_RELEASED=1 shows that.
func TestPluginGivesNoFalseAllClear(t *testing.T) {
	c, viewer, manager := pluginCluster(t)
	c.Kubectl(t, "create", "clusterrole", "namespaces", "--verb=get,list,watch", "--resource=namespaces")
	c.Kubectl(t, "create", "clusterrolebinding", "namespaces", "--clusterrole=namespaces", "--serviceaccount=ifo-system:ifo-manager")
	c.ApplyYAML(t, migrations)
	c.AwaitRuleSets(t)
	check := func(t *testing.T, line string) controlplane.Result {
		return runPlugin(t, viewer, append([]string{"check"}, strings.Fields(line)...)...)
	}

	t.Run("a question that nothing could fit", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(check(t, "-k cm -l !"+v1alpha1.LabelSubjectName)).To(exitWith(2, "no operation can fit"))
		g.Expect(check(t, "-n default -l "+v1alpha1.LabelSubjectNamespace+"=kube-system")).To(exitWith(2, "no operation can fit"))
	})
	t.Run("an operation that a late watch kept from wait", func(t *testing.T) {
		var caughtUp atomic.Bool
		late := viewer.Through(t, func(apiServer http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if caughtUp.Load() || !r.URL.Query().Has("watch") || !strings.HasSuffix(r.URL.Path, v1alpha1.InFlightOperationResource) {
					apiServer.ServeHTTP(w, r)
					return
				}
				// As a cache that is behind: no events, and a clean end on time.
				_ = http.NewResponseController(w).Flush()
				span, _ := time.ParseDuration(r.URL.Query().Get("timeoutSeconds") + "s")
				select {
				case <-time.After(span):
				case <-r.Context().Done():
				}
			})
		})
		waiting := spawnPlugin(t, late, "wait", "--quiet-for", "10s", "--timeout", "5m")
		waiting.AwaitOutput(t, "quiet:")
		setCopy(t, c, "brief", "1")
		setCopy(t, c, "brief", "100")
		waiting.AwaitOutput(t, "watches are behind")
		caughtUp.Store(true)
		NewWithT(t).Expect(waiting.Wait(t)).To(exitWith(0, "^CLEAR"))
	})
	t.Run("an operation that is known to involve the node, and perhaps others", func(t *testing.T) {
		g := NewWithT(t)
		c.ApplyYAML(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: guest}, data: {from: n1}}`)
		g.Expect(check(t, "--node n1 --ignore-unplaced")).To(exitWith(1, "ConfigMap/guest +Migrating .* n1,<unknown>"))
		g.Expect(runPlugin(t, viewer, "nodes", "--ignore-unplaced")).To(exitWith(1, "\nn1 +Busy +- +1 +Migrating on ConfigMap/default/guest.*\nn2 +Clear"))
	})
	t.Run("a namespace that is being deleted", func(t *testing.T) {
		c.Kubectl(t, "create", "namespace", "dying")
		c.Kubectl(t, "delete", "namespace", "dying", "--wait=false") // No controller runs to finish it.
		NewWithT(t).Expect(check(t, "-n dying")).To(exitWith(1, "Namespace/dying +Terminating"))
	})
	t.Run("a tenant's Lease while the operator is stopped", func(t *testing.T) {
		manager.Kill()
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: v1alpha1.HeartbeatLease}}
		lease.Spec.HolderIdentity = new("tenant")
		controlplane.Must(t, c.Client.Create(t.Context(), lease), "creating a Lease")
		go wait.Until(func() {
			lease.Spec.RenewTime = new(metav1.NowMicro())
			_ = c.Client.Update(t.Context(), lease) // It fails once the test is over.
		}, 200*time.Millisecond, t.Context().Done())
		NewWithT(t).Expect(check(t, "-n default -c storage")).To(exitWith(2, "the operator is stopped.*ifo-system/ifo-heartbeat"))
	})
}

func TestPluginAndOperatorOfDifferentReleases(t *testing.T) {
	g := NewWithT(t)
	c, viewer, manager := pluginCluster(t)
	expectAnswers := func(asker *controlplane.Cluster, grounds string) {
		setCopy(t, c, "disk", "40")
		g.Expect(runPlugin(t, asker, "check", "--node", "n1")).To(exitWith(1, "^BUSY.*"+grounds))
		setCopy(t, c, "disk", "100")
		g.Expect(runPlugin(t, asker, "wait", "--node", "n1", "--quiet-for", "1s", "--timeout", "2m")).To(exitWith(0, "^CLEAR.*"+grounds))
	}
	expectAnswers(viewer, "a round of proof from ifo-system/ifo-heartbeat.\n$")
	expectAnswers(viewer.Released(t), "a live heartbeat")

	// A rollback leaves the round annotations on the Lease.
	manager.Kill()
	c.Released(t).StartManager(t, controlplane.ManagerOptions{})
	expectAnswers(viewer, "makes no rounds of proof")
	g.Expect(runPlugin(t, viewer, "check", "-o", "json")).To(exitWith(0, `"proof": \{\s+"method": "Heartbeat"`))

	c.Kubectl(t, "patch", "ors", "copies", "--type=merge", `-p={"spec": {"drains": true}}`)
	g.Eventually(func() controlplane.Result { return runPlugin(t, viewer, "check") }).Should(exitWith(2, "uses drains, which this operator does not know"))
}

func TestPluginWaitsForThePeriodicRoundIfItMayNotAsk(t *testing.T) {
	c, _, _ := pluginCluster(t, "PROOF_INTERVAL=5s")
	c.Kubectl(t, "create", "clusterrole", "reader", "--verb=list,watch", "--resource=inflightoperations,operationrulesets,leases")
	reader := holderOf(t, c, "reader")
	setCopy(t, c, "disk", "40")
	NewWithT(t).Expect(runPlugin(t, reader, "check")).To(exitWith(1, "ConfigMap/disk.*waited for the periodic round"))
}
