package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// vmopSpec is what decides whether one operation supersedes another.
type vmopSpec struct {
	Type  string
	Force bool
}

type vmopPair struct{ older, newer vmopSpec }

func vmopSpecs() []vmopSpec {
	specs := []vmopSpec{{Type: "Start"}, {Type: "Restore"}, {Type: "Clone"}}
	for _, forcible := range []string{"Stop", "Restart", "Migrate", "Evict"} {
		specs = append(specs, vmopSpec{forcible, false}, vmopSpec{forcible, true})
	}
	return specs
}

// offlineAnswers returns whether `ifoctl test` allows each pair: a case that passes got the answer it expects.
func offlineAnswers(t *testing.T) map[vmopPair]bool {
	t.Helper()
	g, path := NewWithT(t), controlplane.Path("testdata/deckhouse/vmop-supersede_matrix_test.yaml")
	cmd := exec.CommandContext(t.Context(), controlplane.Binary(t, "ifoctl"), "test", "--output=json", path)
	cmd.Dir = controlplane.Path()
	var report struct{ Cases []struct{ Passed bool } }
	g.Expect(json.Unmarshal([]byte(controlplane.Output(t, cmd)), &report)).To(Succeed())

	type patched struct{ Patch struct{ Spec vmopSpec } }
	var suite struct {
		Cases []struct {
			InFlight [1]patched
			Request  patched
			Expect   string
		}
	}
	content, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(yaml.Unmarshal(content, &suite)).To(Succeed())
	g.Expect(report.Cases).To(And(HaveLen(len(suite.Cases)), HaveEach(HaveField("Passed", true))))

	answers := map[vmopPair]bool{}
	for _, c := range suite.Cases {
		answers[vmopPair{c.InFlight[0].Patch.Spec, c.Request.Patch.Spec}] = c.Expect == "Allowed"
	}
	return answers
}

func vmop(t *testing.T, name, vm string, spec vmopSpec) *unstructured.Unstructured {
	t.Helper()
	return controlplane.Decode(t, fmt.Sprintf(`{apiVersion: virtualization.deckhouse.io/v1alpha2, kind: VirtualMachineOperation,
  metadata: {name: %s, namespace: default}, spec: {virtualMachineName: %s, type: %s, force: %t}}`, name, vm, spec.Type, spec.Force))[0]
}

func TestGuardKeepsDeckhousesSupersedeMatrix(t *testing.T) {
	c := newGuardedCluster(t, "packs: [builtin:deckhouse]\nguards: [{name: vmop-supersede, action: Deny}]",
		[]string{"virtualization.deckhouse.io_virtualmachineoperations"})
	start, stop := vmopSpec{Type: "Start"}, vmopSpec{Type: "Stop"}
	records := func(t *testing.T, subject string) func() ([]v1alpha1.InFlightOperation, error) {
		return func() ([]v1alpha1.InFlightOperation, error) {
			var list v1alpha1.InFlightOperationList
			err := c.Client.List(t.Context(), &list, client.MatchingLabels{v1alpha1.LabelSubjectName: subject})
			return list.Items, err
		}
	}
	// begin stores a VM's older operation, and waits until admission names its record, so that it alone explains an answer.
	begin := func(t *testing.T, vm string, spec vmopSpec, phase string) *unstructured.Unstructured {
		t.Helper()
		g, older := NewWithT(t), vmop(t, vm+"-older", vm, spec)
		g.Expect(c.Client.Create(t.Context(), older)).To(Succeed())
		c.Patch(t, older, "status: {phase: "+phase+"}")
		pending := ContainSubstring("Pending is in flight")
		if phase != "Pending" {
			pending = Not(pending)
		}
		g.Eventually(func() error {
			return c.Client.Create(t.Context(), vmop(t, vm+"-probe", vm, start), client.DryRunAll)
		}).Should(And(beRefusedBy("vmop-supersede"), MatchError(pending)))
		return older
	}

	offline := offlineAnswers(t)
	for _, phase := range []string{"InProgress", "Pending"} {
		t.Run("every pair while the older is "+phase, func(t *testing.T) {
			g, live := NewWithT(t), map[vmopPair]bool{}
			for i, older := range vmopSpecs() {
				vm := fmt.Sprintf("%s-%d", strings.ToLower(phase), i)
				begin(t, vm, older, phase)
				for _, newer := range vmopSpecs() {
					// A dry run, since one that was stored would be the older of the next pair.
					err := c.Client.Create(t.Context(), vmop(t, vm+"-newer", vm, newer), client.DryRunAll)
					g.Expect(err).To(Or(Succeed(), beRefusedBy("vmop-supersede")))
					live[vmopPair{older, newer}] = err == nil
				}
			}
			g.Expect(live).To(Equal(offline))
			g.Expect(live).To(HaveKeyWithValue(vmopPair{start, stop}, true))
			g.Expect(live).To(HaveKeyWithValue(vmopPair{stop, vmopSpec{"Stop", true}}, true))
			g.Expect(live).To(HaveKeyWithValue(vmopPair{stop, start}, false))
			g.Expect(live).To(HaveKeyWithValue(vmopPair{start, start}, false))
		})
	}

	for vm, phase := range map[string]string{"v1-9": "Completed", "v1-10": "Superseded"} {
		t.Run("the record of an operation superseded in phase "+phase, func(t *testing.T) {
			g, older := NewWithT(t), begin(t, vm, start, "InProgress")
			newer := vmop(t, vm+"-newer", vm, stop)
			g.Expect(c.Client.Create(t.Context(), newer)).To(Succeed())
			c.Patch(t, older, fmt.Sprintf(`status: {phase: %s, conditions: [{type: Completed, status: "True", reason: Superseded,
  message: by a Stop, lastTransitionTime: "2026-01-01T00:00:00Z"}]}`, phase))
			g.Eventually(records(t, older.GetName())).Should(ContainElement(And(
				HaveField("Spec.Operation", "Starting"), HaveField("Status.Outcome", v1alpha1.OutcomeSuperseded))))

			again := func() error { return c.Client.Create(t.Context(), vmop(t, vm+"-again", vm, start), client.DryRunAll) }
			g.Eventually(again).Should(MatchError(ContainSubstring("Start cannot supersede Stop")))
			c.Patch(t, newer, "status: {phase: Completed}")
			g.Eventually(again).Should(Succeed(), "Completed records are retained, and must not refuse")
		})
	}

	t.Run("with the operator dead", func(t *testing.T) {
		g, older := NewWithT(t), begin(t, "stale", start, "InProgress")
		c.manager.Kill()
		g.Expect(c.Client.Delete(t.Context(), older)).To(Succeed())
		g.Expect(c.Client.Create(t.Context(), vmop(t, older.GetName(), "stale", start), client.DryRunAll)).To(Succeed(), "the record of an object with the same name does not refuse")

		newer := vmop(t, "stale-newer", "stale", start)
		g.Expect(c.Client.Create(t.Context(), newer)).To(beRefusedBy("vmop-supersede"))
		newer.SetAnnotations(map[string]string{overrideAnnotation: "the record is stale"})
		g.Expect(c.Client.Create(t.Context(), newer)).To(Succeed())
	})
}
