package schema_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/runtime/program"
)

const shippedSchemas = "../../../../testdata/schemas"

func catalogOf(t *testing.T, paths ...string) *schema.Catalog {
	t.Helper()
	crds, err := schema.FromPaths(paths)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return schema.NewCatalog(crds)
}

// target reads group/version/resource.
func target(name string) kschema.GroupVersionResource {
	parts := strings.Split(name, "/")
	return kschema.GroupVersionResource{Group: parts[0], Version: parts[1], Resource: parts[2]}
}

func TestAWrongTargetIsToldFromOneWithoutASchema(t *testing.T) {
	catalog := catalogOf(t, shippedSchemas)
	for name, want := range map[string]string{
		"kubevirt.io/v1/virtualmachine":                    `did you mean "virtualmachines"`,
		"kubevirt.io/v1/vmim":                              `did you mean "virtualmachineinstancemigrations"`,
		"kubevirt.oi/v1/virtualmachines":                   `did you mean group "kubevirt.io"`,
		"kubevirt.io/v2/virtualmachines":                   `not served in version "v2", only in v1`,
		"nmstate.io/v1/nodenetworkconfigurationpolicys":    `did you mean "nodenetworkconfigurationpolicies"`,
		"/v1/deployments":                                  `did you mean group "apps"`,
		"kubevirt.io/v1beta1/datavolumes":                  `did you mean group "cdi.kubevirt.io"`,
		"vm.kubevirt.io/v1/virtualmachines":                `did you mean group "kubevirt.io"`,
		"virt.io/v1/virtualmachines":                       "",
		"core/v1/pods":                                     `did you mean group ""`,
		"apps/v1beta1/deployments":                         `not served in version "v1beta1", only in v1`,
		"apps/v1/gadgets":                                  `Kubernetes has no resource "gadgets"`,
		"kubevirt.io/v1/virtualmachineinstancereplicasets": "",
		"example.com/v1/machines":                          "",
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			resource, err := catalog.Lookup(target(name))
			g.Expect(resource).To(BeNil())
			if want == "" {
				g.Expect(err).NotTo(HaveOccurred())
			} else {
				g.Expect(err).To(MatchError(ContainSubstring(want)))
			}
		})
	}
}

func TestOnlyTheCRDsThatAreNeededAreParsed(t *testing.T) {
	g := NewWithT(t)
	broken := filepath.Join(t.TempDir(), "broken.yaml")
	g.Expect(os.WriteFile(broken, []byte("kind: CustomResourceDefinition\nmetadata: {name: widgets.example.com\n"), 0o600)).To(Succeed())
	catalog := catalogOf(t, shippedSchemas, broken)

	g.Expect(catalog.Lookup(target("kubevirt.io/v1/virtualmachines"))).To(HaveField("Kind", "VirtualMachine"))
	g.Expect(catalog.Lookup(target("example.com/v1/widgets"))).Error().To(MatchError(HavePrefix(broken)))
}

// This is what lets scan work on a dump from any folder.
func TestEveryShippedTargetIsToldFromItsKindWithoutASchema(t *testing.T) {
	g := NewWithT(t)
	packs, err := ruleset.Load([]string{ruleset.AllBuiltin}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	informed, bare := catalogOf(t, shippedSchemas), schema.NewCatalog()
	for _, set := range packs.RuleSets() {
		api, err := informed.API(set.Spec.Target.GroupVersionResource().GroupResource())
		g.Expect(api, err).NotTo(BeNil(), set.Name)
		for _, other := range packs.RuleSets() {
			name := other.Spec.Target.GroupVersionResource().GroupResource()
			g.Expect(bare.HasKind(name, kschema.GroupKind{Group: api.Group, Kind: api.Kind})).To(Equal(name.String() == api.String()), "%s as %s", api.Kind, name)
		}
	}
}

func TestValidateFindsUnknownFieldsTypesAndEnums(t *testing.T) {
	g := NewWithT(t)
	deployments, err := schema.NewCatalog().Lookup(target("apps/v1/deployments"))
	g.Expect(err).NotTo(HaveOccurred())
	object, err := program.Decode([]byte(`{
		"metadata": {"labels": {"a": 1}, "managedFields": [{"fieldsV1": {"f:spec": {}}}]},
		"spec": {"replica": 1, "strategy": {"rollingUpdate": {"maxSurge": "25%", "maxUnavailable": 1}}},
		"status": {"replicas": 1.5, "conditions": [{"status": "true", "lastUpdateTime": "2026-01-01T00:00:00Z"}]}}`))
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(deployments.Validate(object)).To(Equal([]schema.Violation{
		{Field: "metadata.labels.a", Message: "must be a string, not an integer"},
		{Field: "spec.replica", Message: `no such field; did you mean "replicas"?`},
		{Field: "status.conditions[0].status", Message: `"true" is not one of True, False, Unknown`},
		{Field: "status.replicas", Message: "must be an integer, not a number"},
	}))
}

func BenchmarkFirstBuiltinLookup(b *testing.B) {
	for b.Loop() {
		if _, err := schema.NewCatalog().Lookup(target("apps/v1/deployments")); err != nil {
			b.Fatal(err)
		}
	}
}
