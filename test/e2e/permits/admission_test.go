package permits

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

func TestTheDefinitionsRefuseBadInput(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	c := controlplane.Borrow(t)
	c.Apply(t, controlplane.Path("kustomize/crd"))
	create := func(kind, spec string, options ...client.CreateOption) error {
		object := controlplane.Decode(t, fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: x}\nspec: %s", v1alpha1.GroupVersion, kind, spec))[0]
		return c.Client.Create(t.Context(), object, options...)
	}

	for spec, want := range map[string]string{
		`{holder: h}`:                                     "spec.node: Required",
		`{node: N_1, holder: h}`:                          "spec.node",
		`{node: n1, holder: ""}`:                          "spec.holder",
		`{node: n1, holder: h, force: true}`:              "force needs a reason",
		`{node: n1, holder: h, force: true, reason: " "}`: "force needs a reason",
		`{node: n1, holder: h, duration: 1d}`:             "spec.duration",
		`{node: n1, holder: h, duration: 0s}`:             "must be above zero",
		`{node: n1, holder: h, duration: 9999999h}`:       "spec.duration",
	} {
		g.Expect(create(v1alpha1.MaintenancePermitKind, spec, client.DryRunAll)).To(MatchError(ContainSubstring(want)), spec)
	}
	for spec, want := range map[string]string{
		`{maxUnavailable: -1}`:                               "spec.maxUnavailable",
		`{maxUnavailable: 4294967297}`:                       "spec.maxUnavailable",
		`{maxUnavailable: 1.5}`:                              "spec.maxUnavailable",
		`{maxUnavailable: half}`:                             "spec.maxUnavailable",
		`{maxUnavailable: 101%}`:                             "spec.maxUnavailable",
		`{classes: [Busy]}`:                                  "spec.classes[0]",
		`{ignore: [{matchLabels: {}}]}`:                      "would ignore every operation",
		`{settleFor: soon}`:                                  "spec.settleFor",
		`{windows: [{schedule: "0 0 * * *"}]}`:               "spec.windows[0].duration",
		`{windows: [{schedule: "0 0 * * *", duration: 0m}]}`: "must be above zero",
	} {
		g.Expect(create(v1alpha1.MaintenancePolicyKind, spec, client.DryRunAll)).To(MatchError(ContainSubstring(want)), spec)
	}

	g.Expect(create(v1alpha1.MaintenancePolicyKind, `{}`)).To(Succeed())
	g.Expect(c.Kubectl(t, "get", "maintenancepolicy", "x", "-o=jsonpath={.spec}")).To(Equal("{}"), "the spec has no defaults")

	g.Expect(create(v1alpha1.MaintenancePermitKind, `{node: n1, holder: h, released: true}`)).To(Succeed())
	stored := &v1alpha1.MaintenancePermit{}
	stored.Name = "x"
	patch := func(text string) error {
		content, err := yaml.YAMLToJSON([]byte(text))
		g.Expect(err).NotTo(HaveOccurred())
		return c.Client.Patch(t.Context(), stored, client.RawPatch(types.MergePatchType, content))
	}
	for change, want := range map[string]string{
		`spec: {node: n2}`:          "the node cannot be changed",
		`spec: {holder: other}`:     "the holder cannot be changed",
		`spec: {released: null}`:    "a release cannot be undone",
		`spec: {forEviction: true}`: "forEviction cannot be changed",
	} {
		g.Expect(patch(change)).To(MatchError(ContainSubstring(want)), change)
	}
	g.Expect(patch(`{spec: {duration: 2h}, status: {phase: Granted}}`)).To(Succeed())
	g.Expect(stored.Spec.Duration).To(Equal("2h"))
	g.Expect(stored.Status).To(Equal(v1alpha1.MaintenancePermitStatus{ObservedGeneration: -1}), "whoever may edit a permit cannot grant it")
}
