package operator

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

func TestAManagerDoesNotRunOnOlderCRDs(t *testing.T) {
	t.Parallel()
	r := rigOn(t, controlplane.Start(t))
	r.ruleSet("rules", widgets+busyRule)
	running := r.start()
	r.expectAnswer(exitClear)

	r.Apply(t, controlplane.ReleasedPath(t, "kustomize/crd"))
	r.soon(func() string { return r.statusOf("rules").OperatorNamespace }).Should(BeEmpty())
	r.Expect(r.check().Code).To(Equal(exitCannotTell))
	refusal := And(HaveField("Code", 1), HaveField("Stderr", And(ContainSubstring("older than this manager"), ContainSubstring("status.partialNodes"))))
	r.Expect(running.Wait(t)).To(refusal)
	r.Expect(r.SpawnManager(t, options()).Wait(t)).To(refusal)
}

func TestARuleSetWithAFieldFromANewerVersionIsNotReady(t *testing.T) {
	t.Parallel()
	r := rigOn(t, controlplane.Start(t))
	r.Kubectl(t, "patch", "crd", "operationrulesets.ifo.kubevirt.io", "--type=json", "-p",
		`[{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/rules/items/properties/future", "value": {"type": "string"}}]`)
	r.start()
	r.ruleSet("rules", widgets+busyRule)
	r.Eventually(func() controlplane.Result {
		return r.Run(t, "kubectl", "patch", "ors", "rules", "--type=json", "-p", `[{"op": "add", "path": "/spec/rules/0/future", "value": "x"}]`)
	}, later, poll).Should(And(HaveField("Code", 0), HaveField("Stderr", BeEmpty())))

	r.Expect(messageOf(r.expectCondition("rules", "Ready=False/UnknownField"), "Ready")).To(ContainSubstring("spec.rules[0].future"))
	r.Expect(r.check().Code).To(Equal(exitCannotTell))
}
