package e2e

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/kustomize"
	"github.com/inflightops/inflightops/test/controlplane"
)

// movedNamespace is not the default, to show that every component follows the operator.
const movedNamespace = "platform"

// installEverything applies the operator with every component, and returns its Deployment.
func installEverything(t *testing.T, c *controlplane.Cluster) *appsv1.Deployment {
	t.Helper()
	g := NewWithT(t)
	dir := t.TempDir()
	g.Expect(os.CopyFS(dir, kustomize.FS)).To(Succeed())
	components, err := os.ReadDir(filepath.Join(dir, "components"))
	g.Expect(err).NotTo(HaveOccurred())
	kustomization := []byte("namespace: " + movedNamespace + "\nresources: [operator]\ncomponents:\n")
	for _, component := range components {
		kustomization = fmt.Appendln(kustomization, "- components/"+component.Name())
	}
	g.Expect(os.WriteFile(filepath.Join(dir, "kustomization.yaml"), kustomization, 0o600)).To(Succeed())
	c.Apply(t, "testdata/prometheus-operator.yaml", dir)

	deployment := &appsv1.Deployment{}
	g.Expect(c.Client.Get(t.Context(), client.ObjectKey{Namespace: movedNamespace, Name: controlplane.OperatorName}, deployment)).To(Succeed())
	return deployment
}

// startAsDeployed runs a manager with the Deployment's own flags and settings, but for listening on loopback.
func startAsDeployed(t *testing.T, c *controlplane.Cluster, deployment *appsv1.Deployment) *controlplane.Manager {
	t.Helper()
	args := slices.DeleteFunc(slices.Clone(deployment.Spec.Template.Spec.Containers[0].Args), func(arg string) bool {
		return strings.Contains(arg, "-bind-address=")
	})
	var env []string
	for _, setting := range deployment.Spec.Template.Spec.Containers[0].Env {
		if setting.ValueFrom == nil {
			env = append(env, setting.Name+"="+setting.Value)
		}
	}
	return c.StartManager(t, controlplane.ManagerOptions{Namespace: deployment.Namespace, Env: env, Args: append(args, "--metrics-secure=true")})
}

func TestInstalledPodPassesRestrictedPodSecurity(t *testing.T) {
	g := NewWithT(t)
	c := ownCluster(t)
	template := installEverything(t, c).Spec.Template
	admit := func(spec corev1.PodSpec) error {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: movedNamespace, Name: "manager"}, Spec: spec}
		return c.Client.Create(t.Context(), pod, client.DryRunAll)
	}
	g.Expect(admit(template.Spec)).To(Succeed())

	template.Spec.SecurityContext = nil
	g.Expect(admit(template.Spec)).To(MatchError(ContainSubstring(`violates PodSecurity "restricted`)))
}

func TestInstalledComponentsSelectTheManagerAndItsPorts(t *testing.T) {
	g := NewWithT(t)
	c := ownCluster(t)
	deployment := installEverything(t, c)
	pod, container := deployment.Spec.Template, deployment.Spec.Template.Spec.Containers[0]
	var (
		service corev1.Service
		policy  networkingv1.NetworkPolicy
		budget  policyv1.PodDisruptionBudget
	)
	g.Expect(c.Client.Get(t.Context(), client.ObjectKey{Namespace: movedNamespace, Name: "ifo-metrics"}, &service)).To(Succeed())
	g.Expect(c.Client.Get(t.Context(), client.ObjectKeyFromObject(deployment), &policy)).To(Succeed())
	g.Expect(c.Client.Get(t.Context(), client.ObjectKeyFromObject(deployment), &budget)).To(Succeed())
	for _, selector := range []labels.Set{
		service.Spec.Selector, policy.Spec.PodSelector.MatchLabels, budget.Spec.Selector.MatchLabels,
		pod.Spec.TopologySpreadConstraints[0].LabelSelector.MatchLabels,
	} {
		g.Expect(selector).To(BeEquivalentTo(pod.Labels))
	}
	g.Expect(deployment.Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))

	ports := map[string]int32{}
	for _, port := range container.Ports {
		ports[port.Name] = port.ContainerPort
	}
	metricsPort := ports[service.Spec.Ports[0].TargetPort.StrVal]
	g.Expect(policy.Spec.Ingress[0].Ports[0].Port.IntVal).To(Equal(metricsPort))
	g.Expect(container.Args).To(ContainElement(fmt.Sprint("--metrics-bind-address=:", metricsPort)))
	for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe} {
		g.Expect(container.Args).To(ContainElement(fmt.Sprint("--health-probe-bind-address=:", ports[probe.HTTPGet.Port.StrVal])))
	}
}

func TestInstalledManagersPassTheirProbesAndHandOver(t *testing.T) {
	g := NewWithT(t)
	c := ownCluster(t)
	deployment := installEverything(t, c)
	holder := func() string {
		return c.Kubectl(t, "get", "lease", "21f1c3a5.ifo.kubevirt.io", "-n", movedNamespace, "--ignore-not-found", "-o", "jsonpath={.spec.holderIdentity}")
	}
	leader := startAsDeployed(t, c, deployment)
	g.Eventually(holder).ShouldNot(BeEmpty())
	first := holder()

	// A rolling update goes on only if the standby is ready too.
	standby := startAsDeployed(t, c, deployment)
	container := deployment.Spec.Template.Spec.Containers[0]
	for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe} {
		g.Expect(controlplane.Get(t.Context(), "http://"+standby.ProbeAddress+probe.HTTPGet.Path)).To(Equal("ok"))
	}

	stopped := leader.Stop(t)
	g.Expect(stopped.Code).To(BeZero())
	g.Expect(holder()).NotTo(Equal(first), "the lock is given up, not left to expire")
	g.Eventually(holder).ShouldNot(BeEmpty())
	g.Expect(stopped.Stderr).NotTo(BeEmpty())
	for line := range strings.Lines(stopped.Stderr) {
		g.Expect(json.Valid([]byte(line))).To(BeTrue(), "the log line %q is not JSON", line)
	}
}

func TestInstalledMetricsNeedTheReaderRoleAndFeedEveryQuery(t *testing.T) {
	g := NewWithT(t)
	c := ownCluster(t)
	manager := startAsDeployed(t, c, installEverything(t, c))
	// As the ServiceMonitor does, accept the certificate that the manager signed for itself.
	scraper := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	scrape := func(token string) (string, error) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+manager.MetricsAddress+"/metrics", http.NoBody)
		g.Expect(err).NotTo(HaveOccurred())
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := scraper.Do(request)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return response.Status + "\n" + string(body), err
	}
	g.Eventually(scrape).WithArguments("").Should(HavePrefix("401"))
	g.Expect(scrape(c.As(t, movedNamespace, "stranger").Config.BearerToken)).To(HavePrefix("403"))

	// One operation stalls, one ends and one rule fails, so that every metric has a series.
	c.ApplyYAML(t, `
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: self}
spec:
  target: {group: ifo.kubevirt.io, version: v1alpha1, resource: operationrulesets}
  rules:
  - {operation: Stalling, expression: "true", stallAfter: 1s}
  - {operation: Ending, expression: "!has(object.metadata.labels.done)", outcomeExpression: "'Succeeded'"}
  - {operation: Failing, expression: "object.missing"}`)
	g.Eventually(func() string { return c.Kubectl(t, "get", "ifos") }).Should(ContainSubstring("Ending"))
	c.Kubectl(t, "label", "ors", "self", "done=yes")
	// Likewise one permit is overdue, on a node that has not come back, and one waits.
	c.ApplyYAML(t, `
{apiVersion: v1, kind: Node, metadata: {name: n1}}
---
{apiVersion: ifo.kubevirt.io/v1alpha1, kind: MaintenancePermit, metadata: {name: overdue}, spec: {node: n1, holder: a, force: true, reason: test, duration: 1s}}
---
{apiVersion: ifo.kubevirt.io/v1alpha1, kind: MaintenancePermit, metadata: {name: waiting}, spec: {node: absent, holder: a}}`)

	queries := c.Kubectl(t, "get", "-n", movedNamespace, "prometheusrule/ifo-manager", "configmap/ifo-dashboard", "-o", "json")
	names := regexp.MustCompile(`\bifo_\w+`).FindAllString(queries, -1)
	g.Expect(names).NotTo(BeEmpty())
	token := c.As(t, movedNamespace, "ifo-metrics-reader").Config.BearerToken
	for _, name := range names {
		g.Eventually(scrape).WithArguments(token).Should(MatchRegexp(`(?m)^` + name + `[{ ]`))
	}
}
