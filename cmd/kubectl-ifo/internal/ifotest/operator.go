// Package ifotest stands in for the operator where a test must control what the records say, and when.
package ifotest

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// Operator writes to a real API server what the operator would. Whatever it creates is deleted when its test ends.
type Operator struct {
	*controlplane.Cluster
}

// Install applies the CRDs, and makes the namespaces ifo-system, old and prod and the nodes n1 and n2.
func Install(t *testing.T, c *controlplane.Cluster) Operator {
	t.Helper()
	c.Apply(t, controlplane.Path("kustomize/crd"))
	c.ApplyYAML(t, `
{apiVersion: v1, kind: Namespace, metadata: {name: ifo-system}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: old}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: prod}}
---
{apiVersion: v1, kind: Node, metadata: {name: n1}}
---
{apiVersion: v1, kind: Node, metadata: {name: n2}}`)
	return Operator{c}
}

// Create stores objects, and the status of a ruleset too. Like Delete, it may be called from any goroutine.
func (o Operator) Create(t *testing.T, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		object.SetUID("")
		object.SetResourceVersion("")
		made := object.DeepCopyObject()
		err := o.Client.Create(t.Context(), object)
		if ruleSet, ok := object.(*v1alpha1.OperationRuleSet); ok && err == nil {
			ruleSet.Status = made.(*v1alpha1.OperationRuleSet).Status
			err = o.Client.Status().Update(t.Context(), ruleSet)
		}
		if err != nil {
			t.Errorf("creating %s: %v", object.GetName(), err)
		}
		t.Cleanup(func() { o.Delete(t, object) })
	}
}

// Delete removes an object, if it is there.
func (o Operator) Delete(t *testing.T, object client.Object) {
	t.Helper()
	if err := client.IgnoreNotFound(o.Client.Delete(context.WithoutCancel(t.Context()), object)); err != nil {
		t.Errorf("deleting %s: %v", object.GetName(), err)
	}
}

// Lease returns a heartbeat that has just been renewed.
func Lease(namespace string) *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.HeartbeatLease},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("first"), RenewTime: new(metav1.NowMicro())},
	}
}

// Renew renews the heartbeat in a namespace once.
func (o Operator) Renew(t *testing.T, namespace string) {
	t.Helper()
	patch := fmt.Appendf(nil, `{"spec": {"renewTime": %q}}`, time.Now().UTC().Format(metav1.RFC3339Micro))
	if err := o.Client.Patch(context.WithoutCancel(t.Context()), Lease(namespace), client.RawPatch(types.MergePatchType, patch)); err != nil {
		t.Errorf("renewing the heartbeat: %v", err)
	}
}

// Beat creates a heartbeat, and renews it until stop is called or the test ends.
func (o Operator) Beat(t *testing.T, namespace string) (stop func()) {
	t.Helper()
	o.Create(t, Lease(namespace))
	return Repeat(t, func() { o.Renew(t, namespace) })
}

// Repeat calls f ten times a second until stop is called or the test ends.
func Repeat(t *testing.T, f func()) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for ticks := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-ticks:
				f()
			case <-ctx.Done():
				return
			}
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}
