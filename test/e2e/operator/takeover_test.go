package operator

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// referenceDefinition has what matters of the reference operator's CRDs: a status subresource, and a status that ours would refuse.
const referenceDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.ifo.kubevirt.io}
spec:
  group: ifo.kubevirt.io
  scope: Cluster
  names: {kind: %[1]s, plural: %[2]s}
  versions:
  - {name: v1alpha1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`

func TestTakingOverFromTheReferenceOperator(t *testing.T) {
	r := newRig(t)
	// Discovery shows only the second change, and the API server takes them up in order.
	r.ApplyYAML(t, fmt.Sprintf(referenceDefinition, v1alpha1.OperationRuleSetKind, v1alpha1.OperationRuleSetResource))
	r.ApplyYAML(t, fmt.Sprintf(referenceDefinition, v1alpha1.InFlightOperationKind, v1alpha1.InFlightOperationResource))
	r.Eventually(func() string { return r.Kubectl(t, "get", "--raw", "/apis/ifo.kubevirt.io/v1alpha1") }, "1m").Should(ContainSubstring("inflightoperations/status"))

	for _, name := range []string{"rules", "deleted"} {
		r.ApplyYAML(t, fmt.Sprintf(`
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: %s, finalizers: [ifo.kubevirt.io/finalizer]}
spec:
  %s  %sstatus:
  watchActive: true
  observedGeneration: 1
  conditions: [{type: Ready, status: "True", category: Required, lastTransitionTime: "2026-01-01T00:00:00Z"}, {type: Validated, status: "True", category: Advisory}]`,
			name, widgets, busyRule))
	}
	r.Kubectl(t, "delete", "operationruleset", "deleted", "--wait=false")

	stored := func(name string, subject *unstructured.Unstructured, status string) *unstructured.Unstructured {
		return r.ApplyYAML(t, fmt.Sprintf(`
apiVersion: ifo.kubevirt.io/v1alpha1
kind: InFlightOperation
metadata: {name: %s, labels: {team: theirs}}
spec: {operation: Busy, ruleSet: rules, subject: {apiVersion: test.example/v1, kind: Widget, namespace: default, name: %s, uid: %s}}
%s`, name, subject.GetName(), subject.GetUID(), status))[0]
	}
	const active = `status: {phase: Active, detectedBy: [rules], lastDetected: "2026-01-01T00:00:00Z"}`
	going, gone := r.widget("going", "phase: Busy"), r.widget("gone", "phase: Busy")
	elder := stored("going-a7x2k", going, active)
	stored("going-z9q4m", going, active)
	stored("bare-k2j5h", r.widget("bare", "phase: Busy"), "")
	stored("ended-p3n8w", r.widget("ended", "phase: Idle"), active)
	stored("gone-d6f1s", gone, "")
	r.delete(gone)

	refused := r.SpawnManager(t, options()).Wait(t)
	r.Expect(refused.Code).To(Equal(1))
	r.Expect(refused.Stderr).To(And(ContainSubstring("status subresource"), ContainSubstring("kubectl apply")))

	r.Kubectl(t, "apply", "--server-side", "--force-conflicts", "-k", controlplane.Path("kustomize/crd"))
	r.Eventually(func() string { return r.Kubectl(t, "get", "--raw", "/apis/ifo.kubevirt.io/v1alpha1") }, "1m").ShouldNot(ContainSubstring("inflightoperations/status"))
	r.start()

	r.expectAfterGrace("going/Busy", "going/Busy Untracked", "bare/Busy", "ended/Busy Ended", "gone/Busy SubjectDeleted")
	r.soon(r.active("going")).Should(And(
		HaveField("UID", elder.GetUID()),
		HaveField("Labels", And(HaveKeyWithValue("team", "theirs"), HaveKeyWithValue(v1alpha1.LabelClass, "Working"))),
		HaveField("Status.Started.Time", BeTemporally("==", elder.GetCreationTimestamp().Time))))
	r.soon(r.active("bare")).Should(And(HaveField("Name", "bare-k2j5h"), HaveField("Status.Conditions", HaveLen(3))))
	r.expectReady("rules")
	r.soon(func() string {
		return r.Kubectl(t, "get", "ors", "-o", "jsonpath={.items[*].metadata['name','finalizers']}")
	}).Should(Equal("rules"))
	r.expectBeat()
}
