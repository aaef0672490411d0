package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// Source is a whole cluster-scoped resource, for a caller that keeps a copy of it.
type Source[T metav1.Object] struct {
	client   *Client
	resource resource
}

// Sources are the resources that describe maintenance.
type Sources struct {
	Operations Source[*v1alpha1.InFlightOperation]
	// RuleSets are for DecodeRuleSets.
	RuleSets Source[*unstructured.Unstructured]
	Nodes    Source[*corev1.Node]
	Policies Source[*v1alpha1.MaintenancePolicy]
	Permits  Source[*v1alpha1.MaintenancePermit]
}

// Sources makes no request.
func (c *Client) Sources() Sources {
	return Sources{
		Operations: Source[*v1alpha1.InFlightOperation]{c, ours(v1alpha1.InFlightOperationResource)},
		RuleSets:   Source[*unstructured.Unstructured]{c, ours(v1alpha1.OperationRuleSetResource)},
		Nodes:      Source[*corev1.Node]{c, core("nodes")},
		Policies:   Source[*v1alpha1.MaintenancePolicy]{c, ours(v1alpha1.MaintenancePolicyResource)},
		Permits:    Source[*v1alpha1.MaintenancePermit]{c, ours(v1alpha1.MaintenancePermitResource)},
	}
}

// Name returns the resource as RBAC knows it.
func (s Source[T]) Name() string {
	return s.resource.name()
}

// List returns every object.
func (s Source[T]) List(ctx context.Context) (List[T], error) {
	return list[T](ctx, s.client, s.resource, s.client.bulkTimeout)
}

// Version returns the resourceVersion that List would. Selecting one name keeps the server from reading every object.
func (s Source[T]) Version(ctx context.Context) (string, error) {
	probe := s.resource
	probe.fields = "metadata.name=ifo-no-such-object"
	nothing, err := list[*metav1.PartialObjectMetadata](ctx, s.client, probe, s.client.timeout)
	return nothing.Version, err
}

// Replay is ReplayOperations for any resource.
func (s Source[T]) Replay(ctx context.Context, version string, handle func(Event[T])) error {
	_, err := watchOnce(ctx, s.client, s.resource, version, replaySpan, handle)
	return err
}
