package text_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/internal/text"
)

func TestStorableTextSurvivesKubernetesYAML(t *testing.T) {
	g := NewWithT(t)
	var every strings.Builder
	for r := range rune(0x10100) {
		every.WriteRune(r)
	}
	stored := text.Storable(every.String())
	encoded, err := yaml.Marshal(stored)
	g.Expect(err).NotTo(HaveOccurred())
	var read string
	g.Expect(yaml.Unmarshal(encoded, &read)).To(Succeed())
	g.Expect(read == stored).To(BeTrue(), "it reads back unchanged")
	g.Expect(text.Storable(stored) == stored).To(BeTrue(), "an adopted operation is not escaped twice")
}

func TestStorableLeavesOrdinaryTextAlone(t *testing.T) {
	const ordinary = "two\r\nlines\t\x1b[1m C:\\x7f é\u00a0\u200f日本 😀"
	NewWithT(t).Expect(text.Storable(ordinary + "\x7f\u0085")).To(Equal(ordinary + `\x7f\u0085`))
}
