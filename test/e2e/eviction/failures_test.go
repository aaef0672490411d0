package eviction

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/test/controlplane"
)

func TestWhenSomethingFails(t *testing.T) {
	t.Parallel()
	g, r := NewWithT(t), newRig(t)
	var fault atomic.Pointer[http.HandlerFunc]
	var podReads atomic.Int64
	proxy := func(apiServer http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if strings.Contains(request.URL.Path, "/pods/") {
				podReads.Add(1)
			}
			if broken := fault.Load(); broken != nil && strings.Contains(request.URL.Path, "/nodes/") {
				(*broken)(w, request)
				return
			}
			apiServer.ServeHTTP(w, request)
		})
	}
	first := r.startStandby(t, proxy)
	r.addNode(t, "open", "{}")
	r.addNode(t, "held", cordoned)
	free, held := r.addPod(t, "free", "open"), r.addPod(t, "held", "held")

	t.Log("A drainer that retries with no pause is mostly answered without a read.")
	g.Eventually(func() int64 {
		g.Expect(r.evict(t, held)).To(beRefused("is waiting"))
		before := podReads.Load()
		g.Expect(r.evict(t, held)).To(beRefused("is waiting"))
		return podReads.Load() - before
	}).Should(BeZero())

	t.Log("A read that fails or hangs allows nothing, although the webhook fails open.")
	for _, broken := range []http.HandlerFunc{
		func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() },
	} {
		fault.Store(&broken)
		g.Expect(r.evict(t, free)).To(beRefused("cannot tell whether the pod's node may be drained: reading node open"))
	}
	fault.Store(nil)
	g.Expect(first.Metrics(t)).To(ContainSubstring(`ifo_eviction_gate_answers_total{outcome="CannotTell"} 2`))

	t.Log("Another replica answers when one has gone.")
	second := r.startStandby(t, nil)
	g.Expect(first.Stop(t).Code).To(BeZero())
	g.Expect(r.evict(t, held)).To(beRefused("is waiting"))
	g.Expect(r.permitsOf(t, "held")).To(HaveLen(1))

	t.Log("With no replica, evictions pass.")
	second.Kill()
	g.Expect(r.evict(t, held)).To(Succeed())
	g.Expect(r.exists(t, held)).To(BeFalse())

	t.Log("Unless the gate fails closed.")
	r.Kubectl(t, "patch", "mutatingwebhookconfiguration", controlplane.EvictionGateName, "--type=json",
		"--patch", `[{"op": "replace", "path": "/webhooks/0/failurePolicy", "value": "Fail"}]`)
	g.Eventually(r.evict).WithArguments(t, free, client.DryRunAll).Should(MatchError(ContainSubstring("failed calling webhook")))
	g.Expect(r.evict(t, free)).To(MatchError(ContainSubstring("failed calling webhook")))
}

func TestTheManagerRefusesAGateThatCannotWork(t *testing.T) {
	for flag, want := range map[string]string{
		"--eviction-gate-bind-address=127.0.0.1:9443": "needs PERMITS=true",
		"--eviction-gate-bind-address=9443":           "want an address such as :9443",
		"--eviction-gate-bind-address=:70000":         "want an address such as :9443",
	} {
		cmd := exec.Command(controlplane.Binary(t, "manager"), flag)
		cmd.Env = []string{"KUBECONFIG=" + os.DevNull}
		NewWithT(t).Expect(controlplane.Run(t, cmd)).To(And(HaveField("Code", 2), HaveField("Stderr", ContainSubstring(want))), flag)
	}
}
