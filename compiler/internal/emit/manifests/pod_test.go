package manifests

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
)

func podOf(g *WithT, settings config.Pod, components ...config.Component) corev1.PodSpec {
	g.THelper()
	objects := render(g, newResolved(config.Operator{Namespace: "platform", Components: components, Pod: settings}, nil, nil))
	return decode[appsv1.Deployment](g, objects, "Deployment/platform/ifo-manager").Spec.Template.Spec
}

func TestPodSettingsAddToWhatThePodHas(t *testing.T) {
	g := NewWithT(t)
	toleration := corev1.Toleration{Key: "dedicated", Value: "true"}
	settings := config.Pod{
		Resources:         config.Resources{Limits: config.Amounts{Memory: new(resource.MustParse("1Gi"))}},
		NodeSelector:      map[string]string{"infra": "", "spot": "no"},
		Tolerations:       []corev1.Toleration{toleration},
		PriorityClassName: "high",
		ImagePullSecrets:  []config.PullSecret{{Name: "registry"}},
	}

	want := podOf(g, config.Pod{}, "permits")
	g.Expect(want.Tolerations).To(ConsistOf(HaveField("Key", "ifo.kubevirt.io/maintenance")))
	want.Tolerations = append(want.Tolerations, toleration)
	want.Containers[0].Resources.Limits[corev1.ResourceMemory] = resource.MustParse("1Gi")
	want.NodeSelector = map[string]string{corev1.LabelOSStable: "linux", "infra": "", "spot": "no"}
	want.PriorityClassName, want.ImagePullSecrets = "high", []corev1.LocalObjectReference{{Name: "registry"}}
	g.Expect(podOf(g, settings, "permits")).To(BeComparableTo(want))

	g.Expect(podOf(g, config.Pod{Tolerations: settings.Tolerations}).Tolerations).To(ConsistOf(toleration))
}
