package manifests

import (
	"path"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/inflightops/inflightops/compiler/internal/emit/environment"
)

// policyManifest is written without the empty status that the API's own type has.
type policyManifest struct {
	*admissionv1.ValidatingAdmissionPolicy
	Status struct{} `json:"status,omitzero"`
}

// guardObjects syncs a guard last, when the kind of its parameters is served.
func guardObjects(pack string, guard environment.Guard) []object {
	file := path.Join("guards", guard.Setting.Name+".yaml")
	objects := []object{{file, policyManifest{ValidatingAdmissionPolicy: guard.Definition.DeepCopy()}}, {file, guard.Binding.DeepCopy()}}
	for _, o := range objects {
		o.manifest.SetLabels(map[string]string{packLabel: pack})
		o.manifest.SetAnnotations(map[string]string{argoSyncWave: guardWave, fluxSubstitute: "disabled"})
	}
	return objects
}
