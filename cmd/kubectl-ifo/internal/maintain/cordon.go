package maintain

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/permits"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/poll"
	"github.com/inflightops/inflightops/internal/permit"
)

// annotationMaintainedBy on a node names the run that is working on it. Runs that are granted one node take turns by it.
const annotationMaintainedBy = v1alpha1.Group + "/maintained-by"

// fieldManager makes the API server record who owns the cordon. A run cordons by server-side apply, and uncordons by
// applying an empty object, which removes only the fields that it still owns. So a cordon that was there before stays, and
// so does one that someone else has removed and set again.
func (j *job) fieldManager() string {
	return fmt.Sprintf("kubectl-ifo-maintain-%.8x", sha256.Sum256([]byte(j.Permit.Holder)))
}

// apply fails with a conflict if the node has changed since it was read. The UID keeps it from creating a deleted node.
func (j *job) apply(ctx context.Context, node *corev1.Node, fields *corev1ac.NodeApplyConfiguration) (*corev1.Node, error) {
	return j.Core.CoreV1().Nodes().Apply(ctx, fields.WithUID(node.UID).WithResourceVersion(node.ResourceVersion),
		metav1.ApplyOptions{FieldManager: j.fieldManager(), Force: true})
}

// node returns nil if the node has been deleted.
func (j *job) node(ctx context.Context) (*corev1.Node, error) {
	node, err := j.Core.CoreV1().Nodes().Get(ctx, j.name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return node, err
}

func (j *job) existingNode(ctx context.Context) (*corev1.Node, error) {
	node, err := j.node(ctx)
	if err == nil && node == nil {
		return nil, poll.Final(permits.ErrNoSuchNode)
	}
	return node, err
}

// cordon takes this run's turn on the node, and cordons it unless someone has.
func (j *job) cordon(ctx context.Context) error {
	if !j.begun {
		// A node whose pods the flags do not allow to be evicted is better left as it is.
		if _, err := j.podsToEvict(j.admitting, anyPod); err != nil {
			return err
		}
		if err := j.record(j.admitting, cordoning); err != nil {
			return err
		}
	}
	err := poll.Do(ctx, j.waitingFor, func() error {
		node, err := j.existingNode(ctx)
		if err != nil {
			return err
		}
		if node.Annotations[annotationMaintainedBy] != j.Permit.Holder || !node.Spec.Unschedulable {
			if node, err = j.takeTurn(ctx, node); err != nil {
				return err
			}
		}
		j.begun = true
		for _, entry := range node.ManagedFields {
			if entry.Manager == j.fieldManager() && entry.Time != nil && j.notes.Cordoned.IsZero() {
				j.notes.Cordoned = entry.Time.UTC()
			}
		}
		return nil
	})
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
		j.begun = false
		return failure("the cordon was refused: %w", err)
	}
	return err
}

func (j *job) takeTurn(ctx context.Context, node *corev1.Node) (*corev1.Node, error) {
	if rival, err := j.rival(ctx, node); err != nil {
		return nil, err
	} else if rival != nil {
		return nil, poll.Final(startOverError(rival.Spec.Holder + " is working on the node"))
	}
	// From the verdict until the cordon, the taint keeps new pods off the node. If it has neither, new work may have started.
	tainted := slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == v1alpha1.TaintMaintenance })
	if !tainted && !permit.Cordoned(node) && permits.Reason(j.permit) == v1alpha1.ReasonClear {
		return nil, poll.Final(startOverError("new pods may have been scheduled on the node since the grant"))
	}
	if !j.begun && j.admitting.Err() != nil {
		return nil, poll.Final(context.Cause(j.admitting))
	}
	fields := corev1ac.Node(j.name)
	if node.Spec.Unschedulable {
		var err error
		if fields, err = corev1ac.ExtractNode(node, j.fieldManager()); err != nil {
			return nil, poll.Final(err)
		}
	} else {
		fields.WithSpec(corev1ac.NodeSpec().WithUnschedulable(true))
		j.notes.Step, j.notes.Cordoned = cordoning, time.Time{} // An earlier drain no longer counts.
	}
	begunBefore := j.begun
	node, err := j.apply(ctx, node, fields.WithAnnotations(map[string]string{annotationMaintainedBy: j.Permit.Holder}))
	j.begun = begunBefore || !apierrors.IsConflict(err) // A request that got no answer may have been carried out.
	return node, err
}

// rival returns the permit of another holder that is working on the node, or nil.
// The operator grants a node to any number of holders, who share its slot.
func (j *job) rival(ctx context.Context, node *corev1.Node) (*permits.Permit, error) {
	all, err := j.Permits.List(ctx, j.name, "")
	for _, p := range permit.Open(all, j.name, "") {
		_, takesTurns := notesOf(p)
		switch {
		case p.Spec.Holder == j.Permit.Holder:
		case p.Spec.ForEviction:
			// Any grant opens the eviction gate, so that drain need not wait for its own.
			return p, nil
		case permit.Granted(p) && (!takesTurns || p.Spec.Holder == node.Annotations[annotationMaintainedBy]):
			return p, nil
		}
	}
	return nil, err
}

// standBack gives up the permit, and waits until no other holder is working on the node.
func (j *job) standBack(ctx context.Context) error {
	if _, err := j.removeOwnFields(ctx); err != nil {
		return err
	}
	j.begun, j.notes = false, notes{}
	if err := j.withdraw(ctx); err != nil {
		return err
	}
	j.enter(Waiting, "")
	return poll.Until(j.admitting, j.waitingFor, func() (string, error) {
		node, err := j.existingNode(j.admitting)
		if err != nil {
			return "", err
		}
		rival, err := j.rival(j.admitting, node)
		if rival == nil {
			return "", err
		}
		return j.heldBy(rival), nil
	})
}

func (j *job) heldBy(p *permits.Permit) string {
	if p.Spec.ForEviction {
		return fmt.Sprintf("someone else is draining the node, until it is uncordoned or `kubectl ifo release %s --holder %s`", j.name, p.Spec.Holder)
	}
	return fmt.Sprintf("%s holds the node, until `kubectl ifo release %s --holder %s`", p.Spec.Holder, j.name, Quote(p.Spec.Holder))
}

// stillHeld fails unless the permit is still Granted and the node is cordoned.
func (j *job) stillHeld(ctx context.Context) (*corev1.Node, error) {
	node, err := j.existingNode(ctx)
	if err != nil {
		return nil, err
	}
	switch p, err := j.own(ctx); {
	case err != nil:
		return nil, err
	case p == nil || !permit.Granted(p):
		return nil, poll.Final(errRevoked)
	case !node.Spec.Unschedulable:
		return nil, poll.Final(startOverError("someone else has uncordoned the node"))
	}
	return node, nil
}

// uncordon lifts this run's cordon, and returns a remark if the node is not schedulable after that.
func (j *job) uncordon(ctx context.Context) (remark string, err error) {
	// A holder that came later has found the node cordoned, and relies on that.
	err = poll.Until(ctx, j.waitingFor, func() (string, error) {
		all, err := j.Permits.List(ctx, j.name, "")
		for _, p := range permit.Open(all, j.name, "") {
			if _, takesTurns := notesOf(p); permit.Granted(p) && !takesTurns && !p.Spec.ForEviction {
				return "not uncordoning yet: " + j.heldBy(p), nil
			}
		}
		return "", err
	})
	if err != nil {
		return "", err
	}
	switch node, err := j.removeOwnFields(ctx); {
	case err != nil:
		return "", err
	case node == nil:
		return "the node was deleted", nil
	case node.Spec.Unschedulable:
		return "left cordoned: the cordon is someone else's", nil
	}
	return "", nil
}

func (j *job) removeOwnFields(ctx context.Context) (node *corev1.Node, err error) {
	err = poll.Do(ctx, j.waitingFor, func() error {
		if node, err = j.node(ctx); node == nil || err != nil {
			return err
		}
		if slices.ContainsFunc(node.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == j.fieldManager() }) {
			node, err = j.apply(ctx, node, corev1ac.Node(j.name))
		}
		return err
	})
	return node, err
}
