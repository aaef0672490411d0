package patchnight

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/simnodes"
)

const replicaCount = 3

// longhorn stands in for Longhorn, with one volume that has a replica on each of the first three nodes.
// A replica fails when its node is cordoned for a drain or goes down. Its rebuild begins once the node is back, and ends when the test says.
// No pod stands for a replica, so only the storage objects show that the volume is at risk.
type longhorn struct {
	cluster
	// mayFinish lets the rebuilds that are under way end. A failure resets it.
	mayFinish atomic.Bool
	// fewestHealthy is the lowest number of healthy Replicas that the cluster has held.
	fewestHealthy atomic.Int64
}

// startLonghorn installs Longhorn's CRDs and its pack, and waits until the volume is healthy.
func startLonghorn(t *testing.T, c cluster) *longhorn {
	t.Helper()
	for _, resource := range []string{"volumes", "replicas"} {
		c.Apply(t, controlplane.Path("testdata/schemas/longhorn.io_"+resource+".yaml"))
	}
	c.Apply(t, controlplane.Path("kustomize/packs/longhorn"))
	const object = "{apiVersion: longhorn.io/v1beta2, kind: %s, metadata: {name: %s, namespace: default}, spec: {%s}}"
	c.ApplyYAML(t, fmt.Sprintf(object, "Volume", "data", fmt.Sprint("numberOfReplicas: ", replicaCount)))
	for _, node := range c.nodes.Names[:replicaCount] {
		c.ApplyYAML(t, fmt.Sprintf(object, "Replica", "data-"+node, "nodeID: "+node+", desireState: running, healthyAt: '2026-01-01T00:00:00Z'"))
	}

	l := &longhorn{cluster: c}
	l.fewestHealthy.Store(replicaCount)
	var running sync.WaitGroup
	running.Go(func() {
		wait.UntilWithContext(t.Context(), func(ctx context.Context) {
			if err := l.reconcile(ctx); err != nil && ctx.Err() == nil {
				t.Logf("Longhorn will try again: %v", err)
			}
		}, 200*time.Millisecond)
	})
	t.Cleanup(running.Wait)
	l.awaitRobustness(t, "healthy")
	return l
}

func (l *longhorn) finishRebuilds() { l.mayFinish.Store(true) }

func (l *longhorn) reconcile(ctx context.Context) error {
	healthy := int64(0)
	for _, node := range l.nodes.Names[:replicaCount] {
		replica := longhornObject("Replica", "data-"+node)
		if err := l.reconcileReplica(ctx, replica); err != nil {
			return err
		}
		if field(replica, "spec", "healthyAt") != "" && field(replica, "spec", "failedAt") == "" {
			healthy++
		}
	}
	l.fewestHealthy.Store(min(l.fewestHealthy.Load(), healthy))
	robustness := "degraded"
	switch healthy {
	case 0:
		robustness = "faulted"
	case replicaCount:
		robustness = "healthy"
	}
	return l.Client.Status().Patch(ctx, longhornObject("Volume", "data"), merge(`{"status": {"state": "attached", "robustness": %q}}`, robustness))
}

// reconcileReplica takes a replica one step on, and leaves its stored state in the object.
func (l *longhorn) reconcileReplica(ctx context.Context, replica *unstructured.Unstructured) error {
	if err := l.Client.Get(ctx, client.ObjectKeyFromObject(replica), replica); err != nil {
		return err
	}
	var node corev1.Node
	if err := l.Client.Get(ctx, client.ObjectKey{Name: field(replica, "spec", "nodeID")}, &node); err != nil {
		return err
	}
	out := node.Spec.Unschedulable || node.Annotations[simnodes.PowerAnnotation] == "off"
	failed, now := field(replica, "spec", "failedAt") != "", time.Now().UTC().Format(time.RFC3339)
	switch {
	case out && !failed:
		l.mayFinish.Store(false)
		return l.Client.Patch(ctx, replica, merge(`{"spec": {"failedAt": %q}}`, now))
	case !out && failed:
		return l.Client.Patch(ctx, replica, merge(`{"spec": {"failedAt": "", "healthyAt": "", "rebuildRetryCount": %d}}`, 1))
	case !out && field(replica, "spec", "healthyAt") == "" && l.mayFinish.Load():
		return l.Client.Patch(ctx, replica, merge(`{"spec": {"healthyAt": %q, "rebuildRetryCount": 0}}`, now))
	}
	return nil
}

func (l *longhorn) robustness(t *testing.T) string {
	t.Helper()
	volume := longhornObject("Volume", "data")
	controlplane.Must(t, l.Client.Get(t.Context(), client.ObjectKeyFromObject(volume), volume), "reading the volume")
	return field(volume, "status", "robustness")
}

func (l *longhorn) awaitRobustness(t *testing.T, want string) {
	t.Helper()
	NewWithT(t).Eventually(func() string { return l.robustness(t) }).Should(Equal(want))
}

func longhornObject(kind, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "longhorn.io/v1beta2", "kind": kind, "metadata": map[string]any{"name": name, "namespace": "default"},
	}}
}

func field(object *unstructured.Unstructured, path ...string) string {
	text, _, _ := unstructured.NestedString(object.Object, path...)
	return text
}

func merge(format string, value any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, value))
}
