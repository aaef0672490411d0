package patchnight

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

func TestARebuildHoldsTheNextPermitButNotTheNodeThatIsOutOrADeadOne(t *testing.T) {
	t.Parallel()
	c := newCluster(t, replicaCount+1)
	storage := startLonghorn(t, c)
	c.ApplyOperator(t, controlplane.OperatorNamespace, "user-roles", "permits")
	c.ApplyYAML(t, "{apiVersion: ifo.kubevirt.io/v1alpha1, kind: MaintenancePolicy, metadata: {name: quick}, spec: {settleFor: 1s}}")
	c.startManager(t, controlplane.ManagerOptions{Env: []string{"PERMITS=true"}})
	g := NewWithT(t)
	ifo := func(args ...string) {
		t.Helper()
		result := c.Run(t, "kubectl", append([]string{"ifo"}, args...)...)
		g.Expect(result.Code).To(BeZero(), "kubectl ifo %v:\n%s%s", args, result.Stderr, result.Stdout)
	}
	statusOf := func(node string) func() v1alpha1.MaintenancePermitStatus {
		return func() v1alpha1.MaintenancePermitStatus { return c.permitFor(t, node).Status }
	}
	heldByTheVolume := And(HaveField("Phase", v1alpha1.PermitWaiting), HaveField("Blockers", ContainElement(HaveField("Operation", "Degraded"))))

	// The drain degrades the volume, and it stays so.
	ifo(append([]string{"maintain", "node-1", "--expect-reboot", "--timeout", "3m", "--"}, c.nodes.RebootCommand(t, time.Second)...)...)
	g.Eventually(statusOf("node-1")).Should(HaveField("Phase", v1alpha1.PermitCompleted))
	g.Expect(storage.robustness(t)).To(Equal("degraded"))

	c.ApplyYAML(t, "{apiVersion: ifo.kubevirt.io/v1alpha1, kind: MaintenancePermit, metadata: {name: next}, spec: {node: node-2, holder: test}}")
	g.Eventually(statusOf("node-2")).Should(heldByTheVolume)

	c.killLongAgo(t, "node-4")
	ifo("acquire", "node-4", "--holder", "repair", "--timeout", "1m")
	c.nodes.PowerOn(t, "node-4")
	ifo("release", "node-4", "--holder", "repair", "--wait", "--timeout", "1m")
	g.Eventually(statusOf("node-2")).Should(heldByTheVolume)

	storage.finishRebuilds()
	g.Eventually(statusOf("node-2")).Should(HaveField("Phase", v1alpha1.PermitGranted))
	g.Expect(storage.robustness(t)).To(Equal("healthy"))
}

func (c cluster) permitFor(t *testing.T, node string) v1alpha1.MaintenancePermit {
	t.Helper()
	var permits v1alpha1.MaintenancePermitList
	controlplane.Must(t, c.Client.List(t.Context(), &permits), "listing permits")
	var found v1alpha1.MaintenancePermit
	NewWithT(t).Expect(permits.Items).To(ContainElement(HaveField("Spec.Node", node), &found))
	return found
}

// killLongAgo powers a node off, and makes its status say that it has been down for ten minutes.
func (c cluster) killLongAgo(t *testing.T, name string) {
	t.Helper()
	c.nodes.PowerOff(t, name)
	const down = `{"status": {"conditions": [{"type": "Ready", "status": "Unknown", "reason": "NodeStatusUnknown", "lastTransitionTime": %q}]}}`
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
	patch := merge(down, time.Now().Add(-10*time.Minute).UTC().Format(time.RFC3339))
	controlplane.Must(t, c.Client.Status().Patch(t.Context(), node, patch), "marking "+name+" as down")
}
