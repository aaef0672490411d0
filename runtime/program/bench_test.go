package program_test

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/program"
)

// BenchmarkEvaluate judges an idle subject by a shipped ruleset, which is what most events come to.
func BenchmarkEvaluate(b *testing.B) {
	for _, name := range []string{"generic/deployment", "kubevirt/vmi"} {
		b.Run(name, func(b *testing.B) {
			g := NewWithT(b)
			source, err := os.ReadFile("../../rules/" + name + "-rules.yaml")
			g.Expect(err).NotTo(HaveOccurred())
			fixture, err := os.ReadFile("../../testdata/" + name + ".yaml")
			g.Expect(err).NotTo(HaveOccurred())
			var rules v1alpha1.OperationRuleSet
			g.Expect(yaml.Unmarshal(source, &rules)).To(Succeed())
			compiled, subject := program.NewCache().Compile(&rules), object(b, string(fixture))
			b.ReportAllocs()
			for b.Loop() {
				compiled.Evaluate(subject)
			}
		})
	}
}
