package manager

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/healthz"

	"github.com/inflightops/inflightops/runtime/internal/apitest"
	"github.com/inflightops/inflightops/runtime/internal/feed"
)

// stuckHandler evaluates no object until it is closed.
type stuckHandler chan struct{}

func (stuckHandler) BeginList()     {}
func (stuckHandler) EndList(string) {}
func (stuckHandler) Delete(string)  {}
func (h stuckHandler) Put(string)   { <-h }

func TestTheLivenessProbeFailsOnlyWhileAnEvaluationIsStuck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, server, handler := NewWithT(t), apitest.New(t), make(stuckHandler)
		o := &operator{source: &feed.Source{Client: server.Client(), Timeout: time.Minute, MaxSilence: time.Minute}}
		probe := func() *httptest.ResponseRecorder {
			reply := httptest.NewRecorder()
			healthz.CheckHandler{Checker: o.checkLiveness}.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/", http.NoBody))
			return reply
		}
		server.Put("widgets", "metadata: {name: w}")
		widgets := feed.Collection{Resource: schema.GroupVersionResource{Group: "test", Version: "v1", Resource: "widgets"}}
		apitest.Go(t, o.source.New(widgets, handler, func() {}).Run)

		apitest.Pass(stuckAfter - time.Second)
		g.Expect(probe()).To(HaveHTTPStatus(http.StatusOK))
		apitest.Pass(2 * time.Second)
		g.Expect(probe()).To(And(HaveHTTPStatus(http.StatusInternalServerError), HaveHTTPBody(ContainSubstring("widgets"))))
		close(handler)
		apitest.Pass(time.Second)
		g.Expect(probe()).To(HaveHTTPStatus(http.StatusOK))
	})
}
