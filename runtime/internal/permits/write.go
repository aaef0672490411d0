package permits

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/internal/permit/schedule"
)

// act makes a decision from consistent reads, and writes the result. If a proof has ended, all the reads are made after it.
func (c *Controller) act(ctx context.Context, ended proof) (schedule.Plan, error) {
	if len(ended.tickets) > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, ended.expires)
		defer cancel()
	}
	r, err := c.readLive(ctx)
	if err != nil {
		return schedule.Plan{}, err
	}
	r.Proven, c.recent = ended.tickets, recentFacts{}
	plan := c.decide(ctx, r.Input)

	if plan.State != nil {
		if err := c.storeState(ctx, r, *plan.State); err != nil {
			return schedule.Plan{}, fmt.Errorf("storing the slots: %w", err)
		}
		c.events.turnBegun(r.Input, *plan.State)
	}
	// One node or permit that cannot be written must not hold up the others.
	var errs []error
	for _, taint := range plan.Taints {
		errs = append(errs, c.writeTaint(ctx, taint))
	}
	for _, update := range plan.Updates {
		err := c.writeStatus(ctx, update)
		if errs = append(errs, err); err == nil {
			c.Log.Info(update.Status.Message, "permit", update.Permit.Name, "node", update.Permit.Spec.Node, "holder", update.Permit.Spec.Holder, "phase", update.Status.Phase)
			c.metrics.written(update)
			c.events.written(update, r.Nodes[update.Permit.Spec.Node])
		}
	}
	return plan, errors.Join(errs...)
}

// storeState fails if the state is no longer the one that was read.
func (c *Controller) storeState(ctx context.Context, r reading, state schedule.State) error {
	r.slots.Data = map[string]string{slotsKey: state.Encode()}
	if r.slots.ResourceVersion == "" {
		return c.live.Create(ctx, r.slots)
	}
	return c.live.Update(ctx, r.slots)
}

// writeTaint fails if the node has changed since it was read.
func (c *Controller) writeTaint(ctx context.Context, taint schedule.Taint) error {
	patch, err := json.Marshal(map[string]any{
		"metadata": map[string]any{"resourceVersion": taint.Node.ResourceVersion},
		"spec":     map[string]any{"taints": taint.Taints},
	})
	if err == nil {
		err = c.live.Patch(ctx, taint.Node.DeepCopy(), client.RawPatch(types.MergePatchType, patch))
	}
	if err == nil {
		return nil
	}
	err = fmt.Errorf("changing the taints of node %s: %w", taint.Node.Name, err)
	if !lostRace(err) {
		maps.DeleteFunc(c.failedTaints, func(_ string, s setback) bool { return !s.lasts() })
		c.failedTaints[taint.Node.Name], c.recent = setback{err, time.Now()}, recentFacts{}
	}
	return err
}

// writeStatus fails if the permit has changed since it was read.
func (c *Controller) writeStatus(ctx context.Context, update schedule.Update) error {
	changed := update.Permit.DeepCopy()
	update.Status.DeepCopyInto(&changed.Status)
	if err := c.live.Status().Update(ctx, changed); err != nil {
		return fmt.Errorf("writing the status of permit %s: %w", changed.Name, err)
	}
	return nil
}

// lostRace reports whether a write failed only because its object changed first, which is routine.
func lostRace(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) || errors.Is(err, errSlotsMoved)
}
