package e2e

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// argoSetting returns a key of the example argocd-cm.
func argoSetting(t *testing.T, key string) string {
	t.Helper()
	manifest, err := os.ReadFile(controlplane.Path("examples/gitops/argocd/argocd-cm.yaml"))
	controlplane.Must(t, err, "reading the example")
	var patch struct{ Data map[string]string }
	controlplane.Must(t, yaml.Unmarshal(manifest, &patch), "reading the example")
	value, found := patch.Data[key]
	if !found {
		t.Fatalf("argocd-cm.yaml has no %s", key)
	}
	return value
}

// argoHealth returns "status: message". Like Argo CD, it finds the script by group and kind, and opens no string library for it.
func argoHealth(t *testing.T, object *unstructured.Unstructured) string {
	t.Helper()
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", luaValue(state, object.Object))
	script := argoSetting(t, "resource.customizations.health."+object.GroupVersionKind().Group+"_"+object.GetKind())
	controlplane.Must(t, state.DoString(script), "running the health script")
	health := state.Get(-1)
	return state.GetField(health, "status").String() + ": " + state.GetField(health, "message").String()
}

func luaValue(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case string:
		return lua.LString(value)
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case []any:
		for _, item := range value {
			table.Append(luaValue(state, item))
		}
	case map[string]any:
		for key, item := range value {
			table.RawSetString(key, luaValue(state, item))
		}
	default:
		return lua.LNil
	}
	return table
}

func TestArgoCDHealthFollowsTheOperatorsStatus(t *testing.T) {
	g, c := NewWithT(t), ownCluster(t)
	repo := newRulesRepository(t, "")
	repo.setRuleSet(t, "sites", unrenderedSpec)
	repo.ifoctl(t, "build")
	c.Apply(t, repo.overlay())
	addUnrenderedConfigMap(t, c, "shop")
	health := func(name string) string { return argoHealth(t, liveRuleSet(t, c, name)) }

	sites := func(old, replacement string) string { return strings.Replace(unrenderedSpec, old, replacement, 1) }
	cases := []struct{ name, spec, want string }{
		{"sites", unrenderedSpec, "Healthy: Watching: "},
		{"absent-optional", absentTargetSpec, "Healthy: TargetAbsent: "},
		{"one-odd-subject", sites("?url.orValue('')", "?url.orValue('') != '' && object.data.missing"), "Healthy: EvaluationFailed: "},
		{"absent-required", strings.Replace(absentTargetSpec, "true", "false", 1), "Progressing: TargetNotFound: "},
		{"no-rights", sites("configmaps", "services"), "Progressing: Forbidden: "},
		{"bad-cel", sites("object.?data", "object..data"), "Degraded: InvalidRule: "},
	}
	for _, tc := range cases {
		c.ApplyYAML(t, gitopsRuleSet(tc.name, tc.spec))
		g.Expect(health(tc.name)).To(HavePrefix("Progressing: Waiting for the operator"), tc.name)
	}

	manager := c.StartManager(t, controlplane.ManagerOptions{})
	for _, tc := range cases {
		g.Eventually(health).WithArguments(tc.name).Should(HavePrefix(tc.want), tc.name)
	}

	// With the operator down, neither an old success nor an old failure speaks for an edit.
	manager.Kill()
	for _, name := range []string{"sites", "bad-cel"} {
		c.ApplyYAML(t, gitopsRuleSet(name, sites("Rendering", "Templating")))
		g.Expect(health(name)).To(HavePrefix("Progressing: Waiting for the operator"), name)
	}
}

func TestArgoCDExcludesOperationsButNotRuleSets(t *testing.T) {
	var exclusions []struct{ APIGroups, Kinds, Clusters []string }
	entry, err := os.ReadFile(controlplane.Path("examples/gitops/argocd/exclusion.yaml"))
	controlplane.Must(t, err, "reading the example")
	controlplane.Must(t, yaml.UnmarshalStrict(entry, &exclusions), "reading the exclusions")
	NewWithT(t).Expect(exclusions).To(ConsistOf(And(
		HaveField("APIGroups", ConsistOf(v1alpha1.Group)),
		HaveField("Kinds", ConsistOf(v1alpha1.InFlightOperationKind, "Namespaced"+v1alpha1.InFlightOperationKind)),
	)))
}

func TestGitOpsExamplesAreValidForTheirTools(t *testing.T) {
	crds := controlplane.ReferenceData(t, "crds")
	c := ownCluster(t)
	c.Apply(t, crds+"/argoproj.io_applications.yaml", crds+"/kustomize.toolkit.fluxcd.io_kustomizations.yaml")
	c.Kubectl(t, "create", "namespace", "argocd")
	c.Kubectl(t, "create", "namespace", "flux-system")

	c.Kubectl(t, "apply", "--validate=strict",
		"-f", controlplane.Path("examples/gitops/argocd/application.yaml"), "-f", controlplane.Path("examples/gitops/flux/sync.yaml"))
}
