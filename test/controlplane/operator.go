package controlplane

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/inflightops/inflightops/kustomize"
)

// ApplyOperator applies kustomize/operator with the named components, moved to a namespace.
func (c *Cluster) ApplyOperator(t T, namespace string, components ...string) {
	t.Helper()
	c.Apply(t, OperatorKustomization(t, namespace, components...))
}

// OperatorKustomization returns a temporary folder that holds what ApplyOperator applies.
func OperatorKustomization(t T, namespace string, components ...string) string {
	t.Helper()
	folder := filepath.Join(TempDir(t), "kustomize")
	Must(t, os.CopyFS(folder, kustomize.FS), "copying the operator's manifests")
	kustomization := fmt.Appendf(nil, "namespace: %s\nresources: [operator]\ncomponents:\n", namespace)
	for _, component := range components {
		kustomization = fmt.Appendf(kustomization, "- components/%s\n", component)
	}
	Must(t, os.WriteFile(filepath.Join(folder, "kustomization.yaml"), kustomization, 0o600), "writing a kustomization")
	return folder
}
