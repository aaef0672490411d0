package eviction

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// The other tests stand in for the Service, so this one follows the path that a real cluster would take.
func TestTheManifestsLeadFromTheWebhookToTheManagersPort(t *testing.T) {
	t.Parallel()
	all := slices.Concat(components, []string{"metrics"})
	reversed := slices.Clone(all)
	slices.Reverse(reversed)

	for namespace, order := range map[string][]string{controlplane.OperatorNamespace: all, operatorNamespace: reversed} {
		g := NewWithT(t)
		rendered, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), controlplane.OperatorKustomization(t, namespace, order...))
		g.Expect(err).NotTo(HaveOccurred())
		read := func(kind, namespace, name string, into any) {
			t.Helper()
			objects := rendered.Resources()
			i := slices.IndexFunc(objects, func(r *resource.Resource) bool {
				return r.GetKind() == kind && r.GetNamespace() == namespace && r.GetName() == name
			})
			g.Expect(i).NotTo(Equal(-1), "there is no %s %s/%s", kind, namespace, name)
			g.Expect(yaml.UnmarshalStrict([]byte(objects[i].MustYaml()), into)).To(Succeed())
		}
		var (
			configuration admissionv1.MutatingWebhookConfiguration
			service       corev1.Service
			deployment    appsv1.Deployment
			policy        networkingv1.NetworkPolicy
		)
		read("MutatingWebhookConfiguration", "", controlplane.EvictionGateName, &configuration)
		called := configuration.Webhooks[0].ClientConfig.Service
		g.Expect(called.Namespace).To(Equal(namespace))
		read("Service", namespace, called.Name, &service)
		read("Deployment", namespace, controlplane.OperatorName, &deployment)
		read("NetworkPolicy", namespace, controlplane.OperatorName, &policy)

		pod, container := deployment.Spec.Template, deployment.Spec.Template.Spec.Containers[0]
		g.Expect(service.Spec.Selector).To(Equal(pod.Labels))
		g.Expect(service.Spec.Ports).To(ConsistOf(HaveField("Port", *called.Port)))
		var port corev1.ContainerPort
		g.Expect(container.Ports).To(ContainElement(HaveField("Name", service.Spec.Ports[0].TargetPort.StrVal), &port))
		g.Expect(container.Args).To(ContainElements("--leader-elect", fmt.Sprint("--eviction-gate-bind-address=:", port.ContainerPort)))
		g.Expect(container.Env).To(ContainElement(corev1.EnvVar{Name: "PERMITS", Value: "true"}))
		g.Expect(policy.Spec.Ingress).To(ContainElement(And(
			HaveField("From", BeEmpty()),
			HaveField("Ports", ConsistOf(HaveField("Port", HaveValue(Equal(intstr.FromInt32(port.ContainerPort)))))),
		)))

		// The root file system is read-only, and the gate needs a temporary folder. An emptyDir would stop kubectl drain.
		g.Expect(container.Env).To(ContainElement(corev1.EnvVar{Name: "TMPDIR", Value: "/dev/shm"}))
		g.Expect(pod.Spec.Volumes).NotTo(ContainElement(HaveField("EmptyDir", Not(BeNil()))))
		g.Expect(pod.Spec.Tolerations).To(ContainElement(
			corev1.Toleration{Key: v1alpha1.TaintMaintenance, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule}))
		g.Expect(container.Lifecycle.PreStop.Sleep.Seconds).To(BeNumerically("<", *pod.Spec.TerminationGracePeriodSeconds))
	}
}
