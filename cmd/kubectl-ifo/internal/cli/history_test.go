package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ifotest"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
	"github.com/inflightops/inflightops/test/controlplane"
)

func testHistory(t *testing.T, o ifotest.Operator) {
	o.Patch(t, ifotest.Lease("ifo-system"), fmt.Sprintf(`metadata: {annotations: {%s: "true"}}`, v1alpha1.AnnotationRetainCompleted))
	for i, outcome := range []string{"Failed", "Succeeded", "Succeeded", "Ended", "Succeeded", "Succeeded"} {
		op := gatetest.Operation(fmt.Sprint("Deployment/prod/old-", i), "RollingOut", `status: {phase: Completed, nodes: [n1], outcome: `+outcome+`}`)
		op.Labels = map[string]string{v1alpha1.LabelSubjectKind: "Deployment"}
		op.Status.Completed = &metav1.Time{Time: op.StartTime().Add(time.Duration(i+1) * time.Minute)}
		o.Create(t, op)
	}
	o.Create(t, gatetest.Operation("Deployment/prod/web", "RollingOut", `status: {nodes: [n1]}`))
	for _, node := range []string{"n1", "n2"} {
		permit := o.ApplyYAML(t, fmt.Sprintf(`
apiVersion: ifo.kubevirt.io/v1alpha1
kind: MaintenancePermit
metadata: {name: %[1]s}
spec: {node: %[1]s, holder: holder-of-%[1]s, reason: new kernel}
status: {phase: Completed, waitedFor: [{name: old, operation: RollingOut, subject: Deployment/prod/old-0}]}`, node))[0]
		t.Cleanup(func() { o.Delete(t, permit) })
	}
	failing := func(part string, code int) *controlplane.Cluster {
		return o.Through(t, func(apiServer http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.Contains(r.URL.String(), part) {
					w.WriteHeader(code)
					return
				}
				apiServer.ServeHTTP(w, r)
			})
		})
	}
	expect := func(c *controlplane.Cluster, lines map[string]OmegaMatcher) {
		for line, want := range lines {
			NewWithT(t).Expect(run(t.Context(), c.Kubeconfig, line)).To(want, line)
		}
	}

	expect(o.Cluster, map[string]OmegaMatcher{
		"history --stats":                                exits(0, `\nDeployment +RollingOut +6 +3m30s +6m +6m +16.7%\n$`, nothing),
		"history --stats -o json --outcome Failed":       exits(0, `(?s)^\[.*"count": 1,\s+"medianSeconds": 60,.*"failureRate": 1\s`, nothing),
		"history --stats -o json -n old":                 exits(0, `^\[\]\n$`, nothing),
		"history --stats -n old":                         exits(0, nothing, `No Completed operations`),
		"history --node n1":                              exits(0, `(?s)Deployment/old-0.*\nn1 +holder-of-n1 .*new kernel\n +waited for RollingOut on Deployment/prod/old-0\n$`, nothing),
		"history --node n1 -o json":                      And(exits(0, `^\[`, nothing), Not(exits(0, "holder", anything))),
		"history --node n2 -o json --permits":            exits(0, `(?s)^\{\s+"operations": \[\],\s+"permits": \[.*holder-of-n2`, nothing),
		"history --until 1h -n old -o json --permits":    exits(0, `"permits": \[\]`, nothing),
		"history --permits":                              exits(0, `(?s)holder-of-n1.*holder-of-n2`, nothing),
		"check --node n1":                                exits(1, `(?s)ESTIMATE.*Deployment/web .*usually 4m `, nothing),
		"check -o json":                                  exits(1, `(?s)"estimates": \[.*"operation": "RollingOut",\s+"count": 5,\s+"medianSeconds": 240`, nothing),
		"wait --timeout 1s":                              exits(1, `usually 4m`, `estimate: RollingOut \(Deployment\) usually takes 4m, and seldom more than 6m`),
		"nodes -o json --node-selector !x --no-policies": exits(1, `"question": \{\s+"nodeSelector": "!x",\s+"noPolicies": true\s+\}`, nothing),
	})
	expect(failing("maintenancepermits", http.StatusForbidden), map[string]OmegaMatcher{
		"history --node n1":           exits(0, `Deployment/old-0`, `Permits are not shown: you may not list`),
		"history --node n1 --permits": exits(2, nothing, `you may not list maintenancepermits`),
	})
	expect(failing("maintenancepermits", http.StatusNotFound), map[string]OmegaMatcher{"history --node n1": exits(0, `Deployment/old-0`, nothing)})
	expect(failing("labelSelector", http.StatusInternalServerError), map[string]OmegaMatcher{
		"check": And(exits(1, `^BUSY`, nothing), Not(exits(1, "ESTIMATE", anything))),
	})

	g, asked := NewWithT(t), time.Now().Truncate(time.Second)
	var record gate.Report
	result := run(t.Context(), o.Kubeconfig, "check -o json --node n1 -n prod -k deploy --class working --ignore deploy/web --ignore-stalled -l !x")
	g.Expect(json.Unmarshal([]byte(result.Stdout), &record)).To(Succeed())
	g.Expect(record.Verdict).To(Equal(gate.Clear))
	g.Expect(record.Question).To(Equal(&gate.Asked{Nodes: []string{"n1"}, Namespaces: []string{"prod"}, Kinds: []string{"deploy"},
		Classes: []v1alpha1.Class{v1alpha1.ClassWorking}, Ignore: []string{"deploy/web"}, IgnoreStalled: true, Selector: "!x"}))
	// The API server's clock is read to within two seconds.
	g.Expect(record.Proof.Time).To(And(BeTemporally(">=", asked.Add(-2*time.Second)), BeTemporally("<=", time.Now())))
}
