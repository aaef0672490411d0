package permit

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

func TestAskingAgainGivesTheOpenPermitAndThenANewOne(t *testing.T) {
	g := NewWithT(t)
	spec := v1alpha1.MaintenancePermitSpec{Node: "n1", Holder: "night"}
	first, isNew := Ask(nil, spec)
	g.Expect(isNew).To(BeTrue())
	g.Expect(first.Name).To(MatchRegexp(`^n1-[0-9a-f]{10}-1$`))

	for phase, wantNew := range map[v1alpha1.PermitPhase]bool{
		"": false, v1alpha1.PermitWaiting: false, v1alpha1.PermitGranted: false, v1alpha1.PermitRecovering: true, v1alpha1.PermitCompleted: true,
	} {
		first.Status.Phase = phase
		got, isNew := Ask([]v1alpha1.MaintenancePermit{*first}, spec)
		g.Expect(isNew).To(Equal(wantNew), "phase %q", phase)
		g.Expect(got.Name != first.Name).To(Equal(wantNew), "phase %q", phase)
	}

	first.Status.Phase, first.Spec.Released = v1alpha1.PermitGranted, true
	g.Expect(Granted(first)).To(BeFalse())
	second, _ := Ask([]v1alpha1.MaintenancePermit{*first}, spec)
	g.Expect(second.Name).To(Equal(strings.TrimSuffix(first.Name, "1") + "2"))

	other, isNew := Ask([]v1alpha1.MaintenancePermit{*second}, v1alpha1.MaintenancePermitSpec{Node: "n1", Holder: "day"})
	g.Expect(isNew).To(BeTrue())
	g.Expect(other.Name).NotTo(BeElementOf(first.Name, second.Name))
}

func TestTheLongestNodeNameGivesALegalName(t *testing.T) {
	node := strings.Repeat("a", maxNodeInName-1) + "." + strings.Repeat("b", 53)
	p, _ := Ask(nil, v1alpha1.MaintenancePermitSpec{Node: node, Holder: "Ann <ann@example.com>"})
	NewWithT(t).Expect(validation.IsDNS1123Subdomain(p.Name)).To(BeEmpty())
}

func TestOnlyTheAnnotationMarksANodeFinished(t *testing.T) {
	g := NewWithT(t)
	permits := []v1alpha1.MaintenancePermit{{Spec: v1alpha1.MaintenancePermitSpec{Node: "n1", Holder: "night", Released: true}}}
	g.Expect(Finished(permits, "n1", "night")).To(BeFalse())
	permits[0].Annotations = map[string]string{v1alpha1.AnnotationFinished: "true"}
	g.Expect(Finished(permits, "n1", "night")).To(BeTrue())
	g.Expect(Finished(permits, "n1", "day")).To(BeFalse())
	g.Expect(Finished(permits, "n2", "night")).To(BeFalse())
}
