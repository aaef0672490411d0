package eviction

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// BenchmarkEvictionThatIsNotHeld reports what the gate adds to the median of real evictions: on a node that is not
// draining, and on a cordoned one that has been granted. The baseline is a namespace that the webhook leaves out.
// The three take turns, so that a change in the machine's load falls on all alike.
func BenchmarkEvictionThatIsNotHeld(b *testing.B) {
	g, r := NewWithT(b), newRig(b)
	r.Kubectl(b, "patch", "mutatingwebhookconfiguration", controlplane.EvictionGateName, "--type=json", "--patch",
		`[{"op": "replace", "path": "/webhooks/0/namespaceSelector", "value": {"matchExpressions": [
			{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-public"]}]}}]`)
	manager := r.startStandby(b, nil)
	r.addNode(b, "open", "{}")
	r.addNode(b, "granted", cordoned)
	r.addPermit(b, "granted", "carol", v1alpha1.PermitGranted)

	count := 0
	timeEviction := func(namespace, node string) time.Duration {
		count++
		pod := r.addPodIn(b, namespace, fmt.Sprint("pod-", count), node)
		start := time.Now()
		controlplane.Must(b, r.evict(b, pod), "evicting")
		return time.Since(start)
	}
	var without, open, granted []time.Duration
	for b.Loop() {
		without = append(without, timeEviction(metav1.NamespacePublic, "granted"))
		open = append(open, timeEviction(corev1.NamespaceDefault, "open"))
		granted = append(granted, timeEviction(corev1.NamespaceDefault, "granted"))
	}
	g.Expect(manager.Metrics(b)).To(ContainSubstring("{outcome=\"Granted\"} %d\n", len(granted)), "the gate answered those, and not the baseline")

	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(without), "ms-without")
	b.ReportMetric(median(open)-median(without), "ms-added-not-draining")
	b.ReportMetric(median(granted)-median(without), "ms-added-granted")
}
