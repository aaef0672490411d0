package cluster

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"path"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// resource is a collection to list or watch.
type resource struct {
	schema.GroupVersionResource
	namespace, fields string
}

func ours(plural string) resource {
	return resource{GroupVersionResource: v1alpha1.GroupVersion.WithResource(plural)}
}

// name returns the resource as RBAC knows it.
func (r resource) name() string {
	return r.GroupResource().String()
}

func (c *Client) request(source resource) *rest.Request {
	root := "/apis"
	if source.Group == "" {
		root = "/api"
	}
	request := c.discovery.RESTClient().Get().AbsPath(path.Join(root, source.Group, source.Version)).
		NamespaceIfScoped(source.namespace, source.namespace != "").Resource(source.Resource).SetHeader("Accept", "application/json")
	if source.fields != "" {
		request.Param("fieldSelector", source.fields)
	}
	return request
}

// List is a collection as it stood at one moment. A watch can go on from its Version.
type List[T metav1.Object] struct {
	Items   []T
	Version string
}

// list names no resourceVersion, so the answer includes every write that finished before the request.
// It decodes straight into T: through the dynamic client, tens of thousands of operations would be decoded twice.
func list[T metav1.Object](ctx context.Context, c *Client, source resource, timeout time.Duration) (List[T], error) {
	return listThen[T](ctx, c, source, timeout, func() {})
}

// listThen is list, and calls arriving when the first byte of the answer has come.
func listThen[T metav1.Object](ctx context.Context, c *Client, source resource, timeout time.Duration, arriving func()) (List[T], error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	body, err := c.request(source).Stream(ctx)
	if err != nil {
		return List[T]{}, explain(err, "list", source)
	}
	defer func() { _ = body.Close() }()
	reply := bufio.NewReader(body)
	if _, err := reply.Peek(1); err != nil {
		return List[T]{}, explain(err, "list", source)
	}
	arriving()

	var response struct {
		Metadata metav1.ListMeta `json:"metadata"`
		Items    []T             `json:"items"`
	}
	if err := json.NewDecoder(reply).Decode(&response); err != nil {
		return List[T]{}, explain(err, "list", source)
	}
	// A reply that a proxy made up must not be mistaken for an empty list.
	if response.Metadata.ResourceVersion == "" || response.Metadata.Continue != "" {
		return List[T]{}, explain(errors.New("the reply is not a complete list"), "list", source)
	}
	for _, item := range response.Items {
		item.SetManagedFields(nil)
	}
	return List[T]{Items: response.Items, Version: response.Metadata.ResourceVersion}, nil
}
