package cluster

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/fields"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// AllPermits lists the permits, Completed ones too.
func (c *Client) AllPermits(ctx context.Context) (List[*v1alpha1.MaintenancePermit], error) {
	return list[*v1alpha1.MaintenancePermit](ctx, c, ours(v1alpha1.MaintenancePermitResource), c.bulkTimeout)
}

// Sample returns the first 500, by name, of the Completed operations with that operation name and subject kind.
// No verdict depends on it, so it need not be complete.
func (c *Client) Sample(ctx context.Context, kind, operation string) ([]*v1alpha1.InFlightOperation, error) {
	source := ours(v1alpha1.InFlightOperationResource)
	source.fields = fields.SelectorFromSet(fields.Set{"status.phase": string(v1alpha1.PhaseCompleted), "spec.operation": operation}).String()
	body, err := c.request(source).Param("labelSelector", v1alpha1.LabelSubjectKind+"="+v1alpha1.LabelValue(kind)).Param("limit", "500").DoRaw(ctx)
	var page List[*v1alpha1.InFlightOperation]
	if err == nil {
		err = json.Unmarshal(body, &page)
	}
	if err != nil {
		return nil, explain(err, "list", source)
	}
	return page.Items, nil
}
