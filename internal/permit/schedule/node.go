package schedule

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
)

// Taint is a new list of taints for a node. Only ours differs from the list that the node has.
type Taint struct {
	Node   *corev1.Node
	Taints []corev1.Taint
}

// Slim returns a copy of the node with only what Decide reads.
func Slim(node *corev1.Node) *corev1.Node {
	slim := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: node.Name, UID: node.UID, ResourceVersion: node.ResourceVersion, CreationTimestamp: node.CreationTimestamp, Labels: node.Labels,
		},
		Spec:   corev1.NodeSpec{Unschedulable: node.Spec.Unschedulable, Taints: node.Spec.Taints},
		Status: corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{BootID: node.Status.NodeInfo.BootID}},
	}
	if parked(node) {
		slim.Annotations = map[string]string{v1alpha1.AnnotationParked: "true"}
	}
	c := readiness(node)
	slim.Status.Conditions = []corev1.NodeCondition{{Type: c.Type, Status: c.Status, Reason: c.Reason, LastTransitionTime: c.LastTransitionTime}}
	return slim
}

// neverReported is the reason that kube-controller-manager gives a node whose kubelet has never posted a status.
const neverReported = "NodeStatusNeverUpdated"

func readiness(node *corev1.Node) corev1.NodeCondition {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition
		}
	}
	return corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, Reason: neverReported, LastTransitionTime: node.CreationTimestamp}
}

func ready(node *corev1.Node) bool {
	return readiness(node).Status == corev1.ConditionTrue
}

// downAfter distinguishes a node that has failed from one that has only missed some heartbeats.
const downAfter = 5 * time.Minute

// Down reports whether the node has not been Ready for 5 minutes. Before that, its pods may well be running.
func Down(node *corev1.Node, now time.Time) bool {
	return !ready(node) && now.Sub(readiness(node).LastTransitionTime.Time) >= downAfter
}

// neverReady recognises a node that is still joining. A kubelet registers its node with Ready=False already set,
// so a node that has never left that state last changed just before it was created.
func neverReady(node *corev1.Node) bool {
	c := readiness(node)
	lead := node.CreationTimestamp.Sub(c.LastTransitionTime.Time)
	return c.Status == corev1.ConditionUnknown && c.Reason == neverReported ||
		c.Status == corev1.ConditionFalse && lead >= 0 && lead <= time.Minute
}

func parked(node *corev1.Node) bool {
	value, set := node.Annotations[v1alpha1.AnnotationParked]
	return set && value != "false"
}

func ours(taint corev1.Taint) bool {
	return taint.Key == v1alpha1.TaintMaintenance && taint.Effect == corev1.TaintEffectNoSchedule
}

// taintedAt returns when our taint was put on the node, in Unix seconds: 0 if the taint does not say, and -1 if there is none.
func taintedAt(node *corev1.Node) int64 {
	switch i := slices.IndexFunc(node.Spec.Taints, ours); {
	case i < 0:
		return -1
	case node.Spec.Taints[i].TimeAdded == nil:
		return 0
	default:
		return node.Spec.Taints[i].TimeAdded.Unix()
	}
}

// closedToPods reports whether no new pod can be scheduled on a node that was reserved at the given time. A taint from
// before the reservation does not count: another manager may be about to remove it, and only a new write to the node makes
// that removal conflict.
func closedToPods(node *corev1.Node, reserved time.Time) bool {
	return permit.Cordoned(node) || taintedAt(node) > reserved.Unix()
}

// adjustTaint puts our taint on the node, or takes it off, as the new state requires.
func (p *planner) adjustTaint(node *corev1.Node) {
	slot := p.next.Slots[node.Name]
	reserved := !slot.Reserved.IsZero()
	i := slices.IndexFunc(node.Spec.Taints, ours)
	if permit.Cordoned(node) || !reserved && !slot.Use.Tainted && p.next.Drying.Node != node.Name {
		if i >= 0 {
			p.plan.Taints = append(p.plan.Taints, Taint{Node: node, Taints: slices.DeleteFunc(slices.Clone(node.Spec.Taints), ours)})
		}
		return
	}

	taint := corev1.Taint{Key: v1alpha1.TaintMaintenance, Effect: corev1.TaintEffectNoSchedule, TimeAdded: new(metav1.Unix(p.Now.Unix(), 0))}
	if slot.Use.Tainted {
		taint.Value = v1alpha1.TaintValueGranted
	}
	switch {
	case reserved && !closedToPods(node, slot.Reserved):
		// Timestamps are stored in whole seconds, so this one is rounded up to come after the reservation.
		taint.TimeAdded.Time = time.Unix(max(p.Now.Unix(), slot.Reserved.Unix()+1), 0)
	case i < 0:
	case node.Spec.Taints[i].Value == taint.Value:
		return
	default:
		taint.TimeAdded = node.Spec.Taints[i].TimeAdded
	}
	p.plan.Taints = append(p.plan.Taints, Taint{Node: node, Taints: append(slices.DeleteFunc(slices.Clone(node.Spec.Taints), ours), taint)})
}
