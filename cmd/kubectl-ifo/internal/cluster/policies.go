package cluster

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// Policies lists the maintenance policies.
func (c *Client) Policies(ctx context.Context) (List[*v1alpha1.MaintenancePolicy], error) {
	return list[*v1alpha1.MaintenancePolicy](ctx, c, ours(v1alpha1.MaintenancePolicyResource), c.timeout)
}

// Permits lists the permits that are not Completed.
func (c *Client) Permits(ctx context.Context) (List[*v1alpha1.MaintenancePermit], error) {
	source := ours(v1alpha1.MaintenancePermitResource)
	source.fields = fields.OneTermNotEqualSelector("status.phase", string(v1alpha1.PermitCompleted)).String()
	return list[*v1alpha1.MaintenancePermit](ctx, c, source, c.timeout)
}

// NodeLabels returns the labels of those of the nodes that exist. It reads each by name, which needs no right to list.
// With listed, it lists them all in one request instead.
func (c *Client) NodeLabels(ctx context.Context, names []string, listed bool) (map[string]map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.bulkTimeout)
	defer cancel()
	source, labels := core("nodes"), map[string]map[string]string{}
	nodes := c.metadata.Resource(source.GroupVersionResource)
	if listed {
		all, err := nodes.List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, explain(err, "list", source)
		}
		for _, node := range all.Items {
			labels[node.Name] = node.Labels
		}
		return labels, nil
	}
	for _, name := range names {
		if len(rest.IsValidPathSegmentName(name)) > 0 {
			continue
		}
		if node, err := nodes.Get(ctx, name, metav1.GetOptions{}); err == nil {
			labels[name] = node.Labels
		} else if !apierrors.IsNotFound(err) {
			return nil, explain(err, "get", source)
		}
	}
	return labels, nil
}
