package packs

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// These have no real CRD to compare ours with.
const (
	// aggregatedAPI is served without one.
	aggregatedAPI = "build.openshift.io_builds.yaml"
	// notRedistributable has one under a licence that keeps it out of the reference data.
	notRedistributable = "elasticsearch.k8s.elastic.co_elasticsearches.yaml"
)

func TestTrimmedSchemasAgreeWithTheRealOnes(t *testing.T) {
	realCRDs := controlplane.ReferenceData(t, "crds")
	paths, err := filepath.Glob(controlplane.Path("testdata", "schemas", "*.yaml"))
	NewWithT(t).Expect(paths, err).NotTo(BeEmpty())

	for _, path := range paths {
		name := filepath.Base(path)
		if name == aggregatedAPI || name == notRedistributable {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			ours, theirs := readCRD(t, path), readCRD(t, filepath.Join(realCRDs, name))
			g.Expect(ours.Name).To(Equal(theirs.Name))
			g.Expect(ours.Spec.Names.Kind).To(Equal(theirs.Spec.Names.Kind))
			g.Expect(ours.Spec.Scope).To(Equal(theirs.Spec.Scope))
			g.Expect(theirs.Spec.Names.ShortNames).To(ContainElements(ours.Spec.Names.ShortNames))

			for _, version := range ours.Spec.Versions {
				i := slices.IndexFunc(theirs.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
					return v.Name == version.Name && v.Served == version.Served
				})
				g.Expect(i).NotTo(Equal(-1), "the real CRD does not serve %s as ours does", version.Name)
				original := theirs.Spec.Versions[i]
				g.Expect(hasStatus(version)).To(Equal(hasStatus(original)), "status subresource of %s", version.Name)
				expectAgreement(t, version.Name, version.Schema.OpenAPIV3Schema, original.Schema.OpenAPIV3Schema)
			}
		})
	}
}

// expectAgreement allows our schema to leave fields out, but to say nothing else that differs.
func expectAgreement(t *testing.T, path string, ours, theirs *apiextensionsv1.JSONSchemaProps) {
	t.Helper()
	if got, want := shapeOf(ours), shapeOf(theirs); got != want {
		t.Errorf("%s is %s, but really %s", path, got, want)
		return
	}
	if ours.Default != nil && (theirs.Default == nil || string(ours.Default.Raw) != string(theirs.Default.Raw)) {
		t.Errorf("%s does not really default to %s", path, ours.Default.Raw)
	}
	for _, name := range ours.Required {
		if !slices.Contains(theirs.Required, name) {
			t.Errorf("%s.%s is not really required", path, name)
		}
	}
	for name, field := range ours.Properties {
		original, exists := theirs.Properties[name]
		if !exists {
			t.Errorf("%s.%s does not really exist", path, name)
			continue
		}
		if slices.Contains(theirs.Required, name) && !slices.Contains(ours.Required, name) {
			t.Errorf("%s.%s is really required", path, name)
		}
		expectAgreement(t, path+"."+name, &field, &original)
	}
	if ours.Items != nil {
		expectAgreement(t, path+"[]", ours.Items.Schema, theirs.Items.Schema)
	}
	if values := mapValues(ours); values != nil {
		expectAgreement(t, path+".*", values, mapValues(theirs))
	}
}

// shapeOf spells out what a schema says of the value itself, apart from what it holds.
func shapeOf(schema *apiextensionsv1.JSONSchemaProps) string {
	var enum []string
	for _, value := range schema.Enum {
		enum = append(enum, string(value.Raw))
	}
	slices.Sort(enum)
	shape, _ := json.Marshal(struct { // Strings and booleans always marshal.
		Type, Format                string   `json:",omitempty"`
		Enum                        []string `json:",omitempty"`
		IntOrString, Map, AnyFields bool     `json:",omitempty"`
	}{
		schema.Type, schema.Format, enum,
		schema.XIntOrString, mapValues(schema) != nil, schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields,
	})
	return string(shape)
}

func mapValues(schema *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.JSONSchemaProps {
	if schema.AdditionalProperties == nil {
		return nil
	}
	return schema.AdditionalProperties.Schema
}

func hasStatus(version apiextensionsv1.CustomResourceDefinitionVersion) bool {
	return version.Subresources != nil && version.Subresources.Status != nil
}

func readCRD(t *testing.T, path string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	g := NewWithT(t)
	text, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	crd := &apiextensionsv1.CustomResourceDefinition{}
	g.Expect(yaml.Unmarshal(text, crd)).To(Succeed(), path)
	return crd
}

func TestAnAPIServerAcceptsTheSchemasAndTheRulesets(t *testing.T) {
	cluster := controlplane.Start(t)
	cluster.Apply(t, controlplane.Path("kustomize", "crd"), controlplane.Path("testdata", "schemas"))
	packs := shippedPacks(t)
	for _, pack := range packs {
		cluster.Kubectl(t, "apply", "-f", controlplane.Path("rules", pack.Name))
	}
	var applied v1alpha1.OperationRuleSetList
	g := NewWithT(t)
	g.Expect(cluster.Client.List(t.Context(), &applied)).To(Succeed())
	g.Expect(applied.Items).To(HaveLen(len(packs.RuleSets())))
}
