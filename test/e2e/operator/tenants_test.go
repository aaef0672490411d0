package operator

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// tenantRig has the namespaces tenant and other, and a manager.
func tenantRig(t *testing.T) *rig {
	t.Helper()
	r := newRig(t)
	r.namespaces("tenant", "other")
	r.start()
	return r
}

func TestAHugeOwnerReferenceIsCutAndRecorded(t *testing.T) {
	r := tenantRig(t)
	r.grant("persistentvolumeclaims", "", "get, list, watch")
	r.ruleSet("claims", "target: {version: v1, resource: persistentvolumeclaims}\nrules: [{operation: Pending, expression: \"object.status.phase == 'Pending'\"}]")
	// JSON takes six bytes for each of these characters, and the claim's own encoding only one.
	claim := controlplane.Decode(t, `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: claim, namespace: tenant, ownerReferences: [{apiVersion: v1, kind: Pod, uid: u, name: "`+strings.Repeat("<", 300_000)+`"}]}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`)[0]
	r.Expect(r.Client.Create(t.Context(), claim)).To(Succeed())

	r.expectAnswer(exitClear, "-n", "other")
	r.expectAnswer(exitBusy, "-n", "tenant")
	r.Expect(len(r.awaitActive("claim").Spec.Subject.OwnerReferences[0].Name)).To(BeNumerically("<", 1000))
	r.Patch(t, claim, "metadata: {finalizers: null}")
	r.delete(claim)
	r.expectAnswer(exitClear)
}

func TestANamespaceWhoseRecordsAreRefusedIsInDoubtAlone(t *testing.T) {
	r := tenantRig(t)
	r.ruleSet("rules", widgets+busyRule)
	r.ApplyYAML(t, `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: refuse-tenant}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [ifo.kubevirt.io], apiVersions: ["*"], resources: [inflightoperations], operations: [CREATE]}]
  validations: [{expression: "object.spec.subject.namespace != 'tenant'", message: not for this tenant}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: refuse-tenant}
spec: {policyName: refuse-tenant, validationActions: [Deny]}`)
	r.Eventually(func() error {
		probe := &v1alpha1.InFlightOperation{Spec: v1alpha1.InFlightOperationSpec{Operation: "Probe", Subject: v1alpha1.Subject{Namespace: "tenant"}}}
		probe.Name = "probe"
		return r.Client.Create(t.Context(), probe, client.DryRunAll)
	}, later, poll).Should(MatchError(ContainSubstring("not for this tenant")))

	refused := r.object("Widget", "{name: w, namespace: tenant}", "phase: Busy")
	r.expectAnswer(exitClear, "-n", "other")
	r.Expect(r.check("-n", "tenant").Code).To(Equal(exitCannotTell))
	r.Expect(r.check().Code).To(Equal(exitCannotTell))
	status := r.expectCondition("rules", "Degraded=True/NotRecorded")
	r.Expect(status.DegradedNamespaces).To(ConsistOf("tenant"))
	r.Expect(messageOf(status, v1alpha1.ConditionDegraded)).To(And(ContainSubstring("Widget tenant/w"), ContainSubstring("not for this tenant")))

	r.delete(refused)
	r.expectReady("rules")
	r.expectAnswer(exitClear)
}

func TestAValueThatWouldTakeForEverIsUnknownForItsSubjectAlone(t *testing.T) {
	r := tenantRig(t)
	r.ruleSet("rules", widgets+"rules: [{operation: Large, expression: \"quantity(object.status.size).isGreaterThan(quantity('1Gi'))\"}]")
	r.expectReady("rules")
	huge := r.object("Widget", "{name: huge, namespace: tenant}", "size: '1e999999999'")
	r.object("Widget", "{name: next, namespace: other}", "size: 2Gi")
	r.expectRecords("next/Large")
	r.Expect(r.expectCondition("rules", "Degraded=True/EvaluationFailed").DegradedNamespaces).To(ConsistOf("tenant"))
	r.delete(huge)
	r.expectReady("rules")
}

func TestThrottledDiscoveryChangesNoStatus(t *testing.T) {
	r := newRig(t)
	proxy, _ := r.startSabotaged()
	r.ruleSet("rules", widgets+busyRule)
	r.ruleSet("absent", "optional: true\ntarget: {group: none.example, version: v1, resource: things}\n"+busyRule)
	r.expectAnswer(exitClear)

	var statusWrites atomic.Int64
	proxy.set(func(w http.ResponseWriter, request *http.Request, _ http.Handler) bool {
		if isFor("status")(request) {
			statusWrites.Add(1)
		} else if isFor("apis")(request) {
			// This is how API Priority and Fairness answers.
			w.Header().Set("Retry-After", "600")
			http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
		}
		return isFor("apis")(request)
	})
	r.soon(proxy.struck.Load).ShouldNot(BeZero())
	for range 3 {
		r.expectAnswer(exitClear)
	}
	r.Expect(statusWrites.Load()).To(BeZero())
	r.Expect(proxy.struck.Load()).To(BeEquivalentTo(1))

	r.ApplyYAML(t, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.none.example}
spec:
  group: none.example
  scope: Namespaced
  names: {kind: Thing, plural: things}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`)
	r.Expect(r.check().Code).To(Equal(exitCannotTell))
	r.expectCondition("absent", "Ready=False/DiscoveryFailed")
}
