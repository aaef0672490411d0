// Package permits tests permits and policies on a real control plane.
package permits

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/test/controlplane"
)

func TestMain(m *testing.M) {
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	os.Exit(m.Run())
}

// rig is a cluster with the operator's manifests, the component permits and the generic pack. No manager runs yet.
type rig struct {
	*controlplane.Cluster
	*WithT
	t testing.TB
}

func newRig(t testing.TB) *rig {
	c := controlplane.Borrow(t)
	c.ApplyOperator(t, controlplane.OperatorNamespace, "permits")
	c.Apply(t, controlplane.Path("kustomize/packs/generic"))
	return &rig{Cluster: c, WithT: NewWithT(t), t: t}
}

func (r *rig) startManager(proxy controlplane.Middleware, env ...string) *controlplane.Manager {
	return r.StartManager(r.t, controlplane.ManagerOptions{Env: append(env, "PERMITS=true", "DEBOUNCE_THRESHOLD=1s"), Proxy: proxy})
}

// addBareNodes creates the Ready nodes n1, n2 and so on, which run no pods.
func (r *rig) addBareNodes(count int) (names []string) {
	for i := range count {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("n", i+1)}}
		node.Labels = map[string]string{corev1.LabelHostname: node.Name}
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}}
		r.Expect(r.Client.Create(r.t.Context(), node)).To(Succeed())
		names = append(names, node.Name)
	}
	return names
}

// renewLeases stands in for the kubelets of bare nodes. It renews only the Leases that a permit may be waiting for.
func (r *rig) renewLeases() {
	var running sync.WaitGroup
	r.t.Cleanup(running.Wait)
	running.Go(func() {
		for ctx := r.t.Context(); ctx.Err() == nil; pause(ctx, 300*time.Millisecond) {
			var permits v1alpha1.MaintenancePermitList
			_ = r.Client.List(ctx, &permits, client.MatchingFields{"status.phase": string(v1alpha1.PermitRecovering)})
			for _, p := range permits.Items {
				lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceNodeLease, Name: p.Spec.Node}}
				lease.Spec.RenewTime = new(metav1.NowMicro())
				if r.Client.Patch(ctx, lease, client.Merge) != nil {
					_ = r.Client.Create(ctx, lease)
				}
			}
		}
	})
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (r *rig) setPolicy(name, spec string) {
	r.ApplyYAML(r.t, fmt.Sprintf("apiVersion: %s\nkind: MaintenancePolicy\nmetadata: {name: %s}\nspec: %s", v1alpha1.GroupVersion, name, spec))
}

func (r *rig) ask(node string, edits ...func(*v1alpha1.MaintenancePermitSpec)) *v1alpha1.MaintenancePermit {
	spec := v1alpha1.MaintenancePermitSpec{Node: node, Holder: "night", Reason: "kernel"}
	for _, edit := range edits {
		edit(&spec)
	}
	p, _ := permit.Ask(nil, spec)
	r.Expect(r.Client.Create(r.t.Context(), p)).To(Succeed())
	return p
}

func (r *rig) release(p *v1alpha1.MaintenancePermit) {
	r.Patch(r.t, p, "spec: {released: true}")
}

// state returns a function that reads a permit again, and gives "PHASE/REASON: MESSAGE".
func (r *rig) state(p *v1alpha1.MaintenancePermit) func() (string, error) {
	return func() (string, error) {
		var stored v1alpha1.MaintenancePermit
		if err := r.Client.Get(r.t.Context(), client.ObjectKeyFromObject(p), &stored); err != nil {
			return "", err
		}
		*p = stored
		if granted := meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionGranted); granted != nil {
			return fmt.Sprintf("%s/%s: %s", p.Status.Phase, granted.Reason, p.Status.Message), nil
		}
		return "", nil
	}
}

// await waits until the permit's state matches a regular expression.
func (r *rig) await(p *v1alpha1.MaintenancePermit, pattern string) {
	r.t.Helper()
	r.Eventually(r.state(p)).Should(MatchRegexp(pattern))
}

// tainted returns the nodes that have our taint.
func (r *rig) tainted() (names []string, err error) {
	var nodes corev1.NodeList
	err = r.Client.List(r.t.Context(), &nodes)
	for _, node := range nodes.Items {
		for _, taint := range node.Spec.Taints {
			if taint.Key == v1alpha1.TaintMaintenance {
				names = append(names, node.Name)
			}
		}
	}
	return names, err
}

// events returns a function that lists a node's Events as "REASON: MESSAGE".
func (r *rig) events(node string) func() ([]string, error) {
	return func() (lines []string, err error) {
		var events corev1.EventList
		err = r.Client.List(r.t.Context(), &events, client.MatchingFields{"involvedObject.kind": "Node", "involvedObject.name": node})
		for _, event := range events.Items {
			lines = append(lines, event.Reason+": "+event.Message)
		}
		return lines, err
	}
}
