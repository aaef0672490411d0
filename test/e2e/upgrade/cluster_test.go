package upgrade

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// site is a cluster that runs the last release, and then follows docs/upgrading.md.
type site struct {
	*controlplane.Cluster
	*WithT
	t *testing.T
}

var managerOptions = controlplane.ManagerOptions{
	Args: []string{"--leader-elect"},
	Env:  []string{"RETAIN_COMPLETED_IFOS=true", "DEBOUNCE_THRESHOLD=1s", "OPERATOR_VERSION=v0-set-by-hand"},
}

func TestAClusterIsUpgradedByTheDocumentedSteps(t *testing.T) {
	t.Parallel()
	s := site{Cluster: controlplane.Borrow(t), WithT: NewWithT(t), t: t}
	released := func(elem ...string) string { return controlplane.ReleasedPath(t, elem...) }

	s.Apply(t, controlplane.Path("testdata/schemas/kubevirt.io_virtualmachineinstances.yaml"), released("kustomize/operator"))
	for _, namespace := range []string{"shop", "prod", "idle"} {
		s.Kubectl(t, "create", "namespace", namespace)
		s.Kubectl(t, "create", "serviceaccount", "default", "--namespace", namespace)
	}
	for i := range 4 {
		s.ApplyYAML(t, fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: n%d}, status: {conditions: [{type: Ready, status: "True"}]}}`, i+1))
	}
	s.apply(released("kustomize/overlays/all"))
	s.Apply(t, "testdata/ruleset.yaml", "testdata/subjects.yaml")
	manager := s.Released(t).StartManager(t, managerOptions)
	s.AwaitRuleSets(t)
	s.runAnImport("first")
	s.Kubectl(t, "annotate", "ifos", "--all", "example.com/ticket=OPS-7")
	operations, ruleSets, metrics := s.stored(v1alpha1.InFlightOperationKind), s.stored(v1alpha1.OperationRuleSetKind), s.metricsOf(manager)
	s.Expect(slices.Collect(maps.Keys(operations))).To(ContainElements(HavePrefix("report-"), HavePrefix("db-"), HavePrefix("import-"), HavePrefix("first-")))
	s.expectThePluginsToAgree()

	t.Log("Step 1: the CRDs")
	s.apply(controlplane.Path("kustomize/crd"))
	s.Expect(s.stored(v1alpha1.InFlightOperationKind)).To(Equal(operations))
	s.Expect(s.stored(v1alpha1.OperationRuleSetKind)).To(Equal(ruleSets))

	t.Log("Step 2: the manager")
	s.apply(controlplane.Path("kustomize/operator"))
	manager.Stop(t)
	manager = s.StartManager(t, managerOptions)
	s.expectThePluginsToAgree()
	s.expectTheSameOperations(operations)
	for name, ruleSet := range s.stored(v1alpha1.OperationRuleSetKind) {
		s.Expect(ruleSet.Object["spec"]).To(Equal(ruleSets[name].Object["spec"]), name)
	}
	s.Expect(s.Kubectl(t, "get", "lease", v1alpha1.HeartbeatLease, "-n", controlplane.OperatorNamespace, "-o", "json")).To(ContainSubstring("v0-set-by-hand"))

	t.Log("Step 3: the packs")
	s.apply(controlplane.Path("kustomize/overlays/all"))
	s.AwaitRuleSets(t)
	s.expectThePluginsToAgree()
	s.expectTheSameOperations(operations)
	s.runAnImport("second")
	// An operation is counted just after it is stored.
	s.Expect(metrics).NotTo(BeEmpty())
	s.Eventually(s.metricsOf).WithArguments(manager).Should(ContainElements(metrics))
}

// apply does as `make deploy` does.
func (s site) apply(kustomization string) {
	s.Kubectl(s.t, "apply", "--server-side", "--force-conflicts", "-k", kustomization)
}

// runAnImport leaves a Completed operation.
func (s site) runAnImport(name string) {
	for _, step := range []struct{ state, phase string }{{"copying", "Active"}, {"done", "Completed"}} {
		s.ApplyYAML(s.t, fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: prod, labels: {tracked: "true", app: db}},
  data: {state: %s, node: n3, percent: "10"}}`, name, step.state))
		s.Eventually(func() string {
			return s.Kubectl(s.t, "get", "ifos", "-l", v1alpha1.LabelSubjectName+"="+name, "-o", "jsonpath={..status.phase}")
		}).Should(Equal(step.phase))
	}
}

// stored returns the objects of one of our kinds by name, as the API server serves them.
func (s site) stored(kind string) map[string]unstructured.Unstructured {
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind + "List"))
	s.Expect(s.Client.List(s.t.Context(), &list)).To(Succeed())
	objects := map[string]unstructured.Unstructured{}
	for _, object := range list.Items {
		// The operator's own Deployment never rolls out here, and the upgrade edits it.
		if object.GetLabels()[v1alpha1.LabelSubjectNamespace] != controlplane.OperatorNamespace {
			objects[object.GetName()] = object
		}
	}
	return objects
}

// expectTheSameOperations allows an Active operation to gain fields, and a Completed one no change at all.
func (s site) expectTheSameOperations(before map[string]unstructured.Unstructured) {
	s.t.Helper()
	after := s.stored(v1alpha1.InFlightOperationKind)
	s.Expect(slices.Sorted(maps.Keys(after))).To(Equal(slices.Sorted(maps.Keys(before))))
	for name, was := range before {
		is := after[name]
		if was.GetLabels()[v1alpha1.LabelPhase] == string(v1alpha1.PhaseCompleted) {
			s.Expect(is).To(Equal(was))
		}
		for _, path := range []string{"metadata.uid", "metadata.labels", "metadata.annotations", "spec", "status.phase", "status.started", "status.class"} {
			s.Expect(valueAt(is, path)).To(Equal(valueAt(was, path)), "%s of %s", path, name)
		}
		var typed v1alpha1.InFlightOperation
		s.Expect(s.Client.Get(s.t.Context(), client.ObjectKey{Name: name}, &typed)).To(Succeed())
		expectKept(s.t, "fields of "+name, s.fieldsOf(was), s.fieldsOf(is))
	}
}

func valueAt(object unstructured.Unstructured, path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, strings.Split(path, ".")...)
	return value
}

func (s site) fieldsOf(object unstructured.Unstructured) []string {
	text, err := object.MarshalJSON()
	s.Expect(err).NotTo(HaveOccurred())
	return fieldsOf(s.t, string(text))
}

// expectThePluginsToAgree puts the same questions to both plugins.
func (s site) expectThePluginsToAgree() {
	s.t.Helper()
	old := s.Released(s.t)
	controlplane.Await(s.t, "the operator to answer", func(context.Context) error {
		if result := s.Run(s.t, "kubectl-ifo", "check", "-n", "idle"); result.Code != 0 {
			return fmt.Errorf("%+v", result)
		}
		return nil
	})
	codes := map[string]int{
		"check -o json": 1, "check -n shop -o json": 1, "check -n idle -o json": 0, "check -k vmi -o json": 1, "check -c storage": 1,
		"check --node n1 -o json": 1, "check --node n2 --ignore-unplaced": 1, "check --node n3 --ignore-unplaced": 1, "check --node n4 --ignore-unplaced": 0,
		"check -k secret -o json": 2, "check --no-such-flag": 2, "wait -n idle --timeout 1m -o json": 0, "wait -n prod --timeout 1s -o json": 1,
		"list -o json": 0, "tree -o json": 0, "summary -o json": 0, "history -o json": 0, "get cm/import -n prod -o json": 0, "version": 0,
	}
	type answers struct{ before, after controlplane.Result }
	got := map[string]*answers{}
	var asking sync.WaitGroup
	for args := range codes {
		answer := &answers{}
		got[args] = answer
		// Most of the time is spent waiting for the operator.
		asking.Go(func() {
			answer.before, answer.after = old.Run(s.t, "kubectl-ifo", strings.Fields(args)...), s.Run(s.t, "kubectl-ifo", strings.Fields(args)...)
		})
	}
	asking.Wait()
	for args, answer := range got {
		s.Expect(answer.before).To(HaveField("Code", codes[args]), "the released plugin: %s: %+v", args, answer.before)
		s.Expect(answer.after).To(HaveField("Code", codes[args]), "this plugin: %s: %+v", args, answer.after)
		if strings.HasSuffix(args, "-o json") {
			expectKept(s.t, "fields of "+args, fieldsOf(s.t, answer.before.Stdout), fieldsOf(s.t, answer.after.Stdout))
		}
	}
}

// metricsOf lists our metrics, each with its type and the names of its labels.
func (s site) metricsOf(manager *controlplane.Manager) (metrics []string) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(manager.Metrics(s.t)))
	s.Expect(err).NotTo(HaveOccurred())
	for name, family := range families {
		if strings.HasPrefix(name, "ifo_") {
			description := []string{name, family.GetType().String()}
			for _, label := range family.GetMetric()[0].GetLabel() {
				description = append(description, label.GetName())
			}
			metrics = append(metrics, strings.Join(description, " "))
		}
	}
	return metrics
}
