package ui

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

var (
	bothFree    = Equal(states{"n1": "Free", "n2": "Free"})
	neitherFree = Equal(states{"n1": "Cannot tell", "n2": "Cannot tell"})
)

// awaitAlert waits for the alert, and wants no node free at the moment that it shows.
func (r *rig) awaitAlert(parts ...string) {
	r.t.Helper()
	r.awaitText("[role=alert]", parts...)
	r.Expect(r.states()).To(neitherFree)
	r.Expect(r.texts("#proof")()).To(ConsistOf("Cannot tell"))
	r.Expect(value[string](r.page, "document.title")).To(HavePrefix("CANNOT TELL"))
}

func TestNoNodeLooksFreeWithoutTheOperatorOrThePlugin(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addNodes("east", "n1", "n2")
	// The port stays reserved while no plugin is listening on it.
	_, port, _ := strings.Cut(controlplane.FreeAddress(t), ":")
	plugin, address := r.serve(r.viewer(nil), "--port", port)
	r.open(address)
	r.Eventually(r.states).Should(HaveLen(2))
	r.awaitAlert("The operator is not reporting", "there is no Lease")
	manager := r.startManager("PROOF_INTERVAL=2s")
	r.Eventually(r.states).Should(bothFree)
	r.Expect(r.texts("#alert *, #notices *, #budgets")()).To(BeEmpty(), "permits are off, which is no fault")

	// A subject with no spec makes the rules fail.
	r.ApplyYAML(t, "{apiVersion: example.com/v1, kind: Task, metadata: {name: bare}}")
	r.awaitAlert("The records may be incomplete", "task-rules is degraded")
	r.Kubectl(t, "delete", "task", "bare")
	r.Eventually(r.states).Should(bothFree)

	// A process that is paused closes no connection.
	r.expectFailedRequests()
	plugin.Signal(t, syscall.SIGSTOP)
	r.awaitAlert("The connection to kubectl is lost")
	plugin.Signal(t, syscall.SIGCONT)
	r.Eventually(r.states).Should(bothFree)

	manager.Kill()
	r.awaitAlert("The operator is not reporting", "was not renewed for 10s")

	r.Expect(plugin.Stop(t).Stdout).To(Equal(address + "\n"))
	r.awaitAlert("The connection to kubectl is lost")
	r.serve(r.Cluster, "--port", port)
	r.awaitAlert("was started again")
}

// faults stands between the plugin and the API server.
type faults struct {
	down, hung, silentWatches atomic.Bool
}

func (f *faults) wrap(apiServer http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch {
		case f.down.Load():
			panic(http.ErrAbortHandler)
		case f.hung.Load():
			for f.hung.Load() && pause(request.Context(), 50*time.Millisecond) {
				continue
			}
		case f.silentWatches.Load() && request.URL.Query().Has("watch") && strings.HasSuffix(request.URL.Path, "/inflightoperations"):
			// This is how a watch cache that has fallen behind looks: it ends in time, and has said nothing.
			w.Header().Set("Content-Type", "application/json")
			pause(request.Context(), 3*time.Second)
			return
		}
		apiServer.ServeHTTP(w, request)
	})
}

// pause reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

func TestNoNodeLooksFreeWithoutTheAPIServer(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addNodes("east", "n1", "n2")
	r.startManager("PROOF_INTERVAL=2s")
	var f faults
	_, address := r.serve(r.viewer(f.wrap))
	r.open(address)
	r.Eventually(r.states).Should(bothFree)

	for _, fault := range []*atomic.Bool{&f.down, &f.hung} {
		fault.Store(true)
		r.awaitAlert("The connection to the API server is lost")
		fault.Store(false)
		r.Eventually(r.states).Should(bothFree)
	}

	// The rounds go on, and the plugin's own watch misses an operation. No round from after that may count.
	f.silentWatches.Store(true)
	r.Consistently(r.states, 3*time.Second).ShouldNot(BeEmpty()) // The watch that is open ends meanwhile.
	r.setTask("default", "copy", "{nodes: [n1]}")
	created := time.Now()
	r.Eventually(func(g Gomega) {
		asked := time.Now()
		shown := value[struct {
			State string
			Age   int64
		}](r.page, `import('./js/store.js').then(({store}) =>
			({State: store.nodes.get('n1').state, Age: store.status.proofAge + Date.now() - store.status.made || 0}))`)
		if shown.State == "free" {
			r.Expect(asked.Add(-time.Duration(shown.Age)*time.Millisecond)).To(BeTemporally("<", created), "the start of the proof")
		}
		g.Expect(shown.State).To(Equal("blocked"))
	}).Should(Succeed())
}

func TestThePageSaysWhatItCannotRead(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addNodes("east", "n1", "n2")
	r.setTask("shop", "db", "{nodes: [n1]}")
	r.startManager("PROOF_INTERVAL=2s")
	_, address := r.serve(r.As(t, "default", "limited"))
	r.open(address)
	r.awaitText("[role=alert]", "You may not read the records", "You may not list inflightoperations", "You may not list operationrulesets")
	r.Expect(r.texts("[role=alert]")()).NotTo(ContainElement(ContainSubstring("no rulesets")))

	// The right to list is enough.
	allow := func(name, resources string) {
		r.Kubectl(t, "create", "clusterrole", name, "--verb=list", "--resource="+resources)
		r.Kubectl(t, "create", "clusterrolebinding", name, "--clusterrole="+name, "--serviceaccount=default:limited")
	}
	allow("records", "inflightoperations,operationrulesets,leases")
	r.Eventually(r.texts("#alert *")).Should(BeEmpty())
	r.Expect(r.texts("#notices p")()).To(ConsistOf(HavePrefix("You may not list nodes, so"),
		HavePrefix("You may not list maintenancepermits"), HavePrefix("You may not list maintenancepolicies")))
	r.press("2")
	r.awaitText("[role=treeitem]", "db", "Copying")
	allow("nodes", "nodes")
	r.press("1")
	r.Eventually(r.states).Should(Equal(states{"n1": "Blocked", "n2": "Free"}))

	// With no CRDs for permits and policies, nothing is amiss.
	r.RetryCRDCleanup(t)
	r.Kubectl(t, "delete", "crd", "maintenancepermits.ifo.kubevirt.io", "maintenancepolicies.ifo.kubevirt.io")
	r.Kubectl(t, "cordon", "n1")
	_, address = r.serve(r.Cluster, "--group-by=example.com/pool")
	r.open(address)
	r.Eventually(r.states).Should(Equal(states{"n1": "Out", "n2": "Free"}))
	r.Expect(r.texts("#alert *, #notices *, #zones h2")()).To(ConsistOf("All nodes 2 nodes"))
}
