package operator

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestAnExpiredWatchSettlesWhatItMissed(t *testing.T) {
	r := newRig(t)
	r.audit()
	proxy, _ := r.startSabotaged()
	r.ruleSet("rules", widgets+busyRule)
	deleted, removed := r.widgetOnRecord("deleted"), r.awaitActive(r.widgetOnRecord("going").GetName())
	r.widgetOnRecord("ended")

	// Each watch is held while things change, and then told that it is too old to learn of them.
	release := make(chan struct{})
	var held sync.Map
	var holding atomic.Int64
	proxy.set(func(w http.ResponseWriter, request *http.Request, _ http.Handler) bool {
		if !isWatch(request) || !isFor("widgets")(request) && !isFor("inflightoperations")(request) {
			return false
		}
		if _, again := held.LoadOrStore(request.URL.Path, true); again {
			return false
		}
		holding.Add(1)
		select {
		case <-release:
		case <-request.Context().Done():
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"type":"ERROR","object":%s}`+"\n", statusJSON(http.StatusGone, "Expired"))
		return true
	})
	proxy.cutWatches("widgets")
	proxy.cutWatches("inflightoperations")
	r.soon(holding.Load).Should(BeEquivalentTo(2))
	r.Expect(r.expectCondition("rules", "Ready=False/Syncing").WatchActive).To(BeFalse())
	r.delete(deleted)
	r.delete(removed)
	r.widget("ended", "phase: Idle")
	r.widget("begun", "phase: Busy")
	close(release)

	r.expectAfterGrace("deleted/Busy SubjectDeleted", "going/Busy", "ended/Busy Ended", "begun/Busy")
	r.expectReady("rules")
	r.expectBeat()
}

func TestABrokenWatchCancelsTheGracePeriod(t *testing.T) {
	r := newRig(t)
	// The watch has to break within the grace period.
	grace := max(3*time.Second, reaction/3)
	proxy, _ := r.startSabotaged("DEBOUNCE_THRESHOLD=" + grace.String())
	r.ruleSet("rules", widgets+busyRule)
	r.widgetOnRecord("w")
	r.widget("w", "phase: Idle")
	// Events arrive in order, so the grace period is running once a later one shows.
	r.widgetOnRecord("marker")
	graceEnd := time.Now().Add(grace)

	proxy.set(refuse(isFor("widgets"), http.StatusInternalServerError, "InternalError"))
	proxy.cutWatches("widgets")
	r.Expect(r.expectCondition("rules", "WatchFailed=True/WatchFailed").WatchActive).To(BeFalse())
	r.expectBeat()
	r.Consistently(r.records, max(time.Until(graceEnd), 0)+beatGap, poll).Should(ConsistOf("w/Busy", "marker/Busy"))

	proxy.heal()
	r.Eventually(r.records, grace+reaction, poll).Should(ConsistOf("w/Busy Ended", "marker/Busy"))
}

func TestAListThatIsCutShortDeletesNothing(t *testing.T) {
	r := newRig(t)
	proxy, _ := r.startSabotaged()
	r.ruleSet("rules", widgets+busyRule)
	r.widgetOnRecord("w")

	proxy.set(func(w http.ResponseWriter, request *http.Request, _ http.Handler) bool {
		if isFor("widgets")(request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"metadata":{"resourceVersion":"1"},"items":[`)
		}
		return isFor("widgets")(request)
	})
	proxy.cutWatches("widgets")
	r.Expect(messageOf(r.expectCondition("rules", "Ready=False/WatchFailed"), "Ready")).To(ContainSubstring("not a whole JSON list"))
	r.expectSteady("w/Busy")
}

func TestASyncThatHangsIsReported(t *testing.T) {
	r := newRig(t)
	// Once the request has timed out, the status gives that as the cause instead.
	timeout := max(4*time.Second, reaction/2)
	proxy, _ := r.startSabotaged("INFORMER_SYNC_TIMEOUT=1s", "K8S_API_TIMEOUT="+timeout.String())
	proxy.set(func(_ http.ResponseWriter, request *http.Request, _ http.Handler) bool {
		if isFor("widgets")(request) {
			<-request.Context().Done()
		}
		return isFor("widgets")(request)
	})
	r.ruleSet("rules", widgets+busyRule)
	r.Expect(messageOf(r.expectCondition("rules", "Ready=False/WatchFailed"), "Ready")).To(ContainSubstring("has not synced within 1s"))
	proxy.heal()
	r.soon(proxy.struck.Load).ShouldNot(BeZero())
	r.expectReady("rules")
}

func TestAWatchThatFallsSilentIsOpenedAgain(t *testing.T) {
	r := newRig(t)
	proxy, _ := r.startSabotaged("REQUEUE_INTERVAL=2s")
	var swallowed atomic.Bool
	proxy.set(func(w http.ResponseWriter, request *http.Request, _ http.Handler) bool {
		if !isFor("widgets")(request) || !isWatch(request) || swallowed.Swap(true) {
			return false
		}
		_ = http.NewResponseController(w).Flush()
		<-request.Context().Done()
		return true
	})
	r.ruleSet("rules", widgets+busyRule)
	r.soon(swallowed.Load).Should(BeTrue())
	r.widget("w", "phase: Busy")
	r.Eventually(r.records, beatGap+reaction, poll).Should(ConsistOf("w/Busy"))
}

func TestFailedDiscoveryIsUnknownAndNotAbsent(t *testing.T) {
	r := newRig(t)
	proxy, manager := r.startSabotaged()
	r.ruleSet("rules", "optional: true\n"+widgets+busyRule)
	r.ruleSet("absent", "optional: true\ntarget: {group: none.example, version: v1, resource: things}\n"+busyRule)
	r.widgetOnRecord("w")
	r.expectCondition("absent", "Ready=True/TargetAbsent")

	proxy.set(refuse(isFor("apis"), http.StatusServiceUnavailable, "ServiceUnavailable"))
	r.expectCondition("absent", "Ready=False/DiscoveryFailed")
	r.expectReady("rules")
	manager.Kill()

	// A server that is still starting leaves CRDs out of discovery.
	partial := options()
	partial.Proxy = func(apiServer http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if !isFor("apis")(request) {
				apiServer.ServeHTTP(w, request)
				return
			}
			whole := httptest.NewRecorder()
			apiServer.ServeHTTP(whole, request)
			w.Header().Set("Content-Type", whole.Header().Get("Content-Type"))
			fmt.Fprint(w, strings.ReplaceAll(whole.Body.String(), "test.example", "other.example"))
		})
	}
	r.StartManager(t, partial)
	r.expectCondition("rules", "Ready=False/DiscoveryFailed")
	r.expectSteady("w/Busy")
}
