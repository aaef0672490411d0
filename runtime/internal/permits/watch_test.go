package permits

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

func TestOnlyAWaitingPermitsStatusIsLeftToTheNextPoll(t *testing.T) {
	type request = v1alpha1.MaintenancePermit
	for name, c := range map[string]struct {
		from   v1alpha1.PermitPhase
		change func(*request)
		polled bool
	}{
		"a first answer":            {"", func(p *request) { p.Status.Phase = v1alpha1.PermitWaiting }, true},
		"a new message":             {v1alpha1.PermitWaiting, func(p *request) { p.Status.Message = "Frozen" }, true},
		"a grant":                   {v1alpha1.PermitWaiting, func(p *request) { p.Status.Phase = v1alpha1.PermitGranted }, false},
		"a release":                 {v1alpha1.PermitWaiting, func(p *request) { p.Spec.Released = true }, false},
		"a deletion":                {v1alpha1.PermitWaiting, func(p *request) { p.DeletionTimestamp = new(metav1.Now()) }, false},
		"an eviction":               {v1alpha1.PermitWaiting, func(p *request) { p.Annotations = map[string]string{v1alpha1.AnnotationLastEviction: "now"} }, false},
		"a record that is reopened": {v1alpha1.PermitCompleted, func(p *request) { p.Status.Phase = v1alpha1.PermitWaiting }, false},
		"the message of an old one": {v1alpha1.PermitCompleted, func(p *request) { p.Status.Message = "Done" }, false},
	} {
		before := &request{ObjectMeta: metav1.ObjectMeta{ResourceVersion: "1"}, Status: v1alpha1.MaintenancePermitStatus{Phase: c.from}}
		after := before.DeepCopy()
		after.ResourceVersion = "2"
		c.change(after)
		NewWithT(t).Expect(onlyMessage(before, after)).To(Equal(c.polled), name)
	}
}
