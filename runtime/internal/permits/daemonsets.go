package permits

import (
	"context"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// readDaemonPodDue reports whether a DaemonSet that has no pod on a node should have one. It goes by the spec.
// The status only has totals for all nodes, leaves out a node that is still tainted from its outage, and may lag behind the pods.
func (c *Controller) readDaemonPodDue(ctx context.Context, key string) (bool, error) {
	node, daemonSet, _ := strings.Cut(key, "/")
	namespace, name, _ := strings.Cut(daemonSet, "/")
	var set appsv1.DaemonSet
	if err := c.live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &set); err != nil || set.DeletionTimestamp != nil {
		return false, client.IgnoreNotFound(err)
	}
	// The manager may list nodes, but not get them.
	var nodes corev1.NodeList
	if err := c.live.List(ctx, &nodes, client.MatchingFields{metav1.ObjectNameField: node}); err != nil || len(nodes.Items) == 0 {
		return false, err
	}
	return belongsOn(&corev1.Pod{Spec: set.Spec.Template.Spec}, &nodes.Items[0]), nil
}

// belongsOn reports whether the DaemonSet controller will create the pod on the node, once the node is healthy.
func belongsOn(pod *corev1.Pod, node *corev1.Node) bool {
	if pod.Spec.NodeName != "" && pod.Spec.NodeName != node.Name {
		return false
	}
	// The controller, too, takes an affinity that does not parse for one that does not match.
	matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node)
	return matches && !slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return keepsOut(taint, pod) })
}

func keepsOut(taint corev1.Taint, pod *corev1.Pod) bool {
	switch taint.Key {
	case corev1.TaintNodeUnschedulable, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure:
		// The controller adds tolerations for these.
		return false
	case corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, corev1.TaintNodeNetworkUnavailable, corev1.TaintNodeOutOfService,
		"node.cloudprovider.kubernetes.io/shutdown":
		// These go when the node has recovered.
		return false
	}
	// A server accepts the operators Lt and Gt only if they are turned on.
	const comparisons = true
	return taint.Effect != corev1.TaintEffectPreferNoSchedule && !corev1helpers.TolerationsTolerateTaint(logr.Discard(), pod.Spec.Tolerations, &taint, comparisons)
}
