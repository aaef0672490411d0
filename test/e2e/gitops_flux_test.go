package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"github.com/fluxcd/pkg/envsubst"
	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/normalize"
	ssautils "github.com/fluxcd/pkg/ssa/utils"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// flux takes the steps of Flux's kustomize-controller, with Flux's own libraries.
type flux struct {
	cluster   *controlplane.Cluster
	manager   *ssa.ResourceManager
	inventory []*unstructured.Unstructured
}

func newFlux(c *controlplane.Cluster) *flux {
	poller := polling.NewStatusPoller(c.Client, c.Client.RESTMapper(), polling.Options{})
	owner := ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"}
	return &flux{cluster: c, manager: ssa.NewResourceManager(c.Client, poller, owner)}
}

func (f *flux) render(t *testing.T, overlay string) []*unstructured.Unstructured {
	t.Helper()
	return controlplane.Decode(t, f.cluster.Kubectl(t, "kustomize", overlay))
}

// sync substitutes, applies and prunes, and returns what changed, each as "Kind/name action".
func (f *flux) sync(t *testing.T, objects []*unstructured.Unstructured) []string {
	t.Helper()
	for i, object := range objects {
		if object.GetAnnotations()["kustomize.toolkit.fluxcd.io/substitute"] != "disabled" {
			text, err := envsubst.Eval(ssautils.ObjectToYAML(object), func(string) (string, bool) { return "substituted", true })
			controlplane.Must(t, err, "substituting")
			objects[i] = controlplane.Decode(t, text)[0]
		}
	}
	controlplane.Must(t, normalize.UnstructuredList(objects), "normalizing")
	f.manager.SetOwnerLabels(objects, "inflightops", "flux-system")
	options := ssa.DefaultApplyOptions()
	options.WaitInterval = 100 * time.Millisecond
	applied, err := f.manager.ApplyAllStaged(t.Context(), objects, options)
	controlplane.Must(t, err, "applying")

	stale := slices.DeleteFunc(f.inventory, func(old *unstructured.Unstructured) bool {
		_, kept := applied.ToMap()[ssautils.FmtUnstructured(old)]
		return kept
	})
	pruned, err := f.manager.DeleteAll(t.Context(), stale, ssa.DefaultDeleteOptions())
	controlplane.Must(t, err, "pruning")
	f.inventory = objects

	var changes []string
	for _, entry := range slices.Concat(applied.Entries, pruned.Entries) {
		if entry.Action != ssa.UnchangedAction {
			changes = append(changes, entry.String())
		}
	}
	return changes
}

func (f *flux) wait() error {
	return f.manager.Wait(f.inventory, ssa.WaitOptions{Interval: 200 * time.Millisecond, Timeout: 2 * time.Minute, FailFast: true})
}

func (f *flux) statusOf(t *testing.T, ruleSet string) status.Status {
	t.Helper()
	result, err := status.Compute(liveRuleSet(t, f.cluster, ruleSet))
	controlplane.Must(t, err, "computing the status")
	return result.Status
}

func liveRuleSet(t *testing.T, c *controlplane.Cluster, name string) *unstructured.Unstructured {
	t.Helper()
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(v1alpha1.OperationRuleSetKind))
	controlplane.Must(t, c.Client.Get(t.Context(), client.ObjectKey{Name: name}, live), "reading "+name)
	return live
}

// markManagerAvailable stands in for the kubelet: the manager runs as a local process, not as the Deployment's pod.
func markManagerAvailable(t *testing.T, c *controlplane.Cluster, namespace string) {
	t.Helper()
	deployment := &appsv1.Deployment{}
	controlplane.Must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: controlplane.OperatorName}, deployment), "reading the Deployment")
	deployment.Status = appsv1.DeploymentStatus{
		ObservedGeneration: deployment.Generation, Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: 1, AvailableReplicas: 1,
		Conditions: []appsv1.DeploymentCondition{
			{Type: appsv1.DeploymentAvailable, Status: "True"},
			{Type: appsv1.DeploymentProgressing, Status: "True", Reason: "NewReplicaSetAvailable"},
		},
	}
	controlplane.Must(t, c.Client.Status().Update(t.Context(), deployment), "marking the Deployment available")
}

func TestFluxAppliesWaitsForUpdatesAndPrunesAnOverlay(t *testing.T) {
	g, c := NewWithT(t), ownCluster(t)
	const operator = "operator: {namespace: platform}\n"
	options := controlplane.ManagerOptions{Namespace: "platform"}
	repo := newRulesRepository(t, operator)
	repo.setRuleSet(t, "sites", unrenderedSpec)
	repo.setRuleSet(t, "widgets", absentTargetSpec)
	addUnrenderedConfigMap(t, c, "shop")
	addUnrenderedConfigMap(t, c, "lab")
	f := newFlux(c)
	buildAndSync := func() []string {
		repo.ifoctl(t, "build")
		return f.sync(t, f.render(t, repo.overlay()))
	}

	t.Log("One sync installs everything in an empty cluster; new rulesets are in progress until the operator runs.")
	g.Expect(buildAndSync()).To(ContainElements("Deployment/platform/ifo-manager created", "OperationRuleSet/sites created"))
	g.Expect(f.statusOf(t, "sites")).To(Equal(status.InProgressStatus))
	g.Expect(f.statusOf(t, "widgets")).To(Equal(status.InProgressStatus))

	t.Log("All become current, the absent optional target too, and ${HOST} has survived substitution.")
	manager := c.StartManager(t, options)
	markManagerAvailable(t, c, "platform")
	g.Expect(f.wait()).To(Succeed())
	awaitOperations(t, c, "shop/site Rendering Working", "lab/site Rendering Working")

	t.Log("A second apply changes nothing.")
	g.Expect(buildAndSync()).To(BeEmpty())

	t.Log("An edit is in progress while the operator is down. Narrowing it swaps its ClusterRole for a Role.")
	manager.Stop(t)
	repo.setEnvironment(t, operator+"overrides: [{ruleSet: sites, namespaces: [shop], class: Waiting}]")
	g.Expect(buildAndSync()).To(ConsistOf(
		"OperationRuleSet/sites configured",
		"Role/shop/ifo-ruleset-sites created", "RoleBinding/shop/ifo-ruleset-sites created",
		"ClusterRole/ifo-ruleset-sites deleted", "ClusterRoleBinding/ifo-ruleset-sites deleted",
	))
	g.Expect(f.statusOf(t, "sites")).To(Equal(status.InProgressStatus))
	g.Expect(f.statusOf(t, "widgets")).To(Equal(status.CurrentStatus))
	c.StartManager(t, options)
	g.Expect(f.wait()).To(Succeed())
	awaitOperations(t, c, "shop/site Rendering Waiting")

	t.Log("Bad CEL, which can only come from going round ifoctl, fails without waiting for the timeout.")
	broken := strings.Replace(c.Kubectl(t, "kustomize", repo.overlay()), "object.?data", "object..data", 1)
	g.Expect(f.sync(t, controlplane.Decode(t, broken))).To(ConsistOf("OperationRuleSet/sites configured"))
	g.Expect(f.wait()).To(MatchError("failed early due to stalled resources: [OperationRuleSet/sites status: 'Failed']"))

	t.Log("The next good sync fixes it, while the running operator's rights are widened again.")
	repo.setEnvironment(t, operator)
	g.Expect(buildAndSync()).To(ContainElements("OperationRuleSet/sites configured", "Role/shop/ifo-ruleset-sites deleted"))
	g.Expect(f.wait()).To(Succeed())
	awaitOperations(t, c, "shop/site Rendering Working", "lab/site Rendering Working")

	t.Log("A ruleset deleted from git is pruned with its rights, and its operations end.")
	g.Expect(os.Remove(repo.path("rules/team/sites.yaml"))).To(Succeed())
	g.Expect(buildAndSync()).To(ConsistOf(
		"OperationRuleSet/sites deleted", "ClusterRole/ifo-ruleset-sites deleted", "ClusterRoleBinding/ifo-ruleset-sites deleted",
	))
	g.Expect(f.wait()).To(Succeed())
	awaitOperations(t, c)
}

func TestFluxFindsNoDriftInTheShippedOverlay(t *testing.T) {
	g, c := NewWithT(t), ownCluster(t)
	output := t.TempDir()
	rulesRepository(controlplane.Path()).ifoctl(t, "build", "--output-dir", output)
	f := newFlux(c)

	g.Expect(f.sync(t, f.render(t, output+"/overlays/all"))).To(ContainElement("OperationRuleSet/vmi-rules created"))
	c.StartManager(t, controlplane.ManagerOptions{})
	markManagerAvailable(t, c, controlplane.OperatorNamespace)
	g.Expect(f.wait()).To(Succeed())
	g.Expect(f.sync(t, f.render(t, output+"/overlays/all"))).To(BeEmpty())
}
