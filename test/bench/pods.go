package main

import (
	"context"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

const (
	podsPerWorkload  = 10
	podsPerNamespace = 100
	podsPerNode      = 30
)

func podNamespace(i int) string { return fmt.Sprint("team-", i/podsPerNamespace) }
func podWorkload(i int) string  { return fmt.Sprintf("checkout-%d-7c9f8d6b5", i/podsPerWorkload) }
func podName(i int) string      { return fmt.Sprintf("%s-%05d", podWorkload(i), i) }
func podPath(i int) string      { return "/api/v1/namespaces/" + podNamespace(i) + "/pods/" + podName(i) }

// measurePods compares a manager whose ruleset needs pods with one whose ruleset does not, and with a plain informer on pods.
func measurePods(b *bench) {
	b.createPods()
	b.createFleet(1, "Migrating")
	b.Apply(b.t, file("ruleset.yaml"))
	ruleSet := &v1alpha1.OperationRuleSet{ObjectMeta: metav1.ObjectMeta{Name: "bench"}}
	for range b.runs {
		b.Patch(b.t, ruleSet, "spec: {podsExpression: null}")
		without, _ := b.startManager(controlplane.ManagerOptions{})
		b.awaitHeartbeat()
		peakWithout := usageOf(b.t, without.Process).peakMiB
		without.Stop(b.t)

		b.Patch(b.t, ruleSet, fmt.Sprintf(`spec: {podsExpression: "{'namespace': '%s', 'owner': {'kind': 'ReplicaSet', 'name': '%s'}}"}`, podNamespace(0), podWorkload(0)))
		baseline := b.startBaseline("pods")
		manager, _ := b.startManager(controlplane.ManagerOptions{})
		if ifos := b.listOperations(); len(ifos) != 1 || len(ifos[0].Status.Nodes) == 0 {
			b.t.Fatalf("the operation is not placed: %+v", ifos)
		}
		b.add(measure{name: "Time to sync", unit: " s", grows: true}, manager.took.Seconds(), baseline.took.Seconds())
		b.add(measure{name: "CPU to sync", unit: " s", timesBaseline: new(0.3), grows: true}, manager.synced.cpu, baseline.synced.cpu)

		b.updatePods(manager, baseline)
		b.add(measure{name: "Peak RSS added by pods", unit: " MiB", atMost: new(40.0), grows: true},
			usageOf(b.t, manager.Process).peakMiB-peakWithout, usageOf(b.t, baseline.Process).peakMiB)
		baseline.Kill()
		manager.Stop(b.t)
	}
}

func (b *bench) updatePods(manager, baseline started) {
	b.awaitHeartbeat()
	var ours float64
	plain := b.cpuOf(baseline, func() {
		ours = b.cpuOf(manager, func() {
			b.probe(b.size, func(i int) string { return podPath(i) + "/status" })
			marker := fmt.Sprint("marker-", b.probes)
			controlplane.Must(b.t, b.replace(b.t.Context(), podPath(0)+"/status", "/status/message", marker), "marking a pod")
			baseline.AwaitOutput(b.t, marker+"\n")
			b.awaitHeartbeat()
		})
	})
	b.addUpdateCost("CPU per update of a pod's status", ours, plain)
}

// createPods makes each pod as a controller does, and then writes its status as a kubelet does.
func (b *bench) createPods() {
	manifest, err := os.ReadFile(file("pod.yaml"))
	controlplane.Must(b.t, err, "reading pod.yaml")
	var template corev1.Pod
	controlplane.Must(b.t, yaml.UnmarshalStrict(manifest, &template), "reading pod.yaml")
	clientset, err := kubernetes.NewForConfig(b.Config)
	controlplane.Must(b.t, err, "making a client")
	core := clientset.CoreV1()

	b.each((b.size-1)/podsPerNamespace+1, func(ctx context.Context, i int) error {
		name := podNamespace(i * podsPerNamespace)
		if _, err := core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{}); err != nil {
			return err
		}
		_, err := core.ServiceAccounts(name).Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}, metav1.CreateOptions{})
		return err
	})
	b.each(b.size, func(ctx context.Context, i int) error {
		pod := template.DeepCopy()
		pod.Name, pod.Labels["app.kubernetes.io/instance"] = podName(i), podWorkload(i)
		pod.OwnerReferences[0].Name, pod.OwnerReferences[0].UID = podWorkload(i), uuid.NewUUID()
		pod.Spec.NodeName = fmt.Sprint("node-", i%(b.size/podsPerNode+1))
		pods := core.Pods(podNamespace(i))
		created, err := pods.Create(ctx, pod, metav1.CreateOptions{FieldManager: "kube-controller-manager"})
		if err == nil {
			created.Status = pod.Status
			_, err = pods.UpdateStatus(ctx, created, metav1.UpdateOptions{FieldManager: "kubelet"})
		}
		return err
	})
}
