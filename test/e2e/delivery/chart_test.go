package delivery

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

var helms = []controlplane.Helm{controlplane.Helm3, controlplane.Helm4}

// expectSameObjects leaves out the Namespace, which only an overlay owns, and ignores the order of a Deployment's lists.
func expectSameObjects(t *testing.T, overlay, charts string) {
	t.Helper()
	byIdentity := func(manifests string) map[string]map[string]any {
		objects := map[string]map[string]any{}
		for _, object := range controlplane.Decode(t, manifests) {
			NewWithT(t).Expect(objects[identity(object)]).To(BeNil(), "%s is there twice", identity(object))
			objects[identity(object)] = object.Object
		}
		return objects
	}
	want, got := byIdentity(overlay), byIdentity(charts)
	maps.DeleteFunc(want, func(id string, _ map[string]any) bool { return strings.HasPrefix(id, "Namespace/") })
	if diff := cmp.Diff(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))); diff != "" {
		t.Fatalf("the charts (+) and the overlay (-) have different objects; run `make manifests`:\n%s", diff)
	}
	for id := range want {
		var options cmp.Options
		if strings.HasPrefix(id, "Deployment/") {
			options = append(options, cmpopts.SortSlices(func(a, b any) bool { return fmt.Sprint(a) < fmt.Sprint(b) }))
		}
		if diff := cmp.Diff(want[id], got[id], options); diff != "" {
			t.Errorf("%s differs between the charts (+) and the overlay (-):\n%s", id, diff)
		}
	}
}

func TestTheChartsDefaultsAreTheOverlayAll(t *testing.T) {
	t.Parallel()
	overlay := renderFolder(t, controlplane.Path("kustomize/overlays/all"))
	expectSameObjects(t, overlay, renderCharts(t, controlplane.Helm4, controlplane.OperatorNamespace, "", "keep: false"))
}

func TestValuesGiveTheSameObjectsAsAnEnvironment(t *testing.T) {
	t.Parallel()
	// Unquoted, this namespace would be a number.
	const namespace = "2024"
	digest := "sha256:" + strings.Repeat("a", 64)
	overlay := renderEnvironment(t, "packs: [builtin:generic, builtin:csi]\n"+policies+
		"operator:\n  namespace: '"+namespace+"'\n  image: localhost:5000/ifo:v2@"+digest+"\n"+indent(everyOption(t)))
	overlay = strings.ReplaceAll(overlay, "ifo.kubevirt.io/pack: builtin-", "ifo.kubevirt.io/pack: ")
	NewWithT(t).Expect(overlay).To(ContainSubstring("{{ $labels."), "the alerts have braces")

	values := "packs: [generic, csi]\nimage: {repository: 'localhost:5000/ifo', tag: v2, digest: '" + digest + "'}\n" + policies + everyOption(t)
	for _, helm := range helms {
		expectSameObjects(t, overlay, renderCharts(t, helm, namespace, values, "keep: false"))
	}
}

func TestTheChartsPassLint(t *testing.T) {
	t.Parallel()
	for _, helm := range helms {
		controlplane.Output(t, helm.Command(t, nil, "lint", "--strict", crdChart, operatorChart))
		controlplane.Output(t, helm.Command(t, nil, "lint", "--strict", operatorChart, valuesFlag(t, everyOption(t)+policies)))
	}
}

func TestMistakesInValuesAreNamed(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{
		"replicas: 2":                                               "'replicas' not allowed",
		"packs: [kubevrt]":                                          "/packs/0",
		"components: [ha]":                                          "/components/0",
		"image: {repository: 'ifo:v1'}":                             "/image/repository",
		"image: {tag: 1.10}":                                        "/image/tag",
		"settings: {EMIT_EVENT: true}":                              "'EMIT_EVENT' not allowed",
		"settings: {COMPLETED_IFO_TTL: 1d}":                         "/settings/COMPLETED_IFO_TTL",
		"settings: {PROOF_INTERVAL: 0s}":                            "/settings/PROOF_INTERVAL",
		"settings: {MAX_ACTIVE_IFOS: 0}":                            "/settings/MAX_ACTIVE_IFOS",
		"resources: {limits: {mem: 1Gi}}":                           "'mem' not allowed",
		"components: [monitoring]":                                  "monitoring has nothing to scrape",
		"components: [eviction-gate, permits]":                      "eviction-gate needs the component high-availability",
		"evictionGate: {failClosed: true}":                          "no effect without the component eviction-gate",
		"policies: [{name: a}]":                                     "nothing enforces policies without the component permits",
		"policies: [{name: a, maxUnavailabel: 1}]":                  "'maxUnavailabel' not allowed",
		"{components: [permits], policies: [{name: a}, {name: a}]}": `policy "a" is listed twice`,
	} {
		result := controlplane.Run(t, controlplane.Helm4.Command(t, nil, templateArgs(t, operatorChart, "platform", values)...))
		NewWithT(t).Expect(result.Stderr).To(ContainSubstring(want), values)
		NewWithT(t).Expect(result.Code).NotTo(BeZero(), values)
	}
}
