package ask

import (
	"io"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ifotest"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
	"github.com/inflightops/inflightops/test/controlplane"
)

const (
	// A test that expects silence waits it out; one that expects a heartbeat must not fail on a busy machine.
	impatient = 2 * time.Second
	patient   = time.Minute
)

// TestOnACluster plays the operator's part on a real API server, to bring about orders of events that
// the real one would show only by chance. The tests in test/e2e use the real one.
func TestOnACluster(t *testing.T) {
	t.Parallel()
	c := controlplane.Start(t)
	t.Run("without the CRDs", func(t *testing.T) {
		NewWithT(t).Expect(answer(gateOn(t, c, gate.Question{}, patient).Check(t.Context()))).To(Equal("NotInstalled"))
	})
	o := ifotest.Install(t, c)
	t.Run("heartbeat", func(t *testing.T) { testHeartbeat(t, o) })
	t.Run("trust", func(t *testing.T) { testTrust(t, o) })
	t.Run("rounds", func(t *testing.T) { testRounds(t, o) })
	t.Run("nodes", func(t *testing.T) { testNodes(t, o) })
	t.Run("check", func(t *testing.T) { testCheck(t, o) })
	t.Run("many operations", func(t *testing.T) { testManyOperations(t, o) })
	t.Run("a newer API", func(t *testing.T) { testNewerAPI(t, o) })
}

func TestWait(t *testing.T) {
	t.Parallel()
	testWait(t, ifotest.Install(t, controlplane.Start(t)))
}

type list = []string

// answer returns the verdict, or the reasons for doubt.
func answer(report gate.Report) string {
	if report.Verdict != gate.CannotTell {
		return string(report.Verdict)
	}
	var reasons []string
	for _, d := range report.Doubts {
		reasons = append(reasons, string(d.Reason))
	}
	return strings.Join(reasons, ",")
}

func web(patches ...string) *v1alpha1.InFlightOperation {
	return gatetest.Operation("Deployment/prod/web", "RollingOut", patches...)
}

func gateOn(t *testing.T, c *controlplane.Cluster, question gate.Question, patience time.Duration) *Asker {
	t.Helper()
	client, err := cluster.New(c.Config, "")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return New(client, question, patience)
}

// intercept hands requests such as "list leases" to handle, with their number from 1; any request for one object is "list NAME".
// They go on unless it returns true.
func intercept(t *testing.T, o ifotest.Operator, request string, handle func(n int, w http.ResponseWriter, r *http.Request) bool) *controlplane.Cluster {
	var count atomic.Int64
	return o.Through(t, func(apiServer http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			verb := "list "
			if r.URL.Query().Has("watch") {
				verb = "watch "
			}
			if verb+path.Base(r.URL.Path) != request || !handle(int(count.Add(1)), w, r) {
				apiServer.ServeHTTP(w, r)
			}
		})
	})
}

// before calls do ahead of the nth such request.
func before(t *testing.T, o ifotest.Operator, nth int, request string, do func()) *controlplane.Cluster {
	return intercept(t, o, request, func(n int, _ http.ResponseWriter, _ *http.Request) bool {
		if n == nth {
			do()
		}
		return false
	})
}

// hang accepts a request, and then sends nothing.
func hang(_ int, w http.ResponseWriter, r *http.Request) bool {
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
	return true
}

func reply(body string) func(int, http.ResponseWriter, *http.Request) bool {
	return func(_ int, w http.ResponseWriter, _ *http.Request) bool {
		_, _ = io.WriteString(w, body)
		return true
	}
}
