package operator

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
)

// tooManyForPages is more objects than the manager lists in pages.
const tooManyForPages = 1100

func needsListsFromCache(t *testing.T) {
	t.Helper()
	if os.Getenv("IFO_TEST_OLD_ETCD") != "" {
		t.Skip("with etcd 3.4, the API server does not answer consistent lists from its cache")
	}
}

func TestALargeTargetIsListedUnpagedUntilThatIsCutShort(t *testing.T) {
	needsListsFromCache(t)
	r := newRig(t)
	r.widget("working", "phase: Busy")
	r.flood(tooManyForPages, map[string]any{"phase": "Idle"})
	proxy, _ := r.startSabotaged()
	var unpaged, cut, laterPages atomic.Int64
	var cutShort, expire atomic.Bool
	proxy.set(func(w http.ResponseWriter, request *http.Request, apiServer http.Handler) bool {
		isProof := strings.Contains(request.Header.Get("Accept"), "PartialObjectMetadata")
		switch query := request.URL.Query(); {
		case !isFor("widgets")(request) || isProof:
		case isWatch(request) && expire.Swap(false):
			return refuse(isWatch, http.StatusGone, "Expired")(w, request, apiServer)
		case query.Has("continue"):
			laterPages.Add(1)
		case query.Get("resourceVersionMatch") != "NotOlderThan":
		case cutShort.Load():
			cut.Add(1)
			whole := httptest.NewRecorder()
			apiServer.ServeHTTP(whole, request)
			beginning, _, _ := bytes.Cut(whole.Body.Bytes(), []byte(`"working"`))
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(beginning)
			return true
		default:
			unpaged.Add(1)
		}
		return false
	})
	r.ruleSet("rules", widgets+busyRule)
	r.Eventually(r.records, later, poll).Should(ConsistOf("working/Busy"))
	r.expectReady("rules")
	r.Expect(unpaged.Load()).NotTo(BeZero())
	r.Expect(laterPages.Load()).To(BeZero())

	cutShort.Store(true)
	expire.Store(true)
	r.Eventually(func() int64 { proxy.cutWatches("widgets"); return laterPages.Load() }, later, beatGap).ShouldNot(BeZero())
	r.widget("marker", "phase: Busy")
	r.expectRecords("working/Busy", "marker/Busy")
	r.expectReady("rules")
	r.Expect(cut.Load()).To(BeEquivalentTo(1))
}
