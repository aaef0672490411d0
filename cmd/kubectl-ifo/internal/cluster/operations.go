package cluster

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// ManyOperations is the number from which OperationsAgain reads only what has changed. Below it, one request is faster than two.
const ManyOperations = 200

// OperationList is the operations as they stood at one moment.
type OperationList = List[*v1alpha1.InFlightOperation]

func activeOperations() resource {
	source := ours(v1alpha1.InFlightOperationResource)
	source.fields = "status.phase!=" + string(v1alpha1.PhaseCompleted) // One with no phase is Active.
	return source
}

// Operations lists the Active operations, and the Completed ones too if all is set.
func (c *Client) Operations(ctx context.Context, all bool) (OperationList, error) {
	if all {
		return list[*v1alpha1.InFlightOperation](ctx, c, ours(v1alpha1.InFlightOperationResource), c.bulkTimeout)
	}
	return c.OperationsThen(ctx, func() {})
}

// OperationsThen lists the Active operations, and calls arriving when the first byte of the answer has come.
// By then the server has chosen the moment that the list shows, so no later write is in it.
func (c *Client) OperationsThen(ctx context.Context, arriving func()) (OperationList, error) {
	return listThen[*v1alpha1.InFlightOperation](ctx, c, activeOperations(), c.bulkTimeout, arriving)
}

// OperationsAgain returns what a new list of the Active operations would, for about a third of the API server's work.
// The result shares objects with earlier.
//
// A consistent list of metadata says which version of which operation exists. Their content comes from earlier, or from
// a watch that starts there. If any one version is not found, it lists them all, so a watch that is behind hides nothing.
func (c *Client) OperationsAgain(ctx context.Context, earlier OperationList) (OperationList, error) {
	if len(earlier.Items) >= ManyOperations {
		if current, ok := c.updateOperations(ctx, earlier); ok {
			return current, nil
		}
	}
	return c.Operations(ctx, false)
}

// objectVersion names one state of one object.
type objectVersion struct {
	uid     types.UID
	version string
}

func (c *Client) updateOperations(ctx context.Context, earlier OperationList) (OperationList, bool) {
	source := activeOperations()
	bounded, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	existing, err := c.metadata.Resource(source.GroupVersionResource).List(bounded, metav1.ListOptions{FieldSelector: source.fields})
	// A proxy's stand-in for an answer must not read as an empty list.
	if err != nil || existing.ResourceVersion == "" || existing.Continue != "" {
		return OperationList{}, false
	}

	current := OperationList{Items: make([]*v1alpha1.InFlightOperation, len(existing.Items)), Version: existing.ResourceVersion}
	missing := make(map[objectVersion]int, len(existing.Items))
	for i := range existing.Items {
		missing[objectVersion{existing.Items[i].UID, existing.Items[i].ResourceVersion}] = i
	}
	if len(missing) != len(existing.Items) {
		return OperationList{}, false
	}
	take := func(op *v1alpha1.InFlightOperation) {
		key := objectVersion{op.UID, op.ResourceVersion}
		if i, wanted := missing[key]; wanted {
			current.Items[i] = op
			delete(missing, key)
		}
	}
	for _, op := range earlier.Items {
		take(op)
	}
	if len(missing) > 0 {
		watching, stop := context.WithTimeout(ctx, replaySpan)
		defer stop()
		// The changes are in the server's cache, and come at once. However the watch ends, what is still missing decides.
		_ = c.ReplayOperations(watching, earlier.Version, func(event OperationEvent) {
			if event.Type == watch.Added || event.Type == watch.Modified {
				take(event.Object)
			}
			if len(missing) == 0 {
				stop()
			}
		})
	}
	return current, len(missing) == 0
}
