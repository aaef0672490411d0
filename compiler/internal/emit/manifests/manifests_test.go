package manifests

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/emit/environment"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/internal/settings"
)

func newRuleSet(name string, scope environment.Scope, namespaces ...string) environment.RuleSet {
	return environment.RuleSet{Scope: scope, OperationRuleSet: &v1alpha1.OperationRuleSet{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: v1alpha1.OperationRuleSetSpec{
			Target:     v1alpha1.Target{Group: "example.com", Version: "v1", Resource: "widgets"},
			Namespaces: namespaces,
			Rules:      []v1alpha1.Rule{{Operation: "Turning", Expression: "has(object.status.turning)"}},
		},
	}}
}

// newResolved has one environment, prod, with one pack if there are rulesets.
func newResolved(operator config.Operator, base, overridden []environment.RuleSet) environment.Resolved {
	if len(base) == 0 {
		return environment.Resolved{Environments: []environment.Environment{{Name: "prod", Operator: operator}}}
	}
	pack := environment.Variant{Base: environment.Pack{Name: "team", RuleSets: base}, Overridden: environment.Pack{Name: "team", RuleSets: overridden}}
	return environment.Resolved{
		Packs:        []environment.Pack{pack.Base},
		Environments: []environment.Environment{{Name: "prod", Operator: operator, Packs: []environment.Variant{pack}}},
	}
}

func elsewhere(namespace string) config.Operator {
	return config.Operator{Install: new(false), Namespace: namespace}
}

// render returns the YAML of each of prod's objects, by Kind/namespace/name.
func render(g *WithT, resolved environment.Resolved) map[string]string {
	g.THelper()
	files, err := Build(resolved)
	g.Expect(err).NotTo(HaveOccurred())
	disk, err := files.inMemory()
	g.Expect(err).NotTo(HaveOccurred())
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(disk, "/overlays/prod")
	g.Expect(err).NotTo(HaveOccurred())
	objects := map[string]string{}
	for _, r := range resources.Resources() {
		data, err := r.AsYAML()
		g.Expect(err).NotTo(HaveOccurred())
		objects[identity{kind: r.GetKind(), namespace: r.GetNamespace(), name: r.GetName()}.String()] = string(data)
	}
	return objects
}

func decode[T any](g *WithT, objects map[string]string, key string) (object T) {
	g.THelper()
	g.Expect(objects).To(HaveKey(key))
	g.Expect(yaml.UnmarshalStrict([]byte(objects[key]), &object)).To(Succeed())
	return object
}

func TestTheOperatorMovesWithEveryComponentWhileThePacksStay(t *testing.T) {
	g := NewWithT(t)
	sets := []environment.RuleSet{newRuleSet("a", environment.Namespaced, "shop"), newRuleSet("b", environment.ClusterScoped, "shop")}
	objects := render(g, newResolved(config.Operator{
		Namespace: "platform", Image: "example.com/ifo:v2", Components: config.Components(),
		Settings: settings.Variables{MaxActive: new(settings.Count(10))},
	}, sets, sets))

	for key, text := range objects {
		g.Expect(text).NotTo(ContainSubstring(config.DefaultNamespace), key)
		if strings.Contains(text, "${") {
			g.Expect(text).To(ContainSubstring(fluxSubstitute+": disabled"), key)
		}
	}
	g.Expect(objects).To(And(HaveKey("Namespace/platform"), HaveKey("OperationRuleSet/a"), HaveKey("ClusterRole/ifo-ruleset-b")))
	g.Expect(decode[rbacv1.RoleBinding](g, objects, "RoleBinding/shop/ifo-ruleset-a").Subjects).
		To(ConsistOf(rbacv1.Subject{Kind: "ServiceAccount", Namespace: "platform", Name: "ifo-manager"}))
	g.Expect(decode[appsv1.Deployment](g, objects, "Deployment/platform/ifo-manager").Spec.Template.Spec.Containers).To(ConsistOf(And(
		HaveField("Image", "example.com/ifo:v2"),
		HaveField("Env", ContainElements(corev1.EnvVar{Name: "MAX_ACTIVE_IFOS", Value: "10"}, HaveField("Name", "POD_NAMESPACE"))),
	)))
}

func TestEachComponentBuildsAlone(t *testing.T) {
	g := NewWithT(t)
	plain := render(g, newResolved(config.Operator{Namespace: config.DefaultNamespace}, nil, nil))
	for _, name := range config.Components() {
		operator := config.Operator{Namespace: config.DefaultNamespace, Components: []config.Component{name}}
		g.Expect(len(render(g, newResolved(operator, nil, nil)))).To(BeNumerically(">", len(plain)), string(name))
	}
}

func TestTheOverlayNeverOwnsASystemNamespace(t *testing.T) {
	g := NewWithT(t)
	objects := render(g, newResolved(config.Operator{Namespace: "kube-system"}, nil, nil))
	g.Expect(objects).To(And(HaveKey("Deployment/kube-system/ifo-manager"), Not(HaveKey(HavePrefix("Namespace/")))))
}

func TestAnExportedRuleSetKeepsOnlyItsAuthorsMetadata(t *testing.T) {
	g := NewWithT(t)
	set := newRuleSet("a", environment.Namespaced)
	set.UID, set.ResourceVersion, set.Finalizers, set.Status.WatchActive = "u", "7", []string{"example.com/f"}, true
	set.Labels = map[string]string{"owner": "virt"}
	set.Annotations = map[string]string{argoSyncWave: "9", argoSyncOptions: "Prune=false", corev1.LastAppliedConfigAnnotation: "{}"}
	sets := []environment.RuleSet{set}

	got := decode[v1alpha1.OperationRuleSet](g, render(g, newResolved(elsewhere("x"), sets, sets)), "OperationRuleSet/a")
	g.Expect(got.Status).To(BeZero())
	g.Expect(got.ObjectMeta).To(Equal(metav1.ObjectMeta{
		Name:        "a",
		Labels:      map[string]string{"owner": "virt", packLabel: "team"},
		Annotations: map[string]string{argoSyncWave: "9", argoSyncOptions: "Prune=false," + argoSkipDryRun, fluxSubstitute: "disabled"},
	}))
}

func TestARuleSetNeverSyncsBeforeItsRBAC(t *testing.T) {
	for written, want := range map[string]string{"-1": ruleSetWave, "0": ruleSetWave, "early": ruleSetWave, rbacWave: rbacWave} {
		set := newRuleSet("a", environment.Namespaced)
		set.Annotations = map[string]string{argoSyncWave: written}
		NewWithT(t).Expect(ruleSetObject("team", set.OperationRuleSet).manifest.GetAnnotations()).To(HaveKeyWithValue(argoSyncWave, want), written)
	}
}

func TestARuleSetThatKustomizeWouldDropFailsTheBuild(t *testing.T) {
	set := newRuleSet("a", environment.Namespaced)
	set.Annotations = map[string]string{"config.kubernetes.io/local-config": "true"}
	sets := []environment.RuleSet{set}

	_, err := Build(newResolved(elsewhere("x"), sets, sets))
	NewWithT(t).Expect(err).To(MatchError("rendering packs/team with kustomize: OperationRuleSet/a is missing"))
}

func TestAnyOverlayRendersItsRuleSetsAndJustTheirRights(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		NewWithT(t).Expect(seed.Value.Set("1")).To(Succeed())
	}
	awkward := rapid.SampledFrom([]string{"on", "y", "null", "~", "1e3", "0x1f", "010", "1:30", "2026-01-01", "<<", "=", "- ", ": ", " #", "\n", "\t", " ", "'", `"`, `\`, "${A}", "é", "a"})
	text := rapid.Map(rapid.SliceOfN(awkward, 1, 4), func(parts []string) string { return strings.Join(parts, "") })
	draw := func(t *rapid.T, name string) environment.RuleSet {
		set := newRuleSet(name, environment.Namespaced, rapid.SliceOfN(rapid.SampledFrom([]string{"shop", "no", "123"}), 0, 3).Draw(t, "namespaces")...)
		set.Spec.Labels = rapid.MapOfN(rapid.SampledFrom([]string{"y", "1", "example.com/a"}), text, 0, 2).Draw(t, "labels")
		set.Spec.Rules[0].Expression = text.Draw(t, "expression")
		set.Spec.Rules[0].Disabled = rapid.Bool().Draw(t, "disabled")
		return set
	}
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		var base, overridden []environment.RuleSet
		var want []string
		for _, name := range []string{"a.b", "a-b"} {
			base = append(base, draw(t, name))
			if rapid.IntRange(0, 3).Draw(t, "kept") == 0 {
				continue
			}
			set := draw(t, name)
			overridden, want = append(overridden, set), append(want, "OperationRuleSet/"+name)
			if len(set.Spec.Namespaces) == 0 {
				want = append(want, "ClusterRole/ifo-ruleset-"+name, "ClusterRoleBinding/ifo-ruleset-"+name)
			}
			for _, namespace := range set.Spec.Namespaces {
				want = append(want, fmt.Sprintf("Role/%s/ifo-ruleset-%s", namespace, name), fmt.Sprintf("RoleBinding/%s/ifo-ruleset-%s", namespace, name))
			}
		}

		objects := render(g, newResolved(elsewhere(rapid.SampledFrom([]string{config.DefaultNamespace, "on"}).Draw(t, "operator")), base, overridden))
		g.Expect(slices.Collect(maps.Keys(objects))).To(ConsistOf(slices.Compact(slices.Sorted(slices.Values(want)))))
		for _, set := range overridden {
			got := decode[v1alpha1.OperationRuleSet](g, objects, "OperationRuleSet/"+set.Name)
			g.Expect(got.Spec).To(BeComparableTo(set.Spec, cmpopts.EquateEmpty()))
		}
	})
}
