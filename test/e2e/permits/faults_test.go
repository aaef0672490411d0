package permits

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

// lateWriter holds back what is written to it for as long as late is true.
type lateWriter struct {
	http.ResponseWriter
	ctx  context.Context
	late *atomic.Bool
}

func (w lateWriter) Write(data []byte) (int, error) {
	for w.late.Load() && w.ctx.Err() == nil {
		pause(w.ctx, 20*time.Millisecond)
	}
	return w.ResponseWriter.Write(data)
}

func (w lateWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// delayWatches holds back the watches that pick chooses, for as long as late is true.
func delayWatches(late *atomic.Bool, pick func(*http.Request) bool) controlplane.Middleware {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Query().Has("watch") && pick(request) {
				w = lateWriter{w, request.Context(), late}
			}
			next.ServeHTTP(w, request)
		})
	}
}

func TestANodeWatchThatIsBehindDoesNotHideAFailure(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addBareNodes(2)
	// With no ruleset on nodes, no proof covers a watch of them.
	r.Kubectl(t, "delete", "operationruleset", "node-rules")
	r.setPolicy("all", "{}")
	var late atomic.Bool
	r.startManager(delayWatches(&late, func(request *http.Request) bool { return request.URL.Path == "/api/v1/nodes" }))
	r.Kubectl(t, "wait", "--for=condition=Ready", "maintenancepolicy/all", "--timeout=2m")

	late.Store(true)
	r.setNotReady("n2")
	r.await(r.ask("n1"), `^Waiting/BudgetUsed: .* n2 is not Ready$`)
}

func TestWorkThatIsNotYetOnRecordStopsTheGrant(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addBareNodes(1)
	r.ApplyYAML(t, readWork+"---"+workRules)
	var late atomic.Bool
	r.startManager(delayWatches(&late, func(request *http.Request) bool {
		return strings.HasSuffix(request.URL.Path, "/configmaps") && !strings.Contains(request.URL.Path, controlplane.OperatorNamespace)
	}))
	r.AwaitRuleSets(t)

	late.Store(true)
	r.startWork("backup", "n1")
	p := r.ask("n1")
	r.await(p, `^Waiting/(Checking|CannotTell)`)
	r.Consistently(r.state(p), 5*time.Second).Should(HavePrefix("Waiting/"))
	late.Store(false)
	r.await(p, `^Waiting/Busy: Waiting for Working of ConfigMap/default/backup`)
}

func TestANodeThatCannotBeTaintedGivesWay(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addBareNodes(2)
	r.startManager(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.Method == http.MethodPatch && request.URL.Path == "/api/v1/nodes/n1" {
				http.Error(w, "hands off", http.StatusForbidden)
				return
			}
			next.ServeHTTP(w, request)
		})
	})
	r.await(r.ask("n1"), `^Waiting/CannotTell: .*changing the taints of node n1: .*hands off`)
	r.await(r.ask("n2"), `^Granted/Clear`)
}

func TestAGrantThatArrivesAfterItsManagerIsGoneIsRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addBareNodes(2)
	held := make(chan func() int, 1)
	var once sync.Once
	first := r.startManager(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			body, _ := io.ReadAll(request.Body)
			request.Body = io.NopCloser(bytes.NewReader(body))
			if request.Method != http.MethodPut || !bytes.Contains(body, []byte(`"phase":"Granted"`)) {
				next.ServeHTTP(w, request)
				return
			}
			once.Do(func() {
				late := request.Clone(t.Context())
				held <- func() int {
					answer := httptest.NewRecorder()
					next.ServeHTTP(answer, late)
					return answer.Code
				}
			})
			<-request.Context().Done()
		})
	})
	stale := r.ask("n1")
	var deliver func() int
	r.Eventually(held).Should(Receive(&deliver))
	first.Kill()

	r.setPolicy("all", "{}")
	r.setPolicy("freeze", "{nodeSelector: {matchLabels: {kubernetes.io/hostname: n1}}, frozen: true}")
	r.startManager(nil)
	r.await(r.ask("n2"), `^Granted/Clear`)

	r.Expect(deliver()).To(Equal(http.StatusConflict))
	r.await(stale, `^Waiting/Frozen`)
}
