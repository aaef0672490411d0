package main

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/kustomize"
)

func TestAComponentThatTheChartCannotFollowIsRefused(t *testing.T) {
	patch := func(kind, operation string) string {
		return "patches: [{target: {kind: " + kind + "}, patch: '[" + operation + "]'}]"
	}
	const args = "/spec/template/spec/containers/0/args"
	for want, keys := range map[string]string{
		"it changes Role/ifo-system/ifo-manager":               patch("Role", `{"op": "remove", "path": "/rules/0"}`),
		"containers: manager: args: --leader-elect is removed": patch("Deployment", `{"op": "remove", "path": "`+args+`/0"}`),
		"spec: strategy is removed":                            patch("Deployment", `{"op": "remove", "path": "/spec/strategy"}`),
		`the namespace in "- --peer=ifo.ifo-system.svc"`:       patch("Deployment", `{"op": "add", "path": "`+args+`/-", "value": "--peer=ifo.ifo-system.svc"}`),
		"it adds the CRD things.example.com":                   "resources: [crd.yaml]",
	} {
		g, root := NewWithT(t), t.TempDir()
		g.Expect(os.CopyFS(filepath.Join(root, "kustomize"), kustomize.FS)).To(Succeed())
		component := filepath.Join(root, "kustomize", "components", "awkward")
		g.Expect(os.Mkdir(component, 0o700)).To(Succeed())
		const crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com}}"
		g.Expect(os.WriteFile(filepath.Join(component, "crd.yaml"), []byte(crd), 0o600)).To(Succeed())
		content := "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" + keys
		g.Expect(os.WriteFile(filepath.Join(component, "kustomization.yaml"), []byte(content), 0o600)).To(Succeed())

		g.Expect(run(root)).To(MatchError(And(HavePrefix("component awkward: "), ContainSubstring(want))))
		g.Expect(filepath.Join(root, "charts")).NotTo(BeADirectory())
	}
}
