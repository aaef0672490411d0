package maintain

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

// writesPerNode are the request, the cordon, one eviction, the uncordon, the release, and five notes.
const writesPerNode = 10

var maintainsNode = regexp.MustCompile(`/maintenancepermits|/nodes/|/eviction$`)

// killAfterWrite runs maintain, and kills it when its nth write has been stored but not yet answered.
func (r *rig) killAfterWrite(t *testing.T, n int, line string, command ...string) *controlplane.Process {
	t.Helper()
	var writes atomic.Int32
	started := make(chan *controlplane.Process, 1)
	user := r.Through(t, func(apiServer http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.Method == http.MethodGet || !maintainsNode.MatchString(request.URL.Path) {
				apiServer.ServeHTTP(w, request)
				return
			}
			answer := httptest.NewRecorder()
			if apiServer.ServeHTTP(answer, request); answer.Code < http.StatusMultipleChoices && int(writes.Add(1)) == n {
				(<-started).Kill()
			}
			w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
			w.Header().Set("Content-Encoding", answer.Header().Get("Content-Encoding"))
			w.WriteHeader(answer.Code)
			_, _ = answer.Body.WriteTo(w) // The client may be dead.
		})
	})
	p := start(t, user, line, command...)
	started <- p
	return p
}

func TestARunThatIsKilledAtAnyStepCarriesOnAndRebootsOnce(t *testing.T) {
	const count = writesPerNode + 2
	g, r := NewWithT(t), newRig(t, count, count)
	var apps []string
	for _, node := range r.nodes.Names {
		apps = append(apps, "on-"+node)
		r.nodes.Create(t, pinned("on-"+node, node))
	}
	r.nodes.Settle(t, apps...)
	line := func(node string) string { return "maintain " + node + " --expect-reboot --holder for-" + node }
	reboot := r.reboot(t)

	var killed, resumed []*controlplane.Process
	for i, node := range r.nodes.Names[:writesPerNode] {
		killed = append(killed, r.killAfterWrite(t, i+1, line(node), reboot...))
	}
	// These two are killed by their own command: one before it reboots the node, and one after.
	killed = append(killed,
		r.start(t, line(r.nodes.Names[count-2]), script(`kill -9 $PPID`)...),
		r.start(t, line(r.nodes.Names[count-1]), script(`"$@"; kill -9 $PPID`, reboot...)...))
	for i, node := range r.nodes.Names {
		g.Expect(finish(t, killed[i]).Code).To(Equal(-1), node)
		resumed = append(resumed, r.start(t, line(node), reboot...))
	}
	for i, node := range r.nodes.Names {
		want := node + ` +Done +\S+\n`
		if i+1 == writesPerNode {
			want = node + ` +Skipped` // Its last write was the release.
		}
		g.Expect(finish(t, resumed[i])).To(exits(0, want))
	}

	g.Expect(r.judge.Report(t).Rebooted).To(ConsistOf(r.nodes.Names))
	g.Expect(r.cordoned(t)).To(BeEmpty())
	g.Expect(r.open(t)).To(BeEmpty())
}

func aLaterProcessOfTheSameHolderTakesOver(t *testing.T, r *rig) {
	g := NewWithT(t)
	r.nodes.Create(t, pinned("taken", "taken-1"))
	r.nodes.Settle(t, "taken")
	lift := r.protect(t, "taken")
	const line = "maintain taken-1 --holder taken --expect-reboot"
	earlier := r.start(t, line, r.reboot(t)...)
	earlier.AwaitOutput(t, "disruption budget")
	later := r.start(t, line, r.reboot(t)...)
	g.Expect(finish(t, earlier)).To(exits(2, `has taken over`))
	lift()
	g.Expect(finish(t, later)).To(exits(0, `taken-1 +Done`))
	g.Expect(r.report(t).Rebooted).To(ConsistOf("taken-1"))
}

func aNodeIsNotRebootedAgainAfterItsPermitHasExpired(t *testing.T, r *rig) {
	g := NewWithT(t)
	const line, uncordon = "maintain expired-1 --holder expired --expect-reboot", writesPerNode - 2 // There is no pod to evict.
	g.Expect(finish(t, r.killAfterWrite(t, uncordon, line, r.reboot(t)...)).Code).To(Equal(-1))
	g.Expect(r.cordoned(t)).To(BeEmpty())
	r.Kubectl(t, "patch", strings.TrimSpace(r.Kubectl(t, "get", "permits", "--field-selector=spec.holder=expired", "-o", "name")), "--type=merge", "--patch", `{"spec": {"duration": "1s"}}`)
	g.Eventually(func() []string { return r.open(t) }).Should(BeEmpty())

	g.Expect(r.run(t, line, r.reboot(t)...)).To(exits(0, `expired-1 +Done`))
	g.Expect(r.report(t).Rebooted).To(ConsistOf("expired-1"))
}
