package manifests

import (
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/inflightops/inflightops/compiler/internal/emit/yamltext"
)

const kustomizationFile = "kustomization.yaml"

// kustomization is the part of kustomize's own type that is used here, in the order in which it reads best.
type kustomization struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Namespace  string   `json:"namespace,omitempty"`
	Resources  []string `json:"resources"`
	Components []string `json:"components,omitempty"`
	Patches    []patch  `json:"patches,omitempty"`
}

func newKustomization() kustomization {
	return kustomization{APIVersion: types.KustomizationVersion, Kind: types.KustomizationKind, Resources: []string{}}
}

type patch struct {
	Target *target `json:"target,omitempty"`
	Patch  string  `json:"patch"`
}

// target selects objects. All but the label selector are regular expressions.
type target struct {
	Group         string `json:"group,omitempty"`
	Kind          string `json:"kind"`
	Namespace     string `json:"namespace,omitempty"`
	Name          string `json:"name,omitempty"`
	LabelSelector string `json:"labelSelector,omitempty"`
}

func (id identity) target() *target {
	return &target{Kind: id.kind, Namespace: id.namespace, Name: regexp.QuoteMeta(id.name)}
}

// jsonPatch writes no block scalars: kustomize trims a patch, which would remove the final newline of the last one.
func jsonPatch(target *target, operations ...operation) (patch, error) {
	text, err := yamltext.MarshalLines(operations)
	return patch{Target: target, Patch: string(text)}, err
}

// mergePatch applies to the object that the manifest names.
func mergePatch(manifest any) (patch, error) {
	text, err := yamltext.Marshal(manifest)
	return patch{Patch: string(text)}, err
}

func deletion(id identity) (patch, error) {
	return mergePatch(struct {
		Directive string `json:"$patch"`
		metav1.PartialObjectMetadata
	}{"delete", metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: id.apiVersion, Kind: id.kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: id.namespace, Name: id.name},
	}})
}
