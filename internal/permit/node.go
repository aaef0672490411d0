package permit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// removalTaints are what autoscalers set, in place of a cordon, on a node that they are about to drain.
var removalTaints = []string{"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption"}

// Cordoned reports whether the node is cordoned, or carries an autoscaler's removal taint.
func Cordoned(node *corev1.Node) bool {
	return node.Spec.Unschedulable || slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return slices.Contains(removalTaints, taint.Key)
	})
}

// Evictable reports whether a drain has yet to evict the pod.
// DaemonSet and mirror pods stay, and pods that have finished or are terminating count as gone.
func Evictable(pod *corev1.Pod) bool {
	_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	return !mirror && !finished && pod.DeletionTimestamp == nil && DaemonSetOf(pod) == ""
}

// DaemonSetOf returns the name of the DaemonSet that controls the pod, or "".
func DaemonSetOf(pod *corev1.Pod) string {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == "DaemonSet" {
		return owner.Name
	}
	return ""
}
