package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// rulesRepository is the folder of a platform team's repository, outside this one.
type rulesRepository string

// newRulesRepository returns a repository with one environment, prod, that has these further keys.
func newRulesRepository(t *testing.T, environment string) rulesRepository {
	t.Helper()
	r := rulesRepository(t.TempDir())
	r.setEnvironment(t, environment)
	return r
}

func (r rulesRepository) path(name string) string { return filepath.Join(string(r), name) }

func (r rulesRepository) overlay() string { return r.path("kustomize/overlays/prod") }

func (r rulesRepository) write(t testing.TB, name, content string) {
	t.Helper()
	controlplane.Must(t, os.MkdirAll(filepath.Dir(r.path(name)), 0o777), "making a folder")
	controlplane.Must(t, os.WriteFile(r.path(name), []byte(content), 0o666), "writing "+name)
}

func (r rulesRepository) setEnvironment(t testing.TB, keys string) {
	t.Helper()
	r.write(t, "ifoctl.yaml", "apiVersion: ifo.kubevirt.io/v1alpha1\nkind: Project\nenvironments:\n- name: prod\n  "+strings.ReplaceAll(keys, "\n", "\n  "))
}

func (r rulesRepository) setRuleSet(t *testing.T, name, spec string) {
	t.Helper()
	r.write(t, "rules/team/"+name+".yaml", gitopsRuleSet(name, spec))
}

func (r rulesRepository) ifoctl(t testing.TB, args ...string) {
	t.Helper()
	r.run(t, controlplane.Binary(t, "ifoctl"), args...)
}

func (r rulesRepository) run(t testing.TB, binary string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Dir = string(r)
	controlplane.Output(t, cmd)
}

// installWithKubectl takes the steps that docs/gitops.md gives for a first install.
func (r rulesRepository) installWithKubectl(t *testing.T, c *controlplane.Cluster, overlay string) {
	t.Helper()
	c.Kubectl(t, "apply", "-k", r.path("kustomize/crd"))
	awaitEstablished(t, c, "crd/operationrulesets.ifo.kubevirt.io", "crd/maintenancepolicies.ifo.kubevirt.io")
	c.Kubectl(t, "apply", "-k", overlay)
}

// awaitEstablished first waits for the names to be accepted. Until then the conditions are null, and a wait for one of them fails.
func awaitEstablished(t *testing.T, c *controlplane.Cluster, crds ...string) {
	t.Helper()
	for _, condition := range []string{"jsonpath={.status.acceptedNames.singular}", "condition=Established"} {
		c.Kubectl(t, append([]string{"wait", "--timeout=2m", "--for=" + condition}, crds...)...)
	}
}

func gitopsRuleSet(name, spec string) string {
	return fmt.Sprintf("apiVersion: ifo.kubevirt.io/v1alpha1\nkind: OperationRuleSet\nmetadata: {name: %s}\nspec:%s\n", name, spec)
}

// Specs of rulesets. The first matches text that Flux would take for a variable.
const (
	unrenderedSpec = `
  target: {version: v1, resource: configmaps}
  rules:
  - operation: Rendering
    expression: object.?data.?url.orValue('') == '${HOST}'`
	absentTargetSpec = `
  target: {group: absent.example.com, version: v1, resource: widgets}
  optional: true
  rules:
  - operation: Turning
    expression: has(object.status.turning)`
)

func addUnrenderedConfigMap(t *testing.T, c *controlplane.Cluster, namespace string) {
	t.Helper()
	c.ApplyYAML(t, fmt.Sprintf(`
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: site, namespace: %[1]s}, data: {url: "${HOST}"}}`, namespace))
}

// awaitOperations waits until the Active operations are exactly these, each as "namespace/subject Operation Class".
func awaitOperations(t *testing.T, c *controlplane.Cluster, want ...string) {
	t.Helper()
	NewWithT(t).Eventually(func() ([]string, error) {
		var list v1alpha1.InFlightOperationList
		err := c.Client.List(t.Context(), &list, client.MatchingLabels{v1alpha1.LabelPhase: string(v1alpha1.PhaseActive)})
		var found []string
		for _, ifo := range list.Items {
			found = append(found, fmt.Sprintf("%s/%s %s %s", ifo.Spec.Subject.Namespace, ifo.Spec.Subject.Name, ifo.Spec.Operation, ifo.Status.Class))
		}
		return found, err
	}).Should(ConsistOf(want))
}
