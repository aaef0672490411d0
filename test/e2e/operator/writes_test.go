package operator

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

func TestFailedWritesLoseNothingAndHoldTheHeartbeatUntilStatusSaysSo(t *testing.T) {
	for code, reason := range map[int]string{http.StatusConflict: "Conflict", http.StatusTooManyRequests: "TooManyRequests", http.StatusInternalServerError: "InternalError"} {
		t.Run(reason, func(t *testing.T) {
			r := newRig(t)
			r.audit()
			proxy, manager := r.startSabotaged("MAX_COMPLETED_IFOS=2")
			r.ruleSet("rules", widgets+busyRule)
			r.delete(r.widgetOnRecord("old"))
			ending := r.widgetOnRecord("ending")
			r.expectRecords("old/Busy SubjectDeleted", "ending/Busy")
			r.expectSteady("old/Busy SubjectDeleted", "ending/Busy")

			proxy.set(refuse(isRecordWrite, code, reason))
			r.delete(ending)
			r.widget("starting", "phase: Busy")
			r.delete(r.widget("brief", "phase: Busy"))
			r.soon(proxy.struck.Load).ShouldNot(BeZero())
			// One renewal may have been under way when the first write failed. The next began after that.
			for range 2 {
				r.Eventually(r.lastBeat, later, poll).ShouldNot(Equal(r.lastBeat()))
			}
			r.Expect(conditionsOf(r.statusOf("rules"))).To(ContainElement("Degraded=True/NotRecorded"))
			r.expectRecords("old/Busy SubjectDeleted", "ending/Busy")

			proxy.set(refuse(isMethod(http.MethodDelete), code, reason))
			r.expectRecords("old/Busy SubjectDeleted", "ending/Busy SubjectDeleted", "starting/Busy", "brief/Busy SubjectDeleted")
			r.expectBeat()
			proxy.heal()
			r.expectRecords("ending/Busy SubjectDeleted", "starting/Busy", "brief/Busy SubjectDeleted")
			r.Expect(r.metric(manager, `ifo_inflight_operations_completed_total{kind="Widget",operation="Busy"}`)()).To(Equal(3.0))
		})
	}
}

func TestLostRepliesMakeNoTwinAndCountOnce(t *testing.T) {
	r := newRig(t)
	r.audit()
	proxy, manager := r.startSabotaged()
	r.ruleSet("rules", widgets+busyRule)
	r.expectReady("rules")
	loseReply := func(w http.ResponseWriter, request *http.Request, apiServer http.Handler) bool {
		if isRecordWrite(request) {
			apiServer.ServeHTTP(httptest.NewRecorder(), request)
		}
		return refuse(isRecordWrite, http.StatusGatewayTimeout, "Timeout")(w, request, apiServer)
	}

	proxy.set(loseReply)
	r.delete(r.widgetOnRecord("watched"))
	r.expectRecords("watched/Busy SubjectDeleted")

	// With its watch on records down too, the manager learns of its own write only from AlreadyExists.
	var lost atomic.Bool
	proxy.set(func(w http.ResponseWriter, request *http.Request, apiServer http.Handler) bool {
		if request.Method == http.MethodPost && isRecordWrite(request) && !lost.Swap(true) {
			return loseReply(w, request, apiServer)
		}
		return request.Method == http.MethodGet && refuse(isFor("inflightoperations"), http.StatusInternalServerError, "InternalError")(w, request, apiServer)
	})
	proxy.cutWatches("inflightoperations")
	r.expectNoBeat()
	r.delete(r.widgetOnRecord("unwatched"))
	r.expectRecords("watched/Busy SubjectDeleted", "unwatched/Busy SubjectDeleted")

	proxy.heal()
	r.expectBeat()
	r.expectSteady("watched/Busy SubjectDeleted", "unwatched/Busy SubjectDeleted")
	for _, counter := range []string{"created", "completed"} {
		r.Expect(r.metric(manager, "ifo_inflight_operations_"+counter+`_total{kind="Widget",operation="Busy"}`)()).To(Equal(2.0), counter)
	}
}

func TestARuleSetIsNotReadyBeforeItsOperationsAreWritten(t *testing.T) {
	r := newRig(t)
	proxy, _ := r.startSabotaged()
	r.widget("w", "phase: Busy")
	proxy.set(refuse(isRecordWrite, http.StatusInternalServerError, "InternalError"))
	r.ruleSet("rules", widgets+busyRule)
	r.soon(proxy.struck.Load).ShouldNot(BeZero())
	r.expectCondition("rules", "Ready=False/Syncing")
	// Writes that go on failing are a doubt about their own namespace only.
	r.Eventually(func() []string {
		conditions := conditionsOf(r.statusOf("rules"))
		r.Expect(conditions).To(ContainElement(BeElementOf("Ready=False/Syncing", "Degraded=True/NotRecorded")))
		return conditions
	}, later, poll).Should(ContainElements("Ready=True/Watching", "Degraded=True/NotRecorded"))
	proxy.heal()
	r.expectReady("rules")
	r.Expect(r.records()).To(ConsistOf("w/Busy"))
}

func TestTheHeartbeatWaitsForEveryRuleSetToBeReported(t *testing.T) {
	r := newRig(t)
	proxy, _ := r.startSabotaged()
	r.expectBeat()
	proxy.set(refuse(isFor("status"), http.StatusInternalServerError, "InternalError"))
	r.ruleSet("rules", widgets+busyRule)
	r.expectNoBeat()

	// Nor may it beat while it cannot learn of new rulesets.
	proxy.heal()
	r.expectBeat()
	proxy.set(refuse(isFor("operationrulesets"), http.StatusInternalServerError, "InternalError"))
	proxy.cutWatches("operationrulesets")
	r.expectNoBeat()
	proxy.heal()
	r.expectBeat()

	r.Kubectl(t, "delete", "lease", "-n", controlplane.OperatorNamespace, "ifo-heartbeat")
	r.Eventually(r.lastBeat, beatGap+reaction, poll).ShouldNot(BeNil())
}

func TestACreateThatLandsLateMakesNoTwin(t *testing.T) {
	r := newRig(t)
	r.audit()
	proxy, _ := r.startSabotaged("RETAIN_COMPLETED_IFOS=false")
	r.ruleSet("rules", widgets+"outcomeExpression: \"'Succeeded'\"\n"+busyRule)
	r.widgetOnRecord("w")

	// The first record cannot be deleted, and the creation of the second times out but is kept for later.
	late := make(chan func(), 1)
	holdBack := func(w http.ResponseWriter, request *http.Request, apiServer http.Handler) bool {
		if request.Method == http.MethodPost && isRecordWrite(request) && len(late) == 0 {
			body, _ := io.ReadAll(request.Body)
			held := request.Clone(t.Context())
			held.Body = io.NopCloser(bytes.NewReader(body))
			late <- func() { apiServer.ServeHTTP(httptest.NewRecorder(), held) }
		}
		return refuse(isMethod(http.MethodPost), http.StatusGatewayTimeout, "Timeout")(w, request, apiServer)
	}
	proxy.set(func(w http.ResponseWriter, request *http.Request, apiServer http.Handler) bool {
		return holdBack(w, request, apiServer) || refuse(isMethod(http.MethodDelete), http.StatusInternalServerError, "InternalError")(w, request, apiServer)
	})
	r.widget("w", "phase: Idle")
	r.expectRecords("w/Busy Succeeded")
	r.widget("w", "phase: Busy")
	r.soon(late).Should(HaveLen(1))
	proxy.set(holdBack)
	r.expectRecords()

	proxy.heal()
	r.Expect(r.awaitActive("w").Name).To(HaveSuffix("-2"))
	(<-late)()
	r.expectSteady("w/Busy")
}

func TestALateDeleteSparesTheNextRecordOfThatName(t *testing.T) {
	r := newRig(t)
	proxy, _ := r.startSabotaged("RETAIN_COMPLETED_IFOS=false")
	r.ruleSet("rules", widgets+"outcomeExpression: \"'Succeeded'\"\n"+busyRule)
	first := r.awaitActive(r.widgetOnRecord("w").GetName())
	proxy.set(refuse(isMethod(http.MethodDelete), http.StatusInternalServerError, "InternalError"))
	r.widget("w", "phase: Idle")
	r.soon(proxy.struck.Load).ShouldNot(BeZero())
	r.delete(first)
	// A round of proof shows that the manager has seen the deletion, and so knows that the name is free.
	r.expectAnswer(exitClear)
	second := r.awaitActive(r.widgetOnRecord("w").GetName())
	r.Expect(second.Name).To(Equal(first.Name))

	var deletes atomic.Int64
	proxy.set(func(_ http.ResponseWriter, request *http.Request, _ http.Handler) bool {
		if request.Method == http.MethodDelete {
			deletes.Add(1)
		}
		return false
	})
	r.soon(deletes.Load).Should(BeEquivalentTo(1))
	r.Consistently(deletes.Load, beatGap, poll).Should(BeEquivalentTo(1))
	r.Expect(r.awaitActive("w").UID).To(Equal(second.UID))
}
