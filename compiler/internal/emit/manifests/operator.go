package manifests

import (
	"io/fs"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/internal/settings"
	"github.com/inflightops/inflightops/kustomize"
)

// Names in the operator's manifests.
const (
	crdFolder        = "crd"
	operatorFolder   = "operator"
	componentsFolder = "components"
	managerName      = "ifo-manager"
	managerContainer = "manager"
)

// addOperator copies the operator's manifests into the output, and adds a folder
// within the overlay that adapts them. The packs stay outside that folder, so
// that its `namespace:` cannot move their Roles or stamp their rulesets.
func (b *builder) addOperator(overlayFolder string, operator config.Operator) error {
	adapted := newKustomization()
	adapted.Namespace = operator.Namespace
	adapted.Resources = []string{path.Join("../../..", operatorFolder)}
	folders := []string{crdFolder, operatorFolder}
	for _, name := range operator.Components {
		folder := path.Join(componentsFolder, string(name))
		folders = append(folders, folder)
		adapted.Components = append(adapted.Components, path.Join("../../..", folder))
	}
	for _, folder := range folders {
		if err := b.copyManifests(folder); err != nil {
			return err
		}
	}

	if operator.Image != "" || operator.Settings != (settings.Variables{}) || operator.HasPodSettings() {
		p, err := managerPatch(operator)
		if err != nil {
			return err
		}
		adapted.Patches = append(adapted.Patches, p)
	}
	if operator.EvictionGate.FailClosed {
		p, err := failClosedPatch()
		if err != nil {
			return err
		}
		adapted.Patches = append(adapted.Patches, p)
	}
	if isSystemNamespace(operator.Namespace) {
		p, err := deletion(identity{apiVersion: "v1", kind: "Namespace", name: config.DefaultNamespace})
		if err != nil {
			return err
		}
		adapted.Patches = append(adapted.Patches, p)
	}
	file := path.Join(overlayFolder, operatorFolder, kustomizationFile)
	if err := b.addYAML(file, adapted); err != nil || len(operator.Tolerations) == 0 {
		return err
	}
	p, err := b.tolerationsPatch(path.Dir(file), operator.Tolerations)
	if err != nil {
		return err
	}
	adapted.Patches = append(adapted.Patches, p)
	return b.addYAML(file, adapted)
}

// isSystemNamespace reports a namespace that the overlay must not own: it would enforce the restricted Pod Security level there.
func isSystemNamespace(name string) bool {
	return slices.Contains([]string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic, corev1.NamespaceNodeLease}, name)
}

func (b *builder) copyManifests(folder string) error {
	return fs.WalkDir(kustomize.FS, folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			b.files[name], err = fs.ReadFile(kustomize.FS, name)
		}
		return err
	})
}
