package apitest

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/internal/discovery/kinds"
)

// Catalog returns the discovery of a server that has the namespaced kinds Widget and Gadget in test/v1.
func Catalog() kinds.Catalog {
	verbs := []string{"list", "watch"}
	return kinds.NewCatalog([]*metav1.APIResourceList{{GroupVersion: "test/v1", APIResources: []metav1.APIResource{
		{Name: "widgets", Kind: "Widget", Namespaced: true, Verbs: verbs},
		{Name: "gadgets", Kind: "Gadget", Namespaced: true, Verbs: verbs},
	}}})
}
