package permits

import (
	"context"
	"fmt"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/poll"
	"github.com/inflightops/inflightops/internal/permit"
)

// Acquire waits for a grant. If it fails, it withdraws the request, and returns the permit as last seen if there was one.
func (c *Client) Acquire(ctx context.Context, spec v1alpha1.MaintenancePermitSpec, trouble Trouble, show Show) (*Permit, error) {
	// The first request is not repeated, so that a wrong kubeconfig is an error at once.
	existing, err := c.List(ctx, spec.Node, spec.Holder)
	if err != nil {
		return nil, err
	}
	open := permit.Open(existing, spec.Node, spec.Holder)
	heldBefore := len(open) > 0 && permit.Granted(open[0])

	var p *Permit
	err = poll.Do(ctx, func(message string) { show("", message) }, func() error {
		asked, err := c.Ask(ctx, Request{Spec: spec})
		if err == nil {
			p = asked
		}
		return err
	})
	if err == nil && !permit.Granted(p) {
		p, err = c.Follow(ctx, spec.Holder, trouble).AwaitGrant(ctx, p, show)
	}
	if err == nil || heldBefore {
		return p, err
	}
	if failed := c.withdrawAtLast(ctx, spec.Node, spec.Holder); failed != nil && p != nil {
		return p, fmt.Errorf("%w. The request is still in the queue (%v): withdraw it with `kubectl delete permit %s`", err, failed, p.Name) //nolint:errorlint // The first error decides the exit code.
	}
	return p, err
}

// withdrawAtLast is Withdraw for a caller that is about to exit. It keeps trying for a few seconds, even if ctx has ended.
func (c *Client) withdrawAtLast(ctx context.Context, node, holder string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), poll.Overtime)
	defer cancel()
	return poll.Do(ctx, func(string) {}, func() error { return c.Withdraw(ctx, node, holder) })
}

// Released is what ReleaseNode did.
type Released struct {
	// Permits are the holder's that had not completed: those released now, and those that were still recovering.
	Permits []*Permit
	// Others are other holders' open permits for the node.
	Others []*Permit
}

// ReleaseNode releases every permit that the holder has for the node.
func (c *Client) ReleaseNode(ctx context.Context, node, holder string) (Released, error) {
	all, err := c.List(ctx, node, "")
	if err != nil {
		return Released{}, err
	}
	var released Released
	for i := range all {
		p := &all[i]
		switch {
		case permit.Phase(p) == v1alpha1.PermitCompleted:
		case p.Spec.Holder == holder:
			if err := c.Release(ctx, p, false); err != nil {
				return released, err
			}
			if p, err = c.Reread(ctx, p); err != nil {
				return released, err
			}
			if p != nil {
				released.Permits = append(released.Permits, p)
			}
		case !permit.Released(p):
			released.Others = append(released.Others, p)
		}
	}
	return released, nil
}
