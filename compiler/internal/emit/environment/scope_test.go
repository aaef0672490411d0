package environment

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
)

func TestShippedTargetsHaveTheirTrueScopeWithoutTheirCRDs(t *testing.T) {
	g := NewWithT(t)
	packs, err := ruleset.Load([]string{ruleset.AllBuiltin}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	crds, err := schema.FromPaths([]string{"../../../../testdata/schemas"})
	g.Expect(err).NotTo(HaveOccurred())
	with, without := schema.NewCatalog(crds), schema.NewCatalog()

	for _, set := range packs.RuleSets() {
		api, err := with.API(set.Spec.Target.GroupVersionResource().GroupResource())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(api).NotTo(BeNil(), "%s has no schema", set.Name)
		want := map[bool]Scope{true: Namespaced, false: ClusterScoped}[api.Namespaced]
		g.Expect(scopeOf(set.Spec.Target, without, true)).To(Equal(want), "isShippedClusterScoped is wrong about %s", api)
	}
}
