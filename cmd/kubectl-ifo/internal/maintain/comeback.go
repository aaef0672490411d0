package maintain

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/poll"
)

// renewalsToTrust is how many Lease renewals show that a kubelet is alive.
// A single one may be its last before a shutdown, or its first after a boot that the node's status does not show yet.
const renewalsToTrust = 2

func ready(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue
	})
}

func (j *job) rebooted(node *corev1.Node) bool {
	id := node.Status.NodeInfo.BootID
	return id != "" && j.notes.BootID != "" && id != j.notes.BootID
}

// awaitReturn waits until the node is alive after the command, and has rebooted if that is expected.
func (j *job) awaitReturn(ctx context.Context) error {
	j.enter(Returning, "")
	node, err := j.awaitLife(ctx, func(node *corev1.Node) string {
		if j.ExpectReboot && j.notes.Step != back && !j.rebooted(node) {
			return "waiting for a new boot ID"
		}
		return ""
	})
	switch {
	case err != nil:
		return err
	case node == nil && j.ExpectReboot:
		return failure("the node was deleted instead of rebooting")
	}
	return j.record(ctx, back)
}

// learnWhetherCommandRan handles a command that an earlier process started but did not see finish.
// A new boot ID shows that it ran. The old boot ID proves nothing until the node is seen alive, since it may be rebooting now.
func (j *job) learnWhetherCommandRan(ctx context.Context) error {
	j.enter(Returning, "an earlier run started the command, and did not see it end")
	var node *corev1.Node
	var err error
	if j.notes.WasReady {
		node, err = j.awaitLife(ctx, func(*corev1.Node) string { return "" })
	} else {
		err = poll.Do(ctx, j.waitingFor, func() error {
			node, err = j.node(ctx)
			return err
		})
	}
	switch {
	case err != nil:
		return err
	case node != nil && !j.rebooted(node):
		j.observer.Noted(j.name, "the node has not rebooted since, so the command is run again")
		j.notes.Step = drained
		return nil
	}
	j.observer.Noted(j.name, "the node has rebooted or gone since, so the command is not run again")
	return j.record(ctx, commandSucceeded)
}

// awaitLife returns the node once it is Ready and alive, and lacks nothing. It returns nil if the node is deleted.
//
// A node reads Ready for about 50 s after it goes down. Only renewals of its Lease, seen from now on, show that it is up.
func (j *job) awaitLife(ctx context.Context, lacks func(*corev1.Node) string) (node *corev1.Node, err error) {
	ctx, cancel := poll.WithTimeout(ctx, "--ready-timeout", j.ReadyTimeout)
	defer cancel()
	var lastRenewal *metav1.MicroTime
	var renewals int
	var bootID string
	err = poll.Until(ctx, j.waitingFor, func() (string, error) {
		// The node is read second, so that it is at least as new as the renewal.
		lease, err := j.Core.CoordinationV1().Leases(corev1.NamespaceNodeLease).Get(ctx, j.name, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return "", err
		}
		if err == nil && !lease.Spec.RenewTime.Equal(lastRenewal) {
			if lastRenewal != nil {
				renewals++
			}
			lastRenewal = lease.Spec.RenewTime
		}
		if node, err = j.node(ctx); node == nil || err != nil {
			return "", err
		}
		if !ready(node) || bootID != node.Status.NodeInfo.BootID {
			renewals, bootID = 0, node.Status.NodeInfo.BootID
		}
		switch lacking := lacks(node); {
		case lacking != "":
			return lacking, nil
		case !ready(node):
			return "waiting for the node to be Ready", nil
		case renewals < renewalsToTrust:
			return "waiting for the kubelet to renew its Lease", nil
		}
		return "", nil
	})
	return node, err
}
