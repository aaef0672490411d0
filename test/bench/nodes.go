package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/simnodes"
)

// measureRollout rolls a Deployment under Kubernetes' own controllers.
func measureRollout(b *bench) {
	nodes := simnodes.Start(b.t, b.Cluster, simnodes.Options{Count: 20})
	b.Apply(b.t, controlplane.Path("kustomize", "packs", "generic"))
	web := simnodes.Deployment("web", int32(b.size), simnodes.Behaviour{ReadyAfter: 5 * time.Second}) //nolint:gosec // A size is a small number.
	nodes.Create(b.t, web)
	nodes.Settle(b.t, "web")
	b.startManager(controlplane.ManagerOptions{})
	version := 1
	for range b.runs {
		b.await("earlier operations to end", time.Second, func() bool { return b.count(v1alpha1.InFlightOperationResource) == 0 })
		version++
		before, began := b.writesTo(v1alpha1.InFlightOperationResource), time.Now()
		nodes.SetImage(b.t, web, fmt.Sprint("web:", version))
		b.Kubectl(b.t, "rollout", "status", "deployment/web")
		took := time.Since(began).Seconds()
		writes := b.writesTo(v1alpha1.InFlightOperationResource) - before
		if writes == 0 {
			b.t.Fatalf("the rollout was not recorded")
		}
		b.add(measure{name: "Time to roll", unit: " s"}, took)
		b.add(measure{name: "IFO writes per second", atMost: new(1.0)}, writes/took)
	}
}

// measurePermits asks for every node at once, under the default budget of one.
func measurePermits(b *bench) {
	b.ApplyOperator(b.t, controlplane.OperatorNamespace, "permits")
	b.Apply(b.t, controlplane.Path("kustomize", "packs", "generic"))
	nodeName := func(i int) string { return fmt.Sprint("node-", i) }
	b.each(b.size, func(ctx context.Context, i int) error {
		ready := corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}
		return b.Client.Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodeName(i)}, Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{ready}}})
	})
	for range b.runs {
		manager, _ := b.startManager(controlplane.ManagerOptions{Env: []string{"PERMITS=true"}})
		began := time.Now()
		cpu := b.cpuOf(manager, func() {
			b.each(b.size, func(ctx context.Context, i int) error {
				request, _ := permit.Ask(nil, v1alpha1.MaintenancePermitSpec{Node: nodeName(i), Holder: "bench"})
				return b.Client.Create(ctx, request)
			})
			b.await("a grant, and an answer to every other permit", time.Second, b.permitsAnswered)
		})
		b.add(measure{name: "Time until all are answered", unit: " s", grows: true}, time.Since(began).Seconds())
		b.add(measure{name: "CPU in that time", unit: " s", grows: true}, cpu)
		cpu, writes := b.sitIdle(manager, v1alpha1.MaintenancePermitResource)
		b.add(measure{name: "CPU per minute of waiting", unit: " s", grows: true}, cpu)
		b.add(measure{name: "Writes to permits while they wait"}, writes)
		b.add(measure{name: "Peak RSS", unit: " MiB", grows: true}, usageOf(b.t, manager.Process).peakMiB)
		manager.Stop(b.t)
		b.deleteAll(v1alpha1.MaintenancePermitResource, "")
		b.Kubectl(b.t, "delete", "leases,configmaps", "--all", "--namespace", controlplane.OperatorNamespace)
	}
}

func (b *bench) permitsAnswered() bool {
	var list v1alpha1.MaintenancePermitList
	controlplane.Must(b.t, b.Client.List(b.t.Context(), &list), "listing permits")
	return slices.ContainsFunc(list.Items, func(p v1alpha1.MaintenancePermit) bool { return p.Status.Phase == v1alpha1.PermitGranted }) &&
		!slices.ContainsFunc(list.Items, func(p v1alpha1.MaintenancePermit) bool { return p.Status.Message == "" })
}
