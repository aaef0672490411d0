package schedule_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/permit/schedule"
)

func TestUsageIsWorkedOutFromNodesAndPermits(t *testing.T) {
	var nodes []*corev1.Node
	var permits []*v1alpha1.MaintenancePermit
	add := func(name string, phase v1alpha1.PermitPhase, reason string) *corev1.Node {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"pool": "workers"}}}
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		if nodes = append(nodes, node); phase != "" {
			permits = append(permits, &v1alpha1.MaintenancePermit{Spec: v1alpha1.MaintenancePermitSpec{Node: name},
				Status: v1alpha1.MaintenancePermitStatus{Phase: phase, Conditions: []metav1.Condition{{Type: v1alpha1.ConditionGranted, Reason: reason}}}})
		}
		return node
	}
	add("granted", v1alpha1.PermitGranted, v1alpha1.ReasonClear)
	add("recovering", v1alpha1.PermitRecovering, v1alpha1.ReasonReleased)
	add("checking", v1alpha1.PermitWaiting, v1alpha1.ReasonChecking)
	add("done", v1alpha1.PermitCompleted, v1alpha1.ReasonRecovered)
	add("queued", v1alpha1.PermitWaiting, v1alpha1.ReasonBudgetUsed).Spec.Unschedulable = true
	add("cordoned", "", "").Spec.Unschedulable = true
	add("down", "", "").Status.Conditions[0].Status = corev1.ConditionUnknown
	add("parked", v1alpha1.PermitGranted, v1alpha1.ReasonClear).Annotations = map[string]string{v1alpha1.AnnotationParked: "true"}
	add("other", "", "").Labels = nil

	workers := permit.Parse(&v1alpha1.MaintenancePolicy{Spec: v1alpha1.MaintenancePolicySpec{
		NodeSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"pool": "workers"}}, MaxUnavailable: new(intstr.FromString("50%")),
	}})
	NewWithT(t).Expect(schedule.Usages(nodes, []*permit.Policy{workers}, permits, time.Time{})).To(Equal([]schedule.Usage{
		{Policy: workers, Allowed: 4, Out: []string{"checking", "down", "granted", "recovering"}, Cordoned: []string{"cordoned"}},
		{Allowed: 1, Out: []string{}, Cordoned: []string{}},
	}))
}
