package definitions_test

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/runtime/internal/apitest"
	"github.com/inflightops/inflightops/runtime/internal/definitions"
)

func TestACRDMustHaveEveryField(t *testing.T) {
	g, server := NewWithT(t), apitest.New(t)
	install := func(edits ...string) error {
		for resource := range definitions.Core() {
			manifest, err := os.ReadFile("../../../kustomize/crd/ifo.kubevirt.io_" + resource + ".yaml")
			g.Expect(err).NotTo(HaveOccurred())
			server.Put("customresourcedefinitions", strings.NewReplacer(edits...).Replace(string(manifest)))
		}
		return definitions.Core().Check(t.Context(), server.Client())
	}
	unusable := func(text string) OmegaMatcher {
		return And(MatchError(definitions.ErrUnusable), MatchError(ContainSubstring(text)))
	}
	g.Expect(definitions.Core().Check(t.Context(), server.Client())).To(unusable("not installed"))
	g.Expect(install()).To(Succeed())
	g.Expect(install(" partialNodes:", " other:")).To(unusable("would drop status.partialNodes:"))
	g.Expect(install(" podsExpression:", " other:")).To(unusable("would drop spec.podsExpression, spec.rules.podsExpression:"))
}
