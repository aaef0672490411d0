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
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/test/controlplane"
)

const releaseNamespace = "platform"

// release is the operator's chart in one cluster.
type release struct {
	*controlplane.Cluster
	*WithT

	t       *testing.T
	version controlplane.Helm
}

func (r release) helm(args ...string) string {
	r.t.Helper()
	return controlplane.Output(r.t, r.version.Command(r.t, r.Cluster, append(args, "--namespace="+releaseNamespace)...))
}

func (r release) get(args ...string) string {
	r.t.Helper()
	return r.Kubectl(r.t, append([]string{"get", "--namespace=" + releaseNamespace}, args...)...)
}

func (r release) certificate() string {
	r.t.Helper()
	return r.get("secret/ifo-eviction-gate", "mutatingwebhookconfiguration/ifo-eviction-gate", "-o", `jsonpath={..data.tls\.crt} {..caBundle}`)
}

// newRelease returns an empty cluster in which the CRDs' chart is installed.
func newRelease(t *testing.T, helm controlplane.Helm) release {
	t.Helper()
	r := release{Cluster: controlplane.Borrow(t), WithT: NewWithT(t), t: t, version: helm}
	r.helm("install", "ifo-crds", crdChart, "--create-namespace", "--wait")
	return r
}

func TestAReleaseIsInstalledUpgradedRolledBackAndUninstalled(t *testing.T) {
	t.Parallel()
	for _, helm := range helms {
		t.Run(string(helm), func(t *testing.T) {
			t.Parallel()
			if helm == controlplane.Helm3 && !controlplane.Long() {
				t.Skip("Helm 3 runs in the long version")
			}
			liveThroughARelease(newRelease(t, helm))
		})
	}
}

func liveThroughARelease(r release) {
	t := r.t
	const gated = "components: [high-availability, permits, eviction-gate, user-roles, tenants]\n"
	r.helm("install", "ifo", operatorChart, valuesFlag(t, gated+"packs: [csi]"))
	gateFlags := []string{"--leader-elect", "--eviction-gate-bind-address=" + controlplane.FreeAddress(t)}
	manager := r.StartManager(t, controlplane.ManagerOptions{
		Namespace: releaseNamespace, Args: gateFlags, Env: []string{"PERMITS=true", "TMPDIR=" + t.TempDir()},
	})
	r.AwaitRuleSets(t)
	r.Eventually(r.certificate).Should(MatchRegexp(`^\S+ \S+$`))
	certificate, ruleSets := r.certificate(), r.get("ors", "-o", "name")

	t.Log("An upgrade brings a pack, a policy and a setting, and keeps what the manager wrote.")
	r.helm("upgrade", "ifo", operatorChart, valuesFlag(t, gated+"packs: [csi, generic]\nsettings: {EMIT_EVENTS: false}\npolicies: [{name: all}]"))
	r.AwaitRuleSets(t)
	r.Kubectl(t, "wait", "--for=condition=Ready", "maintenancepolicy/all", "--timeout=1m")
	// No controller rolls out the operator's own Deployment.
	r.Eventually(r.get).WithArguments("ifos").Should(ContainSubstring(controlplane.OperatorName))
	r.Expect(r.get("deployment", "-o", "yaml")).To(ContainSubstring("EMIT_EVENTS"))
	r.Expect(r.certificate()).To(Equal(certificate))

	t.Log("A rollback takes them away again.")
	r.helm("rollback", "ifo", "1")
	r.Expect(r.get("ors,maintenancepolicies", "-o", "name")).To(Equal(ruleSets))
	r.Expect(r.get("deployment", "-o", "yaml")).NotTo(ContainSubstring("EMIT_EVENTS"))
	r.Expect(r.certificate()).To(Equal(certificate))
	r.Eventually(r.get).WithArguments("ifos").Should(BeEmpty())

	t.Log("A viewer finds the operator's namespace, and gets a proof.")
	r.Kubectl(t, "create", "clusterrolebinding", "viewer", "--clusterrole=ifo-viewer", "--user=viewer")
	viewer := r.Impersonating(t, "viewer")
	r.Eventually(func() controlplane.Result { return viewer.Run(t, "kubectl-ifo", "check") }).Should(HaveField("Code", BeZero()))

	t.Log("The API server trusts the certificate for the Service in this namespace.")
	manager.Stop(t)
	manager = r.RouteEvictionGate(t, releaseNamespace).StartManager(t, controlplane.ManagerOptions{})
	manager.Kill()

	t.Log("An uninstall leaves the CRDs, and the notes' command clears a taint.")
	r.ApplyYAML(t, `{apiVersion: v1, kind: Node, metadata: {name: n1},
  spec: {taints: [{key: ifo.kubevirt.io/maintenance, value: granted, effect: NoSchedule}, {key: dedicated, effect: NoSchedule}]}}`)
	notes, crds := r.helm("get", "notes", "ifo"), r.get("crds", "-o", "name")
	r.helm("uninstall", "ifo")
	r.Expect(r.get("crds", "-o", "name")).To(And(ContainSubstring("namespacedinflightoperations"), Equal(crds)))
	r.Expect(r.get("ors,deployments,services,serviceaccounts,clusterroles,clusterrolebindings,mutatingwebhookconfigurations", "-o", "name")).
		NotTo(MatchRegexp(`\bifo\b`))
	r.Shell(t, regexp.MustCompile(`(?s)kubectl get nodes.*`).FindString(notes))
	r.Expect(r.get("nodes", "-o", "jsonpath={..taints}")).To(And(ContainSubstring("dedicated"), Not(ContainSubstring("maintenance"))))

	t.Log("Even the CRDs' own chart leaves them, unless it is told otherwise.")
	r.helm("uninstall", "ifo-crds")
	r.Expect(r.get("crds", "-o", "name")).To(Equal(crds))
	r.helm("install", "ifo-crds", crdChart, "--set=keep=false")
	r.RetryCRDCleanup(t)
	r.helm("uninstall", "ifo-crds")
	r.Eventually(r.get).WithArguments("crds").Should(BeEmpty())
}

func TestAnUpgradeThatDropsTheComponentTenantsRemovesItsRecords(t *testing.T) {
	t.Parallel()
	r := newRelease(t, controlplane.Helm4)
	r.helm("install", "ifo", operatorChart, valuesFlag(t, "{packs: [generic], components: [tenants]}"))
	manager := r.StartManager(t, controlplane.ManagerOptions{Namespace: releaseNamespace, Env: []string{"TENANT_RECORDS=true"}})
	// No controller rolls out the operator's own Deployment.
	r.Eventually(r.get).WithArguments("nifos").Should(ContainSubstring(controlplane.OperatorName))

	r.helm("upgrade", "ifo", operatorChart, valuesFlag(t, "packs: [generic]"))
	r.Expect(r.get("clusterroles,clusterrolebindings", "-o", "name")).NotTo(ContainSubstring("tenant"))
	r.Expect(r.get("deployment", "-o", "yaml")).NotTo(ContainSubstring("TENANT_RECORDS"))
	manager.Stop(t)
	r.Expect(r.get("nifos")).NotTo(BeEmpty())

	r.StartManager(t, controlplane.ManagerOptions{Namespace: releaseNamespace})
	r.Eventually(r.get).WithArguments("nifos").Should(BeEmpty())
	r.Expect(r.get("ifos")).To(ContainSubstring(controlplane.OperatorName))
}

func TestTheLargestReleaseFitsItsSecretAndKeepsARuleSetsBraces(t *testing.T) {
	t.Parallel()
	r := newRelease(t, controlplane.Helm4)
	r.Apply(t, controlplane.Path("test/e2e/testdata/prometheus-operator.yaml"))

	// No shipped ruleset has braces, so a copy of the repository gains one that has.
	const expression = "object.data.?text.orValue('') == '{{ .Release.Name }} {{- end }} namespace: ifo-system'"
	root := t.TempDir()
	for _, folder := range []string{"charts", "kustomize", "schemas"} {
		r.Expect(os.CopyFS(filepath.Join(root, folder), os.DirFS(controlplane.Path(folder)))).To(Succeed())
	}
	writeFile(t, filepath.Join(root, "kustomize/packs/braces/kustomization.yaml"), "resources: [rules.yaml]")
	writeFile(t, filepath.Join(root, "kustomize/packs/braces/rules.yaml"), `
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: braces}
spec:
  target: {version: v1, resource: configmaps}
  rules: [{operation: Rendering, expression: "`+expression+`"}]`)
	generate := exec.Command(controlplane.Build(t, "compiler/tools/chartgen"))
	generate.Dir = root
	controlplane.Output(t, generate)

	r.helm("install", "ifo", filepath.Join(root, "charts/inflightops"), valuesFlag(t, everyOption(t)+policies))
	r.Expect(r.get("ors/braces", "-o", "jsonpath={.spec.rules[0].expression}")).To(Equal(expression))
	r.Expect(strings.Fields(r.get("ors", "-o", "name"))).To(HaveLen(1 + strings.Count(
		renderFolder(t, controlplane.Path("kustomize/overlays/all")), "\nkind: OperationRuleSet\n")))

	var stored corev1.Secret
	r.Expect(r.Client.Get(t.Context(), client.ObjectKey{Namespace: releaseNamespace, Name: "sh.helm.release.v1.ifo.v1"}, &stored)).To(Succeed())
	t.Logf("The release takes %d KiB.", len(stored.Data["release"])>>10)
	r.Expect(len(stored.Data["release"])).To(BeNumerically("<", corev1.MaxSecretSize/2), "half is left for more packs, and for values")
}
