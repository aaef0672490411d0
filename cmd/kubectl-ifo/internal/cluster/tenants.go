package cluster

import (
	"context"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

func tenantRecords(namespace string) resource {
	source := ours(v1alpha1.NamespacedInFlightOperationResource)
	source.namespace = namespace
	return source
}

// TenantRecords lists the NamespacedInFlightOperations of a namespace, Completed ones too. Their fields are a subset of an operation's.
// They are for views only: no proof covers them, and they lack the cluster-wide operations of other namespaces.
func (c *Client) TenantRecords(ctx context.Context, namespace string) (List[*v1alpha1.InFlightOperation], error) {
	return list[*v1alpha1.InFlightOperation](ctx, c, tenantRecords(namespace), c.bulkTimeout)
}

// WatchTenantRecords is WatchOperations for the records of a namespace.
func (c *Client) WatchTenantRecords(ctx context.Context, namespace, version string, handle func(OperationEvent)) error {
	return follow(ctx, c, tenantRecords(namespace), version, handle)
}
