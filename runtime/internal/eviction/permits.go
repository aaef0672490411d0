package eviction

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
)

// noteInterval spaces the writes that keep the gate's permit from lapsing.
const noteInterval = time.Minute

// consultPermits allows an eviction from a draining node if any holder has been granted the node.
// Otherwise it makes sure that the gate has asked for a permit, and refuses with what that permit waits for.
func (g *gate) consultPermits(ctx context.Context, node string, dryRun bool) (answer, error) {
	var permits v1alpha1.MaintenancePermitList
	if err := g.client.List(ctx, &permits, client.MatchingFieldsSelector{Selector: permit.Selector(node, "")}); err != nil {
		return answer{}, fmt.Errorf("listing the permits of node %s: %w", node, err)
	}
	ours, isNew := permit.Ask(permits.Items, v1alpha1.MaintenancePermitSpec{
		Node:        node,
		Holder:      v1alpha1.EvictionHolder,
		Reason:      "a drainer is evicting the node's pods",
		ForEviction: true,
	})
	if !isNew && !dryRun {
		g.noteEviction(ctx, ours)
	}

	switch open := permit.Open(permits.Items, node, ""); {
	case len(open) > 0 && permit.Granted(open[0]):
		if !dryRun {
			g.grantOfNode.Set(node, open[0].Name, hintLifetime)
		}
		return answer{outcome: outcomeGranted}, nil
	case isNew && dryRun:
		return answer{outcomeHeld, fmt.Sprintf("node %s has no maintenance permit, and a dry run asks for none", node)}, nil
	case isNew:
		// A drain evicts many pods at once, through every replica. They all choose the same name.
		if err := g.client.Create(ctx, ours); client.IgnoreAlreadyExists(err) != nil {
			return answer{}, fmt.Errorf("asking for a permit for node %s: %w", node, err)
		}
	}
	waitsFor := cmp.Or(ours.Status.Message, "the operator has not answered yet")
	return answer{outcomeHeld, fmt.Sprintf("node %s is waiting for maintenance permit %s: %s", node, ours.Name, waitsFor)}, nil
}

// stillGranted reads the permit that last allowed an eviction on the node. A get is as current as a list and much quicker,
// since a consistent list waits up to 100 ms for the API server's watch cache. If in doubt, the caller lists.
func (g *gate) stillGranted(ctx context.Context, node string) bool {
	name, found := g.grantOfNode.Get(node)
	if !found {
		return false
	}
	var stored v1alpha1.MaintenancePermit
	err := g.client.Get(ctx, client.ObjectKey{Name: name.(string)}, &stored)
	return err == nil && stored.Spec.Node == node && permit.Granted(&stored)
}

// noteEviction tells the permit controller that the drainer is still there.
// A failure does not change the answer, and a later eviction tries again.
func (g *gate) noteEviction(ctx context.Context, ours *v1alpha1.MaintenancePermit) {
	now := g.clock.Now()
	if now.Sub(permit.LastEviction(ours)) <= noteInterval {
		return
	}
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, v1alpha1.AnnotationLastEviction, now.UTC().Format(time.RFC3339))
	if err := g.client.Patch(ctx, ours.DeepCopy(), client.RawPatch(types.MergePatchType, patch)); client.IgnoreNotFound(err) != nil {
		log.FromContext(ctx).Error(err, "Cannot record the time of an eviction on the permit", "permit", ours.Name)
	}
}
