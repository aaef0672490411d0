package main

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestInstallRunsTheReleasedImageAndHoldsNoRuleSet(t *testing.T) {
	g := NewWithT(t)
	files, err := manifests("../..", "registry.example/ifo:v1.2.3")
	g.Expect(err).NotTo(HaveOccurred())
	const ruleSet = "\nkind: OperationRuleSet\n"
	g.Expect(string(files["install.yaml"])).To(And(ContainSubstring("image: registry.example/ifo:v1.2.3\n"), Not(ContainSubstring(ruleSet))))
	g.Expect(string(files["packs.yaml"])).To(ContainSubstring(ruleSet))
}

func TestABadPlatformWritesNothing(t *testing.T) {
	g := NewWithT(t)
	output := t.TempDir() + "/dist"
	t.Chdir("../..")
	g.Expect(release{image: defaultImage}.write(output, []string{"linux"})).To(MatchError(ContainSubstring("linux: a platform is written OS/ARCH")))
	g.Expect(output).NotTo(BeADirectory())
}
