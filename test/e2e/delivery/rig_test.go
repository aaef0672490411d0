// Package delivery tests the ways in which the operator reaches a cluster: its image, its charts and its overlays.
package delivery

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/inflightops/inflightops/kustomize"
	"github.com/inflightops/inflightops/test/controlplane"
)

func TestMain(m *testing.M) {
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	os.Exit(m.Run())
}

var (
	operatorChart = controlplane.Path("charts/inflightops")
	crdChart      = controlplane.Path("charts/inflightops-crds")
)

// everyOption returns every key that the chart's values share with `operator` in ifoctl.yaml. Its strings could be taken for other types.
func everyOption(t *testing.T) string {
	t.Helper()
	entries, err := kustomize.FS.ReadDir("components")
	controlplane.Must(t, err, "listing the components")
	var components []string
	for _, entry := range entries {
		components = append(components, entry.Name())
	}
	return "components: [" + strings.Join(components, ", ") + `]
evictionGate: {failClosed: true}
settings: {MAX_ACTIVE_IFOS: 2000000, DEBOUNCE_THRESHOLD: 10, RETAIN_COMPLETED_IFOS: true, OPERATOR_VERSION: "1.10"}
resources: {requests: {cpu: 1, ephemeral-storage: 10Mi}, limits: {memory: 1Gi}}
nodeSelector: {node-role.kubernetes.io/infra: "", dedicated: "true", rack: "010", spot: "no"}
tolerations:
- {key: dedicated, value: "true", effect: NoSchedule}
- {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 0}
priorityClassName: system-cluster-critical
imagePullSecrets: [{name: registry}, {name: "123"}]
`
}

const policies = `policies:
- name: "1"
- name: workers
  nodeSelector: {matchLabels: {pool: "on"}}
  maxUnavailable: 2
  windows: [{schedule: "0 22 * * 1-5", duration: 6h, timeZone: Europe/Oslo}]
`

func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
}

func writeFile(t *testing.T, file, content string) string {
	t.Helper()
	controlplane.Must(t, os.MkdirAll(filepath.Dir(file), 0o755), "making a folder")
	controlplane.Must(t, os.WriteFile(file, []byte(content), 0o644), "writing "+file)
	return file
}

func valuesFlag(t *testing.T, values string) string {
	t.Helper()
	return "--values=" + writeFile(t, filepath.Join(t.TempDir(), "values.yaml"), values)
}

// templateArgs render a chart for the oldest Kubernetes that it accepts.
func templateArgs(t *testing.T, chart, namespace, values string) []string {
	t.Helper()
	return []string{"template", "ifo", chart, "--kube-version=1.32.0", "--namespace=" + namespace, valuesFlag(t, values)}
}

// renderCharts returns the objects of both charts.
func renderCharts(t *testing.T, helm controlplane.Helm, namespace, values, crdValues string) string {
	t.Helper()
	return controlplane.Output(t, helm.Command(t, nil, templateArgs(t, crdChart, namespace, crdValues)...)) +
		controlplane.Output(t, helm.Command(t, nil, templateArgs(t, operatorChart, namespace, values)...))
}

// renderEnvironment builds and renders an environment that has these keys.
func renderEnvironment(t *testing.T, keys string) string {
	t.Helper()
	build := exec.Command(controlplane.Binary(t, "ifoctl"), "build")
	build.Dir = t.TempDir()
	writeFile(t, filepath.Join(build.Dir, "ifoctl.yaml"),
		"apiVersion: ifo.kubevirt.io/v1alpha1\nkind: Project\nenvironments:\n- name: prod\n"+indent(keys))
	controlplane.Output(t, build)
	return renderFolder(t, filepath.Join(build.Dir, "kustomize/overlays/prod"))
}

func renderFolder(t *testing.T, dir string) string {
	t.Helper()
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), dir)
	controlplane.Must(t, err, "rendering "+dir)
	manifests, err := resources.AsYaml()
	controlplane.Must(t, err, "rendering "+dir)
	return string(manifests)
}

func identity(object *unstructured.Unstructured) string {
	return path.Join(object.GetKind(), object.GetNamespace(), object.GetName())
}
