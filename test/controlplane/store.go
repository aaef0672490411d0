package controlplane

import (
	"path"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
)

// Store puts an object straight into this control plane's etcd, from where the API server serves it
// like any other. Unlike a request, that sets spec, status, generation and deletionTimestamp to
// chosen values in one event, which is how a test plays a state that only a controller could reach.
func (c *Cluster) Store(t T, resource schema.GroupResource, object *unstructured.Unstructured) {
	t.Helper()
	value, err := object.MarshalJSON()
	Must(t, err, "encoding "+object.GetName())
	c.etcd(t, "put", map[string][]byte{"key": storageKey(resource, object), "value": value})
}

// Unstore removes what Store put, whatever its finalizers.
func (c *Cluster) Unstore(t T, resource schema.GroupResource, object *unstructured.Unstructured) {
	t.Helper()
	c.etcd(t, "deleterange", map[string][]byte{"key": storageKey(resource, object)})
}

func storageKey(resource schema.GroupResource, object *unstructured.Unstructured) []byte {
	prefix := resource.Resource
	switch {
	case resource == schema.GroupResource{Resource: "nodes"}:
		prefix = "minions"
	case !clientgoscheme.Scheme.IsGroupRegistered(resource.Group):
		prefix = path.Join(resource.Group, resource.Resource)
	}
	return []byte(path.Join("/registry", prefix, object.GetNamespace(), object.GetName()))
}
