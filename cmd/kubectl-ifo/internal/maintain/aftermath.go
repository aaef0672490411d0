package maintain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/poll"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit/schedule"
)

// awaitOperations waits for the operations on the node that have begun since the cordon, such as a VM's evacuation.
//
// Older ones were there when the permit was granted. Those that do not name the node, such as storage
// that has lost the replica on it, may be waiting for the node to come back.
func (j *job) awaitOperations(ctx context.Context) error {
	var busy bool
	err := j.unlessDown(ctx, func() (string, error) {
		report := j.InFlight(ctx, j.name)
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		if busy = report.Verdict == gate.Busy; report.Verdict == gate.CannotTell {
			return "cannot tell whether the drain left anything in flight: " + report.Doubts[0].Message, nil
		}
		var started []string
		for _, op := range report.Blockers {
			if j.startedByDrain(op) {
				started = append(started, op.Spec.Operation+" on "+gate.SubjectRef(op).String())
			}
		}
		return pending("waiting for ", started), nil
	})
	if gaveUp, ok := errors.AsType[*poll.GaveUp](err); ok && !busy {
		gaveUp.Unsure = true
	}
	return err
}

func (j *job) startedByDrain(op *v1alpha1.InFlightOperation) bool {
	return !op.CreationTimestamp.Time.Before(j.notes.Cordoned) &&
		(slices.Contains(op.Status.Nodes, j.name) || slices.Contains(op.Status.PartialNodes, j.name))
}

// awaitDetach waits until the node has no volumes attached but those of the pods that stay on it.
// If it went down first, the evicted pods could not start elsewhere until it was back.
func (j *job) awaitDetach(ctx context.Context) error {
	var attachments []storagev1.VolumeAttachment
	// They cannot be selected by node, so they are listed once and then read one by one.
	err := poll.Do(ctx, j.waitingFor, func() error {
		all, err := j.Core.StorageV1().VolumeAttachments().List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		attachments = slices.DeleteFunc(all.Items, func(a storagev1.VolumeAttachment) bool {
			return a.Spec.NodeName != j.name || a.Spec.Source.PersistentVolumeName == nil
		})
		return nil
	})
	if len(attachments) == 0 || err != nil {
		return err
	}
	return j.unlessDown(ctx, func() (string, error) {
		inUse, err := j.volumesInUse(ctx)
		if err != nil {
			return "", err
		}
		var attached []string
		for _, attachment := range attachments {
			volume := *attachment.Spec.Source.PersistentVolumeName
			if inUse.Has(volume) {
				continue
			}
			if _, err := j.Core.StorageV1().VolumeAttachments().Get(ctx, attachment.Name, metav1.GetOptions{}); err == nil {
				attached = append(attached, volume)
			} else if !apierrors.IsNotFound(err) {
				return "", err
			}
		}
		return pending("waiting for volumes to detach: ", attached), nil
	})
}

// volumesInUse returns the PersistentVolumes of the pods that are still on the node.
func (j *job) volumesInUse(ctx context.Context) (sets.Set[string], error) {
	pods, err := j.Core.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("spec.nodeName", j.name).String()})
	if err != nil {
		return nil, err
	}
	inUse := sets.New[string]()
	for i := range pods.Items {
		pod := &pods.Items[i]
		for _, name := range claims(pod) {
			claim, err := j.Core.CoreV1().PersistentVolumeClaims(pod.Namespace).Get(ctx, name, metav1.GetOptions{})
			if err == nil {
				inUse.Insert(claim.Spec.VolumeName)
			} else if !apierrors.IsNotFound(err) {
				return nil, err
			}
		}
	}
	return inUse, nil
}

func claims(pod *corev1.Pod) (names []string) {
	for _, volume := range pod.Spec.Volumes {
		switch {
		case volume.PersistentVolumeClaim != nil:
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		case volume.Ephemeral != nil:
			names = append(names, pod.Name+"-"+volume.Name)
		}
	}
	return names
}

// unlessDown repeats attempt until it succeeds or the node is down. Nothing can finish there, and the command may be its repair.
// Not being Ready is not enough: the traffic of an evacuation can itself make a node miss its heartbeats.
func (j *job) unlessDown(ctx context.Context, attempt poll.Attempt) error {
	return poll.Until(ctx, j.waitingFor, func() (string, error) {
		if node, err := j.existingNode(ctx); err != nil || schedule.Down(node, j.Now()) {
			return "", err
		}
		return attempt()
	})
}

// pending names the first few things that are waited for, or returns "" if there are none.
func pending(prefix string, names []string) string {
	const most = 3
	switch {
	case len(names) == 0:
		return ""
	case len(names) > most:
		return fmt.Sprintf("%s%s and %d more", prefix, strings.Join(names[:most], ", "), len(names)-most)
	}
	return prefix + strings.Join(names, ", ")
}
