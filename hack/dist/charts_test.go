package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

func TestHelmReadsThePackedChartsAndRunsTheReleasedImage(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for chartVersion, r := range map[string]release{
		"1.2.3":                  {version: "v1.2.3", image: "registry.example:5000/ifo:v1.2.3" + digest},
		"1.2.3-4-g0123456-dirty": {version: "v1.2.3-4-g0123456-dirty", image: "registry.example:5000/ifo" + digest},
		"0.0.0-build-0123456":    {version: "0123456", image: "inflightops:0123456"},
	} {
		g, dir := NewWithT(t), t.TempDir()
		archives, err := r.charts("../..")
		g.Expect(archives, err).To(HaveLen(2))
		g.Expect(r.charts("../..")).To(Equal(archives))

		for chart, want := range map[string]string{"inflightops": "image: " + r.image + "\n", "inflightops-crds": "kind: CustomResourceDefinition\n"} {
			name := chart + "-" + chartVersion + ".tgz"
			file := filepath.Join(dir, name)
			g.Expect(os.WriteFile(file, archives[name], 0o600)).To(Succeed())
			helm := func(args ...string) string {
				return controlplane.Output(t, controlplane.Helm4.Command(t, nil, args...))
			}
			g.Expect(helm("show", "chart", file)).To(ContainSubstring("\nversion: " + chartVersion + "\n"))
			g.Expect(helm("template", file)).To(ContainSubstring(want))
		}
	}
}
