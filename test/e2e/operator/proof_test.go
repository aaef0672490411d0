package operator

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/test/controlplane"
)

const anyJob = "target: {group: batch, version: v1, resource: jobs}\nrules: [{operation: Running, expression: 'true'}]\n"

func (r *rig) job(name string) {
	r.t.Helper()
	r.ApplyYAML(r.t, "{apiVersion: batch/v1, kind: Job, metadata: {name: "+name+"}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: none}]}}}}")
}

// flood stores idle widgets, far faster than requests could.
func (r *rig) flood(count int, status map[string]any) {
	r.t.Helper()
	for n := range count {
		name := fmt.Sprint("idle-", n)
		r.Store(r.t, schema.GroupResource{Group: "test.example", Resource: "widgets"}, &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "test.example/v1", "kind": "Widget", "status": status,
			"metadata": map[string]any{"namespace": "default", "name": name, "uid": name},
		}})
	}
}

func TestAnAPIServerThatHearsLatePutsOnlyThatResourceInDoubt(t *testing.T) {
	t.Parallel()
	r := rigOn(t, controlplane.Start(t))
	r.grant("jobs", "", "get, list, watch")
	r.ruleSet("jobs", anyJob)
	r.ruleSet("widgets", widgets+busyRule)
	relay := controlplane.StartRelay(t, r.EtcdAddress(t))
	r.AddAPIServer(t, "--etcd-servers-overrides=batch/jobs#http://"+relay.Address).StartManager(t, options())
	r.expectAnswer(exitClear)

	relay.SetDelay(300 * time.Second)
	r.job("unheard")
	r.Expect(r.check()).To(And(HaveField("Code", exitCannotTell), HaveField("Stdout", ContainSubstring("jobs"))))
	r.Expect(r.Released(t).Run(t, "kubectl-ifo", "check").Code).To(Equal(exitCannotTell), "the released plugin learns of it from status")
	r.expectAnswer(exitClear, "-k", "widget")

	relay.SetDelay(0)
	r.expectNeverClear()
}

func TestASlowConversionWebhookHidesNoOperation(t *testing.T) {
	r := newRig(t)
	var slow atomic.Bool
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var review struct {
			Request struct {
				UID, DesiredAPIVersion string
				Objects                []map[string]any
			}
		}
		_ = json.NewDecoder(request.Body).Decode(&review)
		for _, object := range review.Request.Objects {
			object["apiVersion"] = review.Request.DesiredAPIVersion
		}
		if slow.Load() {
			time.Sleep(50 * time.Millisecond)
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"apiVersion": "apiextensions.k8s.io/v1", "kind": "ConversionReview", "response": map[string]any{
			"uid": review.Request.UID, "result": map[string]any{"status": "Success"}, "convertedObjects": review.Request.Objects,
		}})
	}))
	t.Cleanup(webhook.Close)
	authority := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw}))
	r.Patch(t, r.define("Widget", "widgets", "v1", "v2"), fmt.Sprintf(
		"spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %q}}}}", webhook.URL, authority))
	r.start()
	r.ruleSet("rules", "target: {group: test.example, version: v2, resource: widgets}\n"+busyRule)
	r.expectAnswer(exitClear)

	slow.Store(true)
	r.flood(300, map[string]any{"phase": "Idle"})
	r.widget("w", "phase: Busy")
	r.expectNeverClear()
}

func TestAManagerBehindOnABurstOverHTTP1HidesNoOperation(t *testing.T) {
	r := newRig(t)
	r.start("DISABLE_HTTP2=1")
	// Each event costs most of the limit, so that the manager takes far longer than the writer.
	r.ruleSet("rules", widgets+`rules:
- {operation: Costly, expression: "has(object.status.size) && lists.range(object.status.size).exists(a, lists.range(100).exists(b, a + b < 0))"}
- {operation: Busy, expression: "object.status.phase == 'Busy'"}`)
	r.expectAnswer(exitClear)

	events := 1500
	if raceDetector {
		events /= 10
	}
	r.flood(events, map[string]any{"phase": "Idle", "size": int64(80)})
	r.widget("w", "phase: Busy")
	r.expectNeverClear()
}

func TestOnAServerWithNoBookmarksAListStandsIn(t *testing.T) {
	t.Parallel()
	r := rigOn(t, controlplane.StartOnOldEtcd(t))
	faults, snapshots := &network{}, atomic.Int64{}
	proxied := options()
	proxied.Proxy = func(apiServer http.Handler) http.Handler {
		return faults.middleware(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if isFor("widgets")(request) && strings.Contains(request.Header.Get("Accept"), "PartialObjectMetadataList") {
				snapshots.Add(1)
			}
			apiServer.ServeHTTP(w, request)
		}))
	}
	r.StartManager(t, proxied)
	r.ruleSet("rules", widgets+busyRule)
	r.widget("idle", "phase: Idle")
	r.expectReady("rules")
	r.expectAnswer(exitClear)
	r.Expect(snapshots.Load()).NotTo(BeZero())

	heal := faults.inject(networkFault{kind: eventsLate, resource: "widgets"})
	r.widget("w", "phase: Busy")
	r.Expect(r.check().Code).To(Equal(exitCannotTell))
	heal()
	r.expectNeverClear()
}

func TestEachReleaseAnswersTheOthersPlugin(t *testing.T) {
	r := newRig(t)
	released := &rig{Cluster: r.Released(t), WithT: r.WithT, t: t}
	r.ruleSet("rules", widgets+busyRule)
	for _, pair := range []struct{ operator, plugin *rig }{{released, r}, {r, released}, {released, r}} {
		manager := pair.operator.start()
		pair.plugin.expectAnswer(exitClear)
		busy := r.widget("w", "phase: Busy")
		pair.plugin.expectNeverClear()
		r.delete(busy)
		pair.plugin.expectAnswer(exitClear)
		manager.Kill()
	}
}

func TestPodsThatAreForbiddenOrLateNeverClearANode(t *testing.T) {
	r := newRig(t)
	faults := &network{}
	proxied := options()
	proxied.Proxy = faults.middleware
	r.StartManager(t, proxied)
	r.namespaces("idle")
	r.ApplyYAML(t, "{apiVersion: v1, kind: Node, metadata: {name: n1}}\n---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
	r.ruleSet("rules", widgets+"podsExpression: \"{'name': object.metadata.name}\"\n"+busyRule)
	r.widgetOnRecord("w")
	r.expectCondition("rules", "PodsUnknown=True/Forbidden")
	r.Expect(r.check("--node", "n1").Code).NotTo(Equal(exitClear))
	r.Expect(r.check("--node", "n1", "--ignore-unplaced").Code).To(Equal(exitCannotTell))
	r.expectAnswer(exitClear, "-n", "idle")

	r.grant("pods", "", "list, watch")
	r.expectAnswer(exitClear, "--node", "n1")

	heal := faults.inject(networkFault{kind: eventsLate, resource: "pods"})
	r.ApplyYAML(t, "{apiVersion: v1, kind: Pod, metadata: {name: w}, spec: {nodeName: n1, containers: [{name: c, image: none}]}}")
	r.Expect(r.check("--node", "n1", "--ignore-unplaced").Code).To(Equal(exitCannotTell))
	heal()
	r.expectNeverClear("--node", "n1", "--ignore-unplaced")
}

func TestRoundsOnAnIdleClusterWriteOnlyLeases(t *testing.T) {
	r := newRig(t)
	proxy, manager := r.startSabotaged("PROOF_INTERVAL=1s", "EMIT_EVENTS=false")
	r.grant("pods", "", "list, watch")
	r.ruleSet("rules", widgets+"podsExpression: \"{'name': object.metadata.name}\"\n"+busyRule)
	r.ruleSet("absent", "optional: true\ntarget: {group: none.example, version: v1, resource: things}\n"+busyRule)
	r.widgetOnRecord("w")
	r.expectAnswer(exitBusy)
	r.expectReady("rules")
	r.expectCondition("absent", "Ready=True/TargetAbsent")
	r.soon(r.statusOf).WithArguments("rules").Should(HaveField("LastEvaluationTime", Not(BeNil())))
	r.expectBeat()

	proxy.set(refuse(func(request *http.Request) bool {
		return request.Method != http.MethodGet && !strings.Contains(request.URL.Path, "/leases")
	}, http.StatusInternalServerError, "InternalError"))
	rounds := r.metric(manager, "ifo_proof_round_duration_seconds_count")
	r.Eventually(rounds, later, poll).Should(BeNumerically(">=", rounds()+5))
	r.Expect(proxy.struck.Load()).To(BeZero())
}
