package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"

	"github.com/inflightops/inflightops/internal/gate"
)

func core(plural string) resource {
	return resource{GroupVersionResource: corev1.SchemeGroupVersion.WithResource(plural)}
}

// LookUp adds to evidence which of the nodes and namespaces that filter names exist.
func (c *Client) LookUp(ctx context.Context, filter gate.Filter, evidence *gate.Evidence) {
	existing := func(plural string, names []string) sets.Set[string] {
		found := sets.New[string]()
		for _, name := range names {
			exists, err := c.exists(ctx, core(plural), name)
			if err != nil {
				evidence.Gaps = append(evidence.Gaps, gate.Gap{Doubt: DoubtOf(err)})
				return nil
			}
			if exists {
				found.Insert(name)
			}
		}
		return found
	}
	evidence.Nodes, evidence.Namespaces = existing("nodes", filter.Nodes), existing("namespaces", filter.NamedNamespaces())
}

func (c *Client) exists(ctx context.Context, source resource, name string) (bool, error) {
	if len(rest.IsValidPathSegmentName(name)) > 0 {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	_, err := c.metadata.Resource(source.GroupVersionResource).Get(ctx, name, metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return false, explain(err, "get", source)
	}
	return err == nil, nil
}

// Names lists the objects of a cluster-scoped core resource, such as nodes, whose labels fit selector.
func (c *Client) Names(ctx context.Context, plural, selector string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	objects, err := c.metadata.Resource(core(plural).GroupVersionResource).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, explain(err, "list", core(plural))
	}
	names := make([]string, len(objects.Items))
	for i, object := range objects.Items {
		names[i] = object.Name
	}
	return names, nil
}
