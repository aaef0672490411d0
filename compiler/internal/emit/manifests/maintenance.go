package manifests

import (
	"path"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	admissionapply "k8s.io/client-go/applyconfigurations/admissionregistration/v1"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
)

// policyObjects syncs policies with the rulesets: both are healthy only once the operator has read them.
func policyObjects(policies []config.Policy) []object {
	var objects []object
	for _, policy := range policies {
		manifest := policy.Manifest()
		manifest.Annotations = map[string]string{argoSyncWave: ruleSetWave, argoSyncOptions: argoSkipDryRun}
		objects = append(objects, object{file: path.Join("policies", policy.Name+".yaml"), manifest: manifest})
	}
	return objects
}

// failClosedPatch makes the API server refuse evictions while the eviction gate does not answer.
// It is a merge patch because a JSON patch would drop the quotes around the Service's namespace.
func failClosedPatch() (patch, error) {
	return mergePatch(admissionapply.MutatingWebhookConfiguration("ifo-eviction-gate").WithWebhooks(
		admissionapply.MutatingWebhook().WithName("eviction-gate.ifo.kubevirt.io").WithFailurePolicy(admissionv1.Fail)))
}
