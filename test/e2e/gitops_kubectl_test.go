package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/test/controlplane"
)

func TestInitLeadsToAnOverlayThatTracksAnOperation(t *testing.T) {
	initAndTrack(t, controlplane.Binary(t, "ifoctl"))
}

// initAndTrack takes an ifoctl from an empty folder to a tracked operation.
func initAndTrack(t *testing.T, ifoctl string) {
	g, c := NewWithT(t), ownCluster(t)
	repo := rulesRepository(t.TempDir())
	repo.run(t, ifoctl, "init")
	repo.run(t, ifoctl, "build")
	repo.installWithKubectl(t, c, repo.path("kustomize/overlays/production"))

	// The manager gets the settings that its pod would.
	settings := c.Kubectl(t, "get", "deployment", controlplane.OperatorName, "-n", controlplane.OperatorNamespace, "-o",
		`jsonpath={range .spec.template.spec.containers[0].env[?(@.value)]}{.name}={.value} {end}`)
	c.StartManager(t, controlplane.ManagerOptions{Env: strings.Fields(settings)})
	c.Kubectl(t, "wait", "--for=condition=Ready", "operationrulesets", "--all", "--timeout=2m")

	job := c.Apply(t, repo.path("testdata/example/job.yaml"))[0]
	operations := func() string {
		return c.Kubectl(t, "get", "ifos", "-l", "environment=production", "-o",
			`jsonpath={range .items[*]}{.spec.subject.name} {.spec.operation} {.status.phase} {.status.outcome}{end}`)
	}
	g.Eventually(operations).Should(Equal("add-index MigratingSchema Active "))
	g.Expect(c.Client.Delete(t.Context(), job, client.PropagationPolicy("Background"))).To(Succeed())
	g.Eventually(operations).Should(Equal("add-index MigratingSchema Completed SubjectDeleted"))
}

func TestARulesOnlyOverlayGrantsJustReadingItsTargets(t *testing.T) {
	g, c := NewWithT(t), ownCluster(t)
	addUnrenderedConfigMap(t, c, "shop")
	addUnrenderedConfigMap(t, c, "lab")
	platform := newRulesRepository(t, "packs: []\noperator: {namespace: platform}")
	platform.ifoctl(t, "build")
	platform.installWithKubectl(t, c, platform.overlay())

	team := newRulesRepository(t, "operator: {install: false, namespace: platform}\noverrides: [{pack: team, namespaces: [shop]}]")
	team.setRuleSet(t, "sites", unrenderedSpec)
	team.setRuleSet(t, "nodes", `
  target: {version: v1, resource: nodes}
  rules: [{operation: Cordoned, expression: has(object.spec.unschedulable)}]`)
	team.ifoctl(t, "build")
	g.Expect(c.Kubectl(t, "apply", "-k", team.overlay())).NotTo(ContainSubstring("ifo-manager"))

	c.StartManager(t, controlplane.ManagerOptions{Namespace: "platform"})
	c.Kubectl(t, "wait", "--for=condition=Ready", "operationrulesets", "--all", "--timeout=2m")
	awaitOperations(t, c, "shop/site Rendering Working")

	manager := c.As(t, "platform", controlplane.OperatorName)
	for request, want := range map[string]string{
		"watch configmaps -n shop":  "yes",
		"watch nodes":               "yes",
		"patch configmaps -n shop":  "no",
		"get configmaps -n lab":     "no",
		"get configmaps -n default": "no",
		"get secrets -n shop":       "no",
		"patch nodes":               "no",
	} {
		answer := manager.Run(t, "kubectl", strings.Fields("auth can-i "+request)...)
		g.Expect(answer.Stdout).To(HavePrefix(want), request)
	}
}

func TestUninstallFinishesInAnyOrderWithTheOperatorGone(t *testing.T) {
	c := ownCluster(t)
	if !c.StartControllers(t, "namespace") {
		t.Skip("deleting a namespace needs kube-controller-manager")
	}
	repo := newRulesRepository(t, "")
	repo.setRuleSet(t, "sites", unrenderedSpec)
	repo.ifoctl(t, "build")
	addUnrenderedConfigMap(t, c, "shop")
	c.RetryCRDCleanup(t)
	installAndLoseTheOperator := func(t *testing.T) []*unstructured.Unstructured {
		installed := c.Apply(t, repo.overlay())
		manager := c.StartManager(t, controlplane.ManagerOptions{})
		awaitOperations(t, c, "shop/site Rendering Working")
		manager.Kill()
		return installed
	}

	// Of all the kinds, only these three can hold up, or be held up by, another.
	const crd, ruleSet, namespace = "CustomResourceDefinition", "OperationRuleSet", "Namespace"
	for _, order := range [][]string{
		{crd, ruleSet, namespace}, {crd, namespace, ruleSet},
		{ruleSet, crd, namespace}, {ruleSet, namespace, crd},
		{namespace, crd, ruleSet}, {namespace, ruleSet, crd},
	} {
		t.Run(strings.Join(order, " then "), func(t *testing.T) {
			installed := installAndLoseTheOperator(t)
			for _, kind := range order {
				deleteAndAwait(t, c, slices.DeleteFunc(slices.Clone(installed), func(o *unstructured.Unstructured) bool { return o.GetKind() != kind }))
			}
			deleteAndAwait(t, c, installed)
		})
	}
	t.Run("all at once with kubectl", func(t *testing.T) {
		installAndLoseTheOperator(t)
		c.Kubectl(t, "delete", "-k", repo.overlay(), "--ignore-not-found", "--timeout=2m")
		NewWithT(t).Expect(c.Kubectl(t, "get", "crds,namespaces,clusterroles,clusterrolebindings", "-o", "name")).NotTo(MatchRegexp(`ifo[-.]`))
	})
}

func deleteAndAwait(t *testing.T, c *controlplane.Cluster, objects []*unstructured.Unstructured) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(objects).NotTo(BeEmpty())
	gone := Or(Satisfy(apierrors.IsNotFound), Satisfy(meta.IsNoMatchError))
	for _, object := range objects {
		g.Expect(c.Client.Delete(t.Context(), object)).To(Or(Succeed(), gone))
	}
	for _, object := range objects {
		g.Eventually(func() error {
			return c.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object.DeepCopy())
		}).Should(gone, fmt.Sprint(object.GetKind(), " ", object.GetName()))
	}
}
