package permits

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

func (r *rig) setNotReady(name string) {
	r.Patch(r.t, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}},
		`status: {conditions: [{type: Ready, status: Unknown, lastTransitionTime: "`+time.Now().UTC().Format(time.RFC3339)+`"}]}`)
}

func TestBadRequestsWaitWithAReasonAndForceLeavesAnEvent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addBareNodes(1)
	r.setPolicy("night", `{windows: [{schedule: "0 22 * * *", duration: 6h, timeZone: Europe/Olso}]}`)
	manager := r.startManager(nil, "EMIT_EVENTS=false")

	r.await(r.ask("n9"), `^Waiting/NodeNotFound: There is no node named n9$`)
	p := r.ask("n1")
	r.await(p, `^Waiting/InvalidPolicy: .*policy night is invalid: spec.windows\[0\].timeZone: Invalid value: "Europe/Olso"`)
	r.Kubectl(t, "wait", "--for=condition=Stalled", "maintenancepolicy/night", "--timeout=2m")

	r.setPolicy("night", `{frozen: true, maxUnavailable: 10%}`)
	r.Kubectl(t, "wait", "--for=condition=Ready", "maintenancepolicy/night", "--timeout=2m")
	r.Expect(r.Kubectl(t, "get", "maintenancepolicies")).To(MatchRegexp(`night +1 +1 +true +True .* Selects 1 node`))
	r.await(p, `^Waiting/Frozen`)
	r.Expect(r.tainted()).To(BeEmpty())

	r.Patch(t, p, "spec: {force: true, reason: the disk is on fire, duration: 1s}")
	r.Kubectl(t, "wait", "--for=condition=Overdue", "permit/"+p.Name, "--timeout=2m")
	r.await(p, `^Granted/Forced: Overdue since`)
	r.Eventually(r.events("n1")).Should(ConsistOf("MaintenanceForced: Permit " + p.Name + " of night was granted by force: the disk is on fire"))
	r.Eventually(func() string { return manager.Metrics(t) }).Should(ContainSubstring(`ifo_permits_overdue{node="n1"} 1`))

	r.Kubectl(t, "delete", "node", "n1")
	r.await(p, `^Completed/NodeDeleted`)
}

// Each ConfigMap with the label work is an operation on the node that the label names.
const workRules = `
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: work}
spec:
  target: {group: "", version: v1, resource: configmaps}
  namespaces: [default]
  selector: {matchExpressions: [{key: work, operator: Exists}]}
  nodesExpression: "[object.metadata.labels.work]"
  rules:
  - {operation: Working, expression: "object.metadata.name != 'upgrade'"}
  - {operation: Upgrading, expression: "object.metadata.name == 'upgrade'", drains: true}
`

const readWork = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: read-work}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: read-work}
subjects: [{kind: ServiceAccount, name: ifo-manager, namespace: ifo-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: read-work}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}]
`

func (r *rig) startWork(name, node string) {
	r.ApplyYAML(r.t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: "+name+", labels: {work: "+node+"}}}")
}

func TestTheVerdictFollowsDoubtsPoliciesAndWhoAsks(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addBareNodes(2)
	r.setPolicy("all", "{maxUnavailable: 2}")
	r.ApplyYAML(t, workRules)
	r.startWork("backup", "n1")
	r.startWork("upgrade", "n2")
	r.startManager(nil, "REQUEUE_INTERVAL=1s")

	p := r.ask("n1")
	r.await(p, `^Waiting/CannotTell: .*\bwork\b.*[fF]orbidden`)
	r.ApplyYAML(t, readWork)
	r.await(p, `^Waiting/Busy: Waiting for Working of ConfigMap/default/backup`)
	r.setPolicy("all", "{maxUnavailable: 2, ignore: [{matchLabels: {ifo.kubevirt.io/subject-name: backup}}]}")
	r.await(p, `^Granted/Clear`)

	r.Kubectl(t, "cordon", "n2")
	ordinary := r.ask("n2")
	eviction := r.ask("n2", func(spec *v1alpha1.MaintenancePermitSpec) {
		spec.Holder, spec.ForEviction = v1alpha1.EvictionHolder, true
	})
	r.await(eviction, `^Granted/Clear`)
	r.await(ordinary, `^Waiting/Busy: Waiting for Upgrading of ConfigMap/default/upgrade$`)
	r.Kubectl(t, "uncordon", "n2")
	r.await(eviction, `^Recovering/Released`)
}

func TestAnIdleClusterCostsNoWritesAndOldRecordsGo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addBareNodes(2)
	r.renewLeases()
	r.setPolicy("all", "{settleFor: 0s}")
	// The operator's own watches of nodes and pods, and its rounds of proof, are not counted.
	var requests atomic.Int64
	r.startManager(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			path := request.URL.Path
			ours := strings.Contains(path, "/maintenancep") || strings.Contains(path, "/configmaps")
			if ours && request.URL.Query().Get("watch") == "" || strings.Contains(path, "/nodes/") {
				requests.Add(1)
			}
			next.ServeHTTP(w, request)
		})
	}, "COMPLETED_IFO_TTL=5s")

	p := r.ask("n1")
	r.await(p, `^Granted/`)
	r.release(p)
	r.Eventually(func() string { return r.Kubectl(t, "get", "permits", "-o=name") }).Should(BeEmpty())

	before := requests.Load()
	r.Expect(before).To(BeNumerically(">", 5))
	r.Kubectl(t, "label", "node", "n2", "rack=7")
	r.Consistently(requests.Load, 4*time.Second).Should(Equal(before))
}
