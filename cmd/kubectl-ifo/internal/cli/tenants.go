package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
)

// fallBack is for a user who may not list operations. It reads the namespaced copies, or explains how to get access.
func (s *snapshot) fallBack(ctx context.Context, refusal *cluster.Error) error {
	_, served := s.Kinds.Serving(v1alpha1.GroupVersion.WithResource(v1alpha1.NamespacedInFlightOperationResource).GroupResource())
	switch {
	case !served: // The CRDs are the first release's.
		return refusal
	case len(s.filter.Namespaces) == 0:
		refusal.Remedy += " If the component tenants is installed, add -n NAMESPACE to see the operations of your own namespace."
		return refusal
	case len(s.filter.Nodes) > 0:
		refusal.Remedy = "The records in a namespace name no nodes. Drop --node, or ask an administrator to bind you to " + cluster.ViewerRole + "."
		return refusal
	}
	return s.readTenantRecords(ctx)
}

func (s *snapshot) readTenantRecords(ctx context.Context) error {
	var operations []*v1alpha1.InFlightOperation
	versions := map[string]string{}
	for _, namespace := range slices.Compact(slices.Sorted(slices.Values(s.filter.Namespaces))) {
		records, err := s.client.TenantRecords(ctx, namespace)
		if err != nil {
			return err
		}
		operations, versions[namespace] = append(operations, records.Items...), records.Version
	}
	s.Operations = slices.DeleteFunc(operations, func(op *v1alpha1.InFlightOperation) bool { return !op.Active() && !s.AllPhases })
	s.tenantVersions, s.nodesOmitted = versions, true
	remedy := "They name no nodes, and do not show whether the operator is running."
	if len(operations) == 0 {
		// The CRD is always installed, so a role that allows every resource can list them even while the component is off.
		remedy += " There are none at all unless the component tenants is installed."
	}
	s.doubts = []gate.Doubt{{Reason: gate.NotProven, Message: "these are the namespace's own records, since you may not list " + v1alpha1.InFlightOperationResource,
		Remedy: remedy}}
	return nil
}

// watchOperations follows what the snapshot was read from, and reports why a watch ended. It may call handle from several goroutines.
func (s *snapshot) watchOperations(ctx context.Context, handle func(cluster.OperationEvent)) <-chan error {
	ended := make(chan error, 1+len(s.tenantVersions))
	if s.tenantVersions == nil {
		go func(version string) { ended <- s.client.WatchOperations(ctx, version, handle) }(s.version)
	}
	for namespace, version := range s.tenantVersions {
		go func() { ended <- s.client.WatchTenantRecords(ctx, namespace, version, handle) }()
	}
	return ended
}

// forbidden returns the error if it says that the user lacks a right, and else nil.
func forbidden(err error) *cluster.Error {
	if failed, ok := errors.AsType[*cluster.Error](err); ok && failed.Forbidden {
		return failed
	}
	return nil
}
