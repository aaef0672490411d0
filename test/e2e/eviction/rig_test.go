// Package eviction tests the eviction gate on a real control plane, with the RBAC that we ship.
package eviction

import (
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/test/controlplane"
)

// operatorNamespace is not the default, to show that the gate follows the operator.
const operatorNamespace = "platform"

var components = []string{"high-availability", "permits", "eviction-gate", "network-policy"}

func TestMain(m *testing.M) {
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	os.Exit(m.Run())
}

// rig is a cluster with the gate installed, and no manager yet.
type rig struct {
	*controlplane.Cluster
	gate *controlplane.EvictionGate
}

func newRig(t testing.TB) rig {
	t.Helper()
	c := controlplane.Start(t)
	c.ApplyOperator(t, operatorNamespace, components...)
	return rig{Cluster: c, gate: c.RouteEvictionGate(t, operatorNamespace)}
}

// startStandby runs a manager that never gets the leader lock. It answers the gate, and leaves permits to the test.
func (r rig) startStandby(t testing.TB, proxy controlplane.Middleware) *controlplane.Manager {
	t.Helper()
	r.ApplyYAML(t, `
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: 21f1c3a5.ifo.kubevirt.io, namespace: `+operatorNamespace+`}
spec: {holderIdentity: the-test, leaseDurationSeconds: 86400}`)
	return r.gate.StartManager(t, controlplane.ManagerOptions{Args: []string{"--leader-elect"}, Proxy: proxy})
}

func (r rig) addNode(t testing.TB, name, spec string) *corev1.Node {
	t.Helper()
	r.ApplyYAML(t, fmt.Sprintf("{apiVersion: v1, kind: Node, metadata: {name: %s}, spec: %s}", name, spec))
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// addPod adds a pod that an eviction deletes at once, with no kubelet.
func (r rig) addPod(t testing.TB, name, node string) *corev1.Pod {
	t.Helper()
	return r.addPodIn(t, corev1.NamespaceDefault, name, node)
}

func (r rig) addPodIn(t testing.TB, namespace, name, node string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: corev1.PodSpec{
			NodeName:                      node,
			TerminationGracePeriodSeconds: new(int64(0)),
			Containers:                    []corev1.Container{{Name: "app", Image: "app"}},
		},
	}
	controlplane.Must(t, r.Client.Create(t.Context(), pod), "creating a pod")
	return pod
}

func (r rig) evict(t testing.TB, pod *corev1.Pod, options ...client.SubResourceCreateOption) error {
	return r.Client.SubResource("eviction").Create(t.Context(), pod, &policyv1.Eviction{}, options...)
}

func (r rig) exists(t testing.TB, object client.Object) bool {
	t.Helper()
	err := r.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object.DeepCopyObject().(client.Object))
	controlplane.Must(t, client.IgnoreNotFound(err), "reading "+object.GetName())
	return err == nil
}

func (r rig) permitsOf(t testing.TB, node string) []v1alpha1.MaintenancePermit {
	t.Helper()
	var permits v1alpha1.MaintenancePermitList
	controlplane.Must(t, r.Client.List(t.Context(), &permits, client.MatchingFieldsSelector{Selector: permit.Selector(node, "")}), "listing permits")
	return permits.Items
}

// addPermit writes a permit, and its phase as the operator would.
func (r rig) addPermit(t testing.TB, node, holder string, phase v1alpha1.PermitPhase) client.Object {
	t.Helper()
	return r.ApplyYAML(t, fmt.Sprintf(`
apiVersion: ifo.kubevirt.io/v1alpha1
kind: MaintenancePermit
metadata: {name: %[1]s-%[2]s}
spec: {node: %[1]s, holder: %[2]s}
status: {phase: %[3]s}`, node, holder, phase))[0]
}

// beRefused matches the gate's 429, with a part of its reason.
func beRefused(reason string) types.GomegaMatcher {
	return And(
		MatchError(apierrors.IsTooManyRequests, "a 429"),
		HaveField("ErrStatus.Code", BeEquivalentTo(http.StatusTooManyRequests)),
		MatchError(ContainSubstring(`"eviction-gate.ifo.kubevirt.io" denied the request`)),
		MatchError(ContainSubstring(reason)),
	)
}
