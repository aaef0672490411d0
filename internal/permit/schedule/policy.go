package schedule

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/clip"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/text"
)

// PolicyStatus returns the status that a policy should have. Only an edit, or a change in the nodes that it selects,
// changes it, so that an idle cluster costs no writes.
func PolicyStatus(object *v1alpha1.MaintenancePolicy, policy *permit.Policy, nodes map[string]*corev1.Node, now time.Time) v1alpha1.MaintenancePolicyStatus {
	selected := 0
	for _, node := range nodes {
		if policy.Selects(node.Labels) {
			selected++
		}
	}
	status := *object.Status.DeepCopy()
	status.ObservedGeneration, status.SelectedNodes, status.MaxUnavailable = object.Generation, int32(selected), int32(policy.Budget(selected))

	condition := metav1.Condition{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonValid,
		Message:            "Selects " + text.Count(selected, "node"),
		ObservedGeneration: object.Generation, LastTransitionTime: metav1.NewTime(now),
	}
	if len(policy.Problems) == 0 {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionStalled)
	} else {
		condition.Reason, condition.Message = v1alpha1.ReasonInvalidPolicy, clip.String(policy.Problems.ToAggregate().Error(), maxMessageBytes)
		stalled := condition
		stalled.Type, condition.Status = v1alpha1.ConditionStalled, metav1.ConditionFalse
		meta.SetStatusCondition(&status.Conditions, stalled)
	}
	meta.SetStatusCondition(&status.Conditions, condition)
	return status
}
