package operator

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

const gadgets = "target: {group: test.example, version: v1, resource: gadgets}\n"

func TestATargetIsInstalledRemovedAndInstalledAgain(t *testing.T) {
	r := newRig(t)
	r.start()
	r.grant("gadgets", "", "get, list, watch")
	r.ruleSet("optional", "optional: true\n"+gadgets+busyRule)
	r.ruleSet("required", gadgets+busyRule)
	r.RetryCRDCleanup(t)

	var history []string
	for _, name := range []string{"first", "second"} {
		r.Expect(r.expectCondition("optional", "Ready=True/TargetAbsent").WatchActive).To(BeFalse())
		r.Expect(conditionsOf(r.expectCondition("required", "InvalidTarget=True/TargetNotFound"))).
			To(And(ContainElement("Ready=False/TargetNotFound"), Not(ContainElement(HavePrefix("Stalled")))))
		r.expectRecords(history...)

		definition := r.define("Gadget", "gadgets", "v1")
		r.object("Gadget", "{name: "+name+"}", "phase: Busy")
		r.soon(r.active(name)).Should(HaveField("Status.DetectedBy", Equal([]string{"optional", "required"})))
		r.expectReady("optional")
		r.expectReady("required")

		r.delete(definition)
		r.Kubectl(t, "wait", "--for=delete", "crd/"+definition.GetName())
		history = append(history, name+"/Busy SubjectDeleted")
	}
	r.expectRecords(history...)
}

func TestAVersionNoLongerServedIsUnknown(t *testing.T) {
	r := newRig(t)
	r.start()
	r.ruleSet("rules", "optional: true\n"+widgets+busyRule)
	r.widgetOnRecord("w")

	r.define("Widget", "widgets", "v2")
	status := r.expectCondition("rules", "InvalidTarget=True/VersionNotServed")
	r.Expect(messageOf(status, v1alpha1.ConditionReady)).To(ContainSubstring("served as v2"))
	r.Kubectl(t, "patch", "widgets.v2.test.example", "w", "--type=merge", "-p", `{"status":{"phase":"Idle"}}`)
	r.expectSteady("w/Busy")

	r.ruleSet("rules", "target: {group: test.example, version: v2, resource: widgets}\n"+busyRule)
	r.expectAfterGrace("w/Busy Ended")

	// Served in no version, it is absent.
	r.Kubectl(t, "patch", "widgets.v2.test.example", "w", "--type=merge", "-p", `{"status":{"phase":"Busy"}}`)
	r.awaitActive("w")
	r.Kubectl(t, "patch", "crd", "widgets.test.example", "--type=json", "-p", `[{"op":"replace","path":"/spec/versions/1/served","value":false}]`)
	r.expectRecords("w/Busy Ended", "w/Busy Untracked")
}

func TestTwoVersionsOfOneSubjectMakeOneRecord(t *testing.T) {
	r := newRig(t)
	r.audit()
	r.define("Widget", "widgets", "v1", "v2")
	r.start()
	r.ruleSet("a", widgets+busyRule)
	r.ruleSet("b", "target: {group: test.example, version: v2, resource: widgets}\n"+busyRule)
	r.widget("w", "phase: Busy")
	r.soon(r.active("w")).Should(HaveField("Status.DetectedBy", Equal([]string{"a", "b"})))
	r.widget("w", "phase: Idle")
	r.expectAfterGrace("w/Busy Ended")
}

func TestOneSubjectServedByTwoGroups(t *testing.T) {
	r := newRig(t)
	r.grant("events", "", "get, list, watch")
	r.start("EMIT_EVENTS=false")
	r.ApplyYAML(t, "{apiVersion: v1, kind: Event, metadata: {name: e}, involvedObject: {namespace: default}, reason: Marked}")
	rule := func(operation string) string {
		return "namespaces: [default]\nrules: [{operation: " + operation + ", expression: \"object.metadata.name == 'e'\"}]"
	}
	r.ruleSet("core", "target: {version: v1, resource: events}\n"+rule("Core"))
	r.expectRecords("e/Core")
	r.ruleSet("named", "target: {group: events.k8s.io, version: v1, resource: events}\n"+rule("Named"))
	r.expectReady("named")
	r.expectSteady("e/Core", "e/Named")
}

func TestTargetsWithoutACRD(t *testing.T) {
	r := newRig(t)
	r.start()
	r.grant("nodes", "", "get, list, watch")
	r.ApplyYAML(t, `
{apiVersion: v1, kind: Node, metadata: {name: n1}, spec: {unschedulable: true}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.down.example}
spec: {group: down.example, version: v1, groupPriorityMinimum: 100, versionPriority: 100, insecureSkipTLSVerify: true, service: {name: none, namespace: default}}`)

	r.ruleSet("nodes", `target: {version: v1, resource: nodes}
namespaces: [ignored]
rules: [{operation: Cordoned, expression: "object.kind == 'Node' && has(object.spec.unschedulable)"}]`)
	r.Expect(r.awaitActive("n1").Spec.Subject).To(And(HaveField("APIVersion", "v1"), HaveField("Kind", "Node"), HaveField("Namespace", "")))

	r.ruleSet("unwatchable", "target: {group: authentication.k8s.io, version: v1, resource: tokenreviews}\n"+busyRule)
	r.Expect(conditionsOf(r.expectCondition("unwatchable", "InvalidTarget=True/NotWatchable"))).To(ContainElement("Stalled=True/NotWatchable"))
	r.ruleSet("itself", "target: {group: ifo.kubevirt.io, version: v1alpha1, resource: inflightoperations}\n"+busyRule)
	r.expectCondition("itself", "InvalidTarget=True/NotWatchable")

	r.ruleSet("aggregated", "optional: true\ntarget: {group: down.example, version: v1, resource: things}\n"+busyRule)
	r.expectCondition("aggregated", "Ready=False/DiscoveryFailed")
	r.expectReady("nodes")
	r.expectBeat()
}

func TestAForbiddenWatchIsNamedAndRecovers(t *testing.T) {
	r := newRig(t)
	r.define("Gadget", "gadgets", "v1")
	proxy, _ := r.startSabotaged()
	r.ruleSet("widgets", widgets+busyRule)
	r.ruleSet("gadgets", gadgets+busyRule)
	r.object("Gadget", "{name: g}", "phase: Busy")

	status := r.expectCondition("gadgets", "WatchFailed=True/Forbidden")
	r.Expect(messageOf(status, v1alpha1.ConditionReady)).To(ContainSubstring("get, list and watch on gadgets.test.example"))
	r.Expect(status.WatchActive).To(BeFalse())
	r.widgetOnRecord("w")
	r.expectBeat()

	// Being allowed to list is not enough, and is not used again and again.
	r.grant("gadgets", "", "list")
	r.soon(func() string { return messageOf(r.expectCondition("gadgets", "Ready=False/Forbidden"), "Ready") }).Should(ContainSubstring("cannot watch"))
	proxy.set(refuse(func(request *http.Request) bool { return isFor("gadgets")(request) && !isWatch(request) }, http.StatusInternalServerError, "InternalError"))
	r.Consistently(proxy.struck.Load, beatGap).Should(BeZero())
	proxy.heal()

	r.grant("gadgets", "", "get, list, watch")
	r.expectReady("gadgets")
	r.expectRecords("w/Busy", "g/Busy")
}

func TestNamespacesNeedOnlyRoles(t *testing.T) {
	r := newRig(t)
	r.define("Gadget", "gadgets", "v1")
	for _, namespace := range []string{"a", "b", "c"} {
		r.ApplyYAML(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}")
		r.object("Gadget", "{name: in-"+namespace+", namespace: "+namespace+"}", "phase: Busy")
	}
	r.grant("gadgets", "a", "get, list, watch")
	r.grant("gadgets", "b", "get, list, watch")
	proxy, _ := r.startSabotaged()
	r.ruleSet("tenant", "namespaces: [a, b]\n"+gadgets+busyRule)
	r.expectRecords("in-a/Busy", "in-b/Busy")

	// A ruleset that wants every namespace and may not have it does not take the tenant's down.
	r.ruleSet("greedy", gadgets+"rules: [{operation: Other, expression: 'false'}]")
	r.expectCondition("greedy", "Ready=False/Forbidden")
	r.expectReady("tenant")
	r.ruleSet("tenant", "namespaces: [a, c]\n"+gadgets+busyRule)
	r.Expect(messageOf(r.expectCondition("tenant", "Ready=False/Forbidden"), "Ready")).To(ContainSubstring("in namespace c"))
	r.expectRecords("in-a/Busy", "in-b/Busy Untracked")

	// Once it may, one watch serves both.
	r.grant("gadgets", "", "get, list, watch")
	r.expectRecords("in-a/Busy", "in-b/Busy Untracked", "in-c/Busy")
	r.expectReady("greedy")
	r.soon(proxy.countWatches("gadgets")).Should(Equal(1))
}
