package testrun

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// A report that is written beside the inputs would otherwise start the next run, for ever.
func TestOnlyInputsMatter(t *testing.T) {
	g := NewWithT(t)
	folder := resolved(t.TempDir())
	w, err := NewWatcher()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(w.Close()).To(Succeed()) })
	inputs := []string{filepath.Join(folder, "ops", "rules"), filepath.Join(folder, "vm.txt")}
	g.Expect(w.Cover(inputs)).To(BeTrue())
	g.Expect(w.Cover(inputs)).To(BeFalse())

	for name, matters := range map[string]bool{
		"ops":                   true,
		"ops/rules/a/b.yaml":    true,
		"vm.txt":                true,
		"ops/rules/.b.yaml.swp": false,
		"ops/rules/run.log":     false,
		"ops/rules2/b.yaml":     false,
		"report.json":           false,
	} {
		g.Expect(w.matters(filepath.Join(folder, name))).To(Equal(matters), name)
	}
}
