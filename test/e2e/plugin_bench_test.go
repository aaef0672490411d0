package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
	"github.com/inflightops/inflightops/test/controlplane"
)

// BenchmarkPluginViews times whole processes on 10,000 operations, beside kubectl's own listing.
func BenchmarkPluginViews(b *testing.B) {
	const count = 10_000
	c := controlplane.Start(b)
	c.Apply(b, controlplane.Path("kustomize/crd"))
	var creates errgroup.Group
	creates.SetLimit(16)
	for _, op := range migratingFleet(b, count) {
		creates.Go(func() error { return c.Client.Create(b.Context(), op) })
	}
	controlplane.Must(b, creates.Wait(), "creating the operations")
	controlplane.Binary(b, "kubectl-ifo")

	for _, line := range []string{"get ifos -o json", "ifo list", "ifo list -o json", "ifo tree", "ifo tree --expand"} {
		b.Run(line, func(b *testing.B) {
			for b.Loop() {
				// The folded tree is the only view that does not name every operation.
				if shown := strings.Count(c.Kubectl(b, strings.Fields(line)...), "Migrating"); shown == 0 || shown < count && line != "ifo tree" {
					b.Fatalf("%d of %d operations were shown", shown, count)
				}
			}
		})
	}
}

// BenchmarkPluginCheck times whole processes that ask a healthy operator.
func BenchmarkPluginCheck(b *testing.B) {
	c := controlplane.Start(b)
	c.Apply(b, controlplane.Path("kustomize/operator"))
	c.Kubectl(b, "create", "clusterrole", "copies", "--verb=get,list,watch", "--resource=configmaps")
	c.Kubectl(b, "create", "clusterrolebinding", "copies", "--clusterrole=copies", "--serviceaccount=ifo-system:ifo-manager")
	c.ApplyYAML(b, pluginSetting)
	c.StartManager(b, controlplane.ManagerOptions{})
	c.AwaitRuleSets(b)
	controlplane.Binary(b, "kubectl-ifo")

	for _, line := range []string{"ifo check --node n1", "ifo nodes", "ifo wait --node n1 --quiet-for 1s"} {
		b.Run(line, func(b *testing.B) {
			for b.Loop() {
				c.Kubectl(b, strings.Fields(line)...) // It fails unless the answer is Clear.
			}
		})
	}
}

// BenchmarkPluginCheckWhenBusy asks a real operator about an idle namespace and an idle node, among 10,000 open operations.
// Each run of a question follows one of `kubectl get ifos`, so that both meet the same load. The mark is at most 1 x-kubectl.
func BenchmarkPluginCheckWhenBusy(b *testing.B) {
	const count = 10_000
	c := controlplane.Start(b)
	c.Apply(b, controlplane.Path("kustomize/operator"))
	c.Kubectl(b, "create", "clusterrole", "copies", "--verb=get,list,watch", "--resource=configmaps")
	c.Kubectl(b, "create", "clusterrolebinding", "copies", "--clusterrole=copies", "--serviceaccount=ifo-system:ifo-manager")
	c.ApplyYAML(b, pluginSetting)
	c.Kubectl(b, "patch", "ors", "copies", "--type=merge", "-p", `{"spec": {"namespaces": null}}`)
	c.Kubectl(b, "create", "namespace", "idle")
	var creates errgroup.Group
	creates.SetLimit(16)
	for i := range count {
		creates.Go(func() error {
			return c.Client.Create(b.Context(), &corev1.ConfigMap{
				ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: fmt.Sprint("disk-", i)}, Data: map[string]string{"node": "n2", "percent": "40"},
			})
		})
	}
	controlplane.Must(b, creates.Wait(), "creating the subjects")
	manager := c.StartManager(b, controlplane.ManagerOptions{})
	NewWithT(b).Eventually(func() string { return manager.Metrics(b) }, 20*time.Minute, time.Second).
		Should(MatchRegexp(`(?m)^ifo_inflight_operations_created_total\S* %d$`, count))
	c.AwaitRuleSets(b)
	controlplane.Binary(b, "kubectl-ifo")

	for _, line := range []string{"ifo check -n idle", "ifo check --node n1"} {
		b.Run(line, func(b *testing.B) {
			var baseline, question commandCost
			for b.Loop() {
				baseline.add(b, c, "get ifos")
				question.add(b, c, line) // It fails unless the answer is Clear.
			}
			baseline.report(b, "kubectl-")
			question.report(b, "")
			b.ReportMetric(question.wall/baseline.wall, "x-kubectl")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// commandCost sums the seconds that runs of a command took: by the clock, of its own CPU time, and of the API server's.
type commandCost struct{ wall, client, server float64 }

func (cost *commandCost) add(b *testing.B, c *controlplane.Cluster, line string) {
	cmd := c.Command(b, "kubectl", strings.Fields(line)...)
	before, began := apiServerCPU(b, c), time.Now()
	output, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("kubectl %s: %v\n%s", line, err, output)
	}
	cost.wall += time.Since(began).Seconds()
	cost.client += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	cost.server += apiServerCPU(b, c) - before
}

func (cost *commandCost) report(b *testing.B, prefix string) {
	b.ReportMetric(cost.wall/float64(b.N), prefix+"wall-s")
	b.ReportMetric(cost.client/float64(b.N), prefix+"client-cpu-s")
	b.ReportMetric(cost.server/float64(b.N), prefix+"server-cpu-s")
}

func apiServerCPU(b *testing.B, c *controlplane.Cluster) (seconds float64) {
	_, rest, _ := strings.Cut(c.Kubectl(b, "get", "--raw", "/metrics"), "\nprocess_cpu_seconds_total ")
	_, err := fmt.Sscan(rest, &seconds)
	controlplane.Must(b, err, "reading the API server's CPU time")
	return seconds
}

// migratingFleet returns operations as the operator writes them, on subjects that own one another in chains of three.
func migratingFleet(b *testing.B, count int) []*v1alpha1.InFlightOperation {
	rules := program.NewCache().Compile(&v1alpha1.OperationRuleSet{
		ObjectMeta: metav1.ObjectMeta{Name: "fleet"},
		Spec: v1alpha1.OperationRuleSetSpec{Component: "fleet", NodesExpression: "['n1', 'n2']", Rules: []v1alpha1.Rule{{
			Operation: "Migrating", Expression: "true",
			RuleDetails: v1alpha1.RuleDetails{MessageExpression: "'from n1 to n2'", ProgressExpression: "40"},
		}}},
	})
	tracker := lifecycle.NewTracker(clock.RealClock{}, time.Minute)
	var operations []*v1alpha1.InFlightOperation
	for i := range count {
		subject := metav1.PartialObjectMetadata{
			TypeMeta:   metav1.TypeMeta{APIVersion: "example.com/v1", Kind: "Guest"},
			ObjectMeta: metav1.ObjectMeta{Namespace: fmt.Sprint("tenant-", i/300), Name: fmt.Sprint("guest-", i), UID: types.UID(fmt.Sprint("uid-", i))},
		}
		if i%3 > 0 {
			subject.OwnerReferences = []metav1.OwnerReference{{APIVersion: subject.APIVersion, Kind: subject.Kind, Name: fmt.Sprint("guest-", i-1), UID: types.UID(fmt.Sprint("uid-", i-1))}}
		}
		data, err := json.Marshal(subject)
		controlplane.Must(b, err, "encoding a subject")
		object, err := program.Decode(data)
		controlplane.Must(b, err, "decoding a subject")
		for _, record := range tracker.Observe(lifecycle.SubjectOf(object), rules.Evaluate(object)) {
			operations = append(operations, record.Object(1))
		}
	}
	return operations
}
