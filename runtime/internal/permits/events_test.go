package permits

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit/schedule"
)

// One such character would make `kubectl get events -o yaml` fail for everyone.
func TestAnEventEscapesWhatWouldBreakYAML(t *testing.T) {
	recorder := record.NewFakeRecorder(1)
	(&events{all: true, recorder: recorder}).written(schedule.Update{
		Permit: &v1alpha1.MaintenancePermit{
			ObjectMeta: metav1.ObjectMeta{Name: "p"},
			Spec:       v1alpha1.MaintenancePermitSpec{Holder: "a\x7f", Reason: "b\u009b"},
		},
		Status: v1alpha1.MaintenancePermitStatus{Phase: v1alpha1.PermitGranted, Granted: new(metav1.Now())},
	}, &corev1.Node{})
	NewWithT(t).Expect(recorder.Events).To(Receive(Equal(`Normal MaintenanceGranted Permit p of a\x7f was granted: b\u009b`)))
}
