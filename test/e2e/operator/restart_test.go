package operator

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

func TestAKilledManagerKeepsItsRecordsAndSettlesWhatItMissed(t *testing.T) {
	r := newRig(t)
	r.audit()
	manager := r.start()
	r.ruleSet("rules", widgets+"outcomeExpression: \"object.status.phase == 'Done' ? 'Succeeded' : ''\"\n"+busyRule)
	doomed := r.ruleSet("doomed", widgets+"rules: [{operation: Odd, expression: \"object.status.phase == 'Odd'\"}]")
	deleted, recreated := r.widget("deleted", "phase: Busy"), r.widget("recreated", "phase: Busy")
	for _, name := range []string{"going", "ended", "done"} {
		r.widget(name, "phase: Busy")
	}
	r.widget("odd", "phase: Odd")
	r.expectRecords("going/Busy", "ended/Busy", "done/Busy", "deleted/Busy", "recreated/Busy", "odd/Odd")
	before := r.awaitActive("going")

	manager.Kill()
	r.widget("ended", "phase: Idle")
	r.widget("done", "phase: Done")
	r.delete(deleted)
	r.delete(recreated)
	r.widget("recreated", "phase: Busy")
	r.delete(doomed)
	r.widget("begun", "phase: Busy")
	r.start()

	r.expectAfterGrace("going/Busy", "ended/Busy Ended", "done/Busy Succeeded", "deleted/Busy SubjectDeleted",
		"recreated/Busy SubjectDeleted", "recreated/Busy", "odd/Odd Untracked", "begun/Busy")
	r.Expect(r.awaitActive("going")).To(Equal(before), "an operation that went on is not even written")
}

func TestANewLeaderTakesOver(t *testing.T) {
	r := newRig(t)
	r.audit()
	elected := options()
	elected.Args = []string{"--leader-elect"}
	first := r.StartManager(t, elected)
	r.ruleSet("rules", widgets+busyRule)
	r.widget("w", "phase: Busy")
	before := r.awaitActive("w")
	r.Kubectl(t, "get", "lease", "-n", controlplane.OperatorNamespace, "21f1c3a5.ifo.kubevirt.io")

	second := r.StartManager(t, elected)
	r.Expect(r.metric(second, `ifo_inflight_operations_active{class="Working"}`)()).To(Equal(-1.0), "a standby reports no count")
	r.Expect(first.Stop(t).Code).To(BeZero())
	r.widget("graceful", "phase: Busy")
	// A standby tries for the lock every 2 s, with jitter of up to 2.4 s.
	r.Eventually(r.records, 4400*time.Millisecond+reaction, poll).Should(ConsistOf("w/Busy", "graceful/Busy"))

	r.StartManager(t, elected)
	second.Kill()
	r.widget("sudden", "phase: Busy")
	r.expectNoBeat()
	// The dead leader's lock lasts 15 s.
	r.Eventually(r.records, 20*time.Second+reaction, poll).Should(ConsistOf("w/Busy", "graceful/Busy", "sudden/Busy"))
	r.Expect(r.awaitActive("w")).To(Equal(before))
	r.expectBeat()
}

func TestAnAPIServerRestartCompletesNothing(t *testing.T) {
	r := newRig(t)
	r.start("DEBOUNCE_THRESHOLD=3s")
	r.ruleSet("rules", widgets+busyRule)
	r.ruleSet("absent", "optional: true\ntarget: {group: none.example, version: v1, resource: things}\n"+busyRule)
	r.widget("w", "phase: Busy")
	before := r.awaitActive("w")

	r.StopAPIServer(t)
	r.StartAPIServer(t)

	r.widget("after", "phase: Busy")
	r.expectRecords("w/Busy", "after/Busy")
	r.expectReady("rules")
	r.expectCondition("absent", "Ready=True/TargetAbsent")
	r.expectBeat()
	r.expectSteady("w/Busy", "after/Busy")
	r.Expect(r.awaitActive("w")).To(Equal(before))
}

func TestABadSettingStopsStartUpByName(t *testing.T) {
	r := newRig(t)
	result := r.SpawnManager(t, options("DEBOUNCE_THRESHOLD=soon")).Wait(t)
	r.Expect(result.Code).To(Equal(2))
	r.Expect(result.Stderr).To(ContainSubstring(`DEBOUNCE_THRESHOLD="soon"`))

	r.Expect(r.Run(t, "manager", "--help").Stderr).To(And(ContainSubstring("leader-elect"), Not(ContainSubstring("-webhook-"))))
	referenceFlags := options("DEBOUNCE_THRESHOLD=5")
	referenceFlags.Args = []string{"--webhook-cert-path=/none", "--webhook-cert-name=a", "--webhook-cert-key=b", "--enable-http2", "--zap-log-level=debug"}
	r.StartManager(t, referenceFlags)
	r.expectBeat()
}

func TestTheFirstBeatAfterARestartCoversEveryOperation(t *testing.T) {
	r := newRig(t)
	r.define("Gadget", "gadgets", "v1")
	r.grant("gadgets", "", "get, list, watch")
	manager := r.start()
	r.ruleSet("early", gadgets+busyRule)
	r.ruleSet("late", widgets+busyRule)
	r.expectReady("early")
	r.expectReady("late")
	manager.Kill()
	r.object("Gadget", "{name: g}", "phase: Busy")
	r.widget("w", "phase: Busy")

	// The widgets sync while the first beat waits for the gadget's record, and theirs takes longer.
	// The stored status says Ready throughout.
	var writes atomic.Int64
	writing := make(chan struct{})
	slow := options()
	slow.Proxy = func(apiServer http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			switch {
			case isRecordWrite(request) && writes.Add(1) == 1:
				close(writing)
				time.Sleep(time.Second)
			case isRecordWrite(request):
				time.Sleep(2 * time.Second)
			case isFor("widgets")(request):
				select {
				case <-writing:
					time.Sleep(200 * time.Millisecond)
				case <-request.Context().Done():
				}
			}
			apiServer.ServeHTTP(w, request)
		})
	}
	r.SpawnManager(t, slow)
	r.awaitTrustedBeat()
	r.Expect(r.records()).To(HaveLen(2))
}
