package manifests

import (
	"encoding/json"
	"maps"
	"path"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// object is a manifest, and the file of a base or overlay that it belongs in.
type object struct {
	file     string
	manifest interface {
		metav1.Object
		runtime.Object
	}
}

// identity tells one object in a cluster from another.
type identity struct {
	apiVersion, kind, namespace, name string
}

func (o object) identity() identity {
	apiVersion, kind := o.manifest.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	return identity{apiVersion: apiVersion, kind: kind, namespace: o.manifest.GetNamespace(), name: o.manifest.GetName()}
}

func (id identity) String() string {
	return path.Join(id.kind, id.namespace, id.name)
}

// content returns the manifest as plain JSON values.
func (o object) content() (map[string]any, error) {
	return jsonContent(o.manifest)
}

func jsonContent(value any) (map[string]any, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var content map[string]any
	err = json.Unmarshal(data, &content)
	return content, err
}

// addObjects adds the objects' files under folder, and returns their names within it.
func (b *builder) addObjects(folder string, objects []object) ([]string, error) {
	documents := map[string][]any{}
	for _, o := range objects {
		documents[o.file] = append(documents[o.file], o.manifest)
	}
	names := slices.Sorted(maps.Keys(documents))
	for _, name := range names {
		if err := b.addYAML(path.Join(folder, name), documents[name]...); err != nil {
			return nil, err
		}
	}
	return names, nil
}
