// Package cluster reads objects from a live cluster, with the user's own credentials.
package cluster

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientdiscovery "k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/pager"

	"github.com/inflightops/inflightops/internal/discovery"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
	"github.com/inflightops/inflightops/runtime/program"
)

// Client is a connection to a cluster.
type Client struct {
	Dynamic   dynamic.Interface
	Discovery *clientdiscovery.DiscoveryClient
	// Namespace is the context's namespace, for commands that name one object.
	Namespace string
	// timeout bounds each request but a watch.
	timeout time.Duration
}

// Kinds returns what the cluster serves.
func (c *Client) Kinds(ctx context.Context) (kinds.Catalog, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	catalog, err := discovery.Read(ctx, c.Discovery)
	if err != nil {
		return catalog, fmt.Errorf("asking the cluster for its resources: %w", err)
	}
	return catalog, nil
}

// Ref names one object.
type Ref struct {
	Resource schema.GroupVersionResource
	// Namespace is empty for a cluster-scoped resource.
	Namespace, Name string
}

// Resolve reads TYPE/NAME as kubectl does: vm/a, deployments.apps/b. An empty namespace is the context's.
func (c *Client) Resolve(argument, namespace string) (Ref, error) {
	typeName, name, _ := strings.Cut(argument, "/")
	if typeName == "" || name == "" {
		return Ref{}, fmt.Errorf("%q is not of the form TYPE/NAME", argument)
	}
	cached := memory.NewMemCacheClient(c.Discovery)
	if _, err := cached.ServerGroups(); err != nil {
		return Ref{}, fmt.Errorf("asking the cluster for its resources: %w", err)
	}
	mapper := restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(cached), cached, nil)
	versioned, unversioned := schema.ParseResourceArg(strings.ToLower(typeName))
	kind, err := mapper.KindFor(unversioned.WithVersion(""))
	if err != nil && versioned != nil {
		kind, err = mapper.KindFor(*versioned)
	}
	if meta.IsNoMatchError(err) {
		return Ref{}, fmt.Errorf("the cluster has no resource type %q", typeName)
	}
	if err != nil {
		return Ref{}, err
	}
	mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return Ref{}, err
	}
	switch {
	case mapping.Scope.Name() == meta.RESTScopeNameRoot:
		namespace = ""
	case namespace == "":
		namespace = c.Namespace
	}
	return Ref{mapping.Resource, namespace, name}, nil
}

// Get returns one object.
func (c *Client) Get(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	return c.Dynamic.Resource(ref.Resource).Namespace(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
}

// Each visits the objects of a resource, reading them in pages. An empty namespace is all.
func (c *Client) Each(ctx context.Context, resource schema.GroupVersionResource, namespace string, visit func(*unstructured.Unstructured) error) error {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		ctx, cancel := context.WithTimeout(ctx, c.timeout)
		defer cancel()
		return c.Dynamic.Resource(resource).Namespace(namespace).List(ctx, options)
	})
	pages.PageBufferSize = 0
	return pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error { return visit(item.(*unstructured.Unstructured)) })
}

// Decode returns a live object as rules see it.
func Decode(object *unstructured.Unstructured) (map[string]any, error) {
	data, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return program.Decode(data)
}
