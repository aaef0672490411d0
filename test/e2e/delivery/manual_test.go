package delivery

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/test/controlplane"
)

// find returns the first group of a pattern in a file of the repository.
func find(t *testing.T, file, pattern string) string {
	t.Helper()
	content, err := os.ReadFile(controlplane.Path(file))
	controlplane.Must(t, err, "reading "+file)
	match := regexp.MustCompile(pattern).FindSubmatch(content)
	if match == nil {
		t.Fatalf("%s has no %s", file, pattern)
	}
	return string(match[1])
}

// environmentIn renders the one environment of a page's ifoctl.yaml.
func environmentIn(t *testing.T, page string) string {
	t.Helper()
	keys := find(t, page, "(?s)# ifoctl.yaml\n.*?- name: production\n  (.*?)```")
	return renderEnvironment(t, strings.ReplaceAll(keys, "\n  ", "\n"))
}

func TestTheInstallPagesExamplesRender(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	const priority = "priorityClassName: system-cluster-critical"
	g.Expect(environmentIn(t, "docs/install.md")).To(ContainSubstring(priority))
	values := find(t, "docs/install.md", "(?s)# values.yaml\n(.*?)```")
	g.Expect(renderCharts(t, controlplane.Helm4, releaseNamespace, values, "")).To(ContainSubstring(priority))
}

func TestTheMigrationGuidesOverridesBringTheOldComponentsBack(t *testing.T) {
	t.Parallel()
	ruleSets := map[string][]string{}
	for _, object := range controlplane.Decode(t, environmentIn(t, "docs/migrating.md")) {
		component, _, _ := unstructured.NestedString(object.Object, "spec", "component")
		ruleSets[component] = append(ruleSets[component], object.GetName())
	}
	NewWithT(t).Expect(ruleSets).To(And(
		HaveKeyWithValue("hco", HaveLen(7)),
		HaveKeyWithValue("cdi", ConsistOf("datavolume-rules")),
		HaveKeyWithValue("kubevirt", ContainElement("vmi-rules")),
	))
}

func TestTheArgoCDExampleKeepsArgoCDsSettingsHoweverItIsUsed(t *testing.T) {
	t.Parallel()
	g, c, dir := NewWithT(t), controlplane.Borrow(t), t.TempDir()
	const example = "examples/gitops/argocd/argocd-cm.yaml"
	c.Kubectl(t, "create", "namespace", "argocd")
	c.Kubectl(t, "apply", "-f", writeFile(t, filepath.Join(dir, "argocd.yaml"), `
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
data: {resource.exclusions: "- kinds: [Endpoints]"}`))
	stored := func() (settings corev1.ConfigMap) {
		g.Expect(c.Client.Get(t.Context(), client.ObjectKey{Namespace: "argocd", Name: "argocd-cm"}, &settings)).To(Succeed())
		return settings
	}
	before := stored()
	for _, flags := range [][]string{{"--validate=false"}, {"--server-side", "--force-conflicts"}} {
		c.Run(t, "kubectl", append([]string{"apply", "--namespace=argocd", "-f", controlplane.Path(example)}, flags...)...)
		g.Expect(stored()).To(Equal(before))
	}

	command := strings.Fields(find(t, example, `# +kubectl (patch .*)`))
	patch := c.Command(t, "kubectl", command...)
	patch.Dir = filepath.Dir(controlplane.Path(example))
	controlplane.Output(t, patch)
	g.Expect(stored()).To(And(HaveField("Labels", before.Labels), HaveField("Data", And(
		HaveKeyWithValue("resource.exclusions", "- kinds: [Endpoints]"),
		HaveKey("resource.customizations.health.ifo.kubevirt.io_OperationRuleSet"),
	))))

	controlplane.Output(t, exec.Command("cp", controlplane.Path(example), dir))
	writeFile(t, filepath.Join(dir, "kustomization.yaml"),
		"resources: [argocd.yaml]\npatches: [{path: argocd-cm.yaml, "+find(t, example, "`(target: .*)`")+"}]")
	rendered := controlplane.Decode(t, c.Kubectl(t, "kustomize", dir))[0]
	g.Expect(rendered.GetAPIVersion()).To(Equal("v1"))
	data, _, _ := unstructured.NestedStringMap(rendered.Object, "data")
	g.Expect(data).To(Equal(stored().Data))
}
