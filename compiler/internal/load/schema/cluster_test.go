package schema

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	clientdiscovery "k8s.io/client-go/discovery"

	"github.com/inflightops/inflightops/internal/discovery"
	"github.com/inflightops/inflightops/test/controlplane"
)

// What reflection cannot see is written out in builtin.go. A real API server keeps that honest.
func TestBuiltinSchemasAgreeWithAnAPIServer(t *testing.T) {
	g := NewWithT(t)
	client := clientdiscovery.NewDiscoveryClientForConfigOrDie(controlplane.Start(t).Config)
	catalog, err := discovery.Read(t.Context(), client)
	g.Expect(err).NotTo(HaveOccurred())
	published, err := FromCluster(catalog, client.OpenAPIV3())
	g.Expect(err).NotTo(HaveOccurred())
	served, err := published()
	g.Expect(err).NotTo(HaveOccurred())

	compared := 0
	for _, ours := range builtinAPIs() {
		i := slices.IndexFunc(served, func(api *API) bool { return api.Group == ours.Group && api.Kind == ours.Kind })
		if i < 0 {
			continue
		}
		g.Expect(served[i]).To(And(HaveField("Plural", ours.Plural), HaveField("Namespaced", ours.Namespaced)), ours.String())
		for version := range served[i].versions {
			name := kschema.GroupVersionResource{Group: ours.Group, Version: version, Resource: ours.Plural}
			theirs, err := NewCatalog(published).Lookup(name)
			g.Expect(err).NotTo(HaveOccurred())
			builtin, err := ours.resource(version)
			g.Expect(err).NotTo(HaveOccurred())
			expectAgreement(t, name.Resource, builtin.Root, theirs.Root)
			compared++
		}
	}
	g.Expect(compared).To(BeNumerically(">", 40))
}

// expectAgreement passes over fields that only one side has, since the two may be of different releases.
func expectAgreement(t *testing.T, path string, ours, theirs *Node) {
	if ours.Type == Any {
		return
	}
	if ours.Type != theirs.Type {
		t.Errorf("%s is %s, but the server says %s", path, ours.Type, theirs.Type)
		return
	}
	if ours.Enum != nil && slices.ContainsFunc(theirs.Enum, func(value string) bool { return !slices.Contains(ours.Enum, value) }) {
		t.Errorf("%s is one of %v, but the server says %v", path, ours.Enum, theirs.Enum)
	}
	if ours.Elem != nil {
		expectAgreement(t, path+"[]", ours.Elem, theirs.Elem)
	}
	for name, field := range ours.Fields {
		if other, ok := theirs.Fields[name]; ok {
			expectAgreement(t, path+"."+name, field.Node, other.Node)
		}
	}
}
