package simnodes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/test/controlplane"
)

const (
	// appLabel holds the name of a pod's workload.
	appLabel = "app"
	// replicasAnnotation tells the Judge, which sees only pods, how many of them their workload wants.
	replicasAnnotation = "simnodes/replicas"
)

// Deployment returns a Deployment. Like the other workloads here it is in the namespace default, and its pods have the label app=name.
func Deployment(name string, replicas int32, pods Behaviour) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: named(name),
		Spec:       appsv1.DeploymentSpec{Replicas: &replicas, Selector: selector(name), Template: pods.replicas(name, replicas)},
	}
}

// Database returns a StatefulSet whose pods must be on different nodes, and which needs a majority of them.
func Database(name string, replicas int32, pods Behaviour) *appsv1.StatefulSet {
	template := pods.replicas(name, replicas)
	template.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{LabelSelector: selector(name), TopologyKey: corev1.LabelHostname}},
	}}
	return &appsv1.StatefulSet{
		ObjectMeta: named(name),
		Spec:       appsv1.StatefulSetSpec{Replicas: &replicas, Selector: selector(name), Template: template, PodManagementPolicy: appsv1.ParallelPodManagement},
	}
}

// DaemonSet returns a DaemonSet for every node.
func DaemonSet(name string, pods Behaviour) *appsv1.DaemonSet {
	return &appsv1.DaemonSet{ObjectMeta: named(name), Spec: appsv1.DaemonSetSpec{Selector: selector(name), Template: pods.template(name)}}
}

// Job returns a Job with one pod, on a node if one is named and otherwise anywhere.
func Job(name, node string, pod Behaviour) *batchv1.Job {
	template := pod.template(name)
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	if node != "" {
		template.Spec.NodeSelector = map[string]string{corev1.LabelHostname: node}
	}
	return &batchv1.Job{ObjectMeta: named(name), Spec: batchv1.JobSpec{Template: template}}
}

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}
}

func selector(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{appLabel: name}}
}

func (b Behaviour) template(name string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Labels: map[string]string{appLabel: name},
			Annotations: map[string]string{
				readyAfterAnnotation: b.ReadyAfter.String(), runForAnnotation: b.RunFor.String(), stopAfterAnnotation: b.StopAfter.String(),
			},
		},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: cmp.Or(b.Image, name+":1")}}},
	}
}

func (b Behaviour) replicas(name string, count int32) corev1.PodTemplateSpec {
	template := b.template(name)
	template.Annotations[replicasAnnotation] = strconv.Itoa(int(count))
	return template
}

// Create stores workloads.
func (n *Nodes) Create(t controlplane.T, workloads ...client.Object) {
	t.Helper()
	for _, workload := range workloads {
		controlplane.Must(t, n.cluster.Client.Create(t.Context(), workload), "creating "+workload.GetName())
	}
}

// SetImage rolls a Deployment, Database or DaemonSet out to another image.
func (n *Nodes) SetImage(t controlplane.T, workload client.Object, image string) {
	t.Helper()
	n.cluster.Patch(t, workload, fmt.Sprintf("spec: {template: {spec: {containers: [{name: main, image: %q}]}}}", image))
}

// Pods returns a workload's pods, in any namespace, without those that have finished or are being deleted.
func (n *Nodes) Pods(t controlplane.T, name string) []corev1.Pod {
	t.Helper()
	var list corev1.PodList
	controlplane.Must(t, n.cluster.Client.List(t.Context(), &list, client.MatchingLabels{appLabel: name}), "listing the pods of "+name)
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return finished(&pod) || pod.DeletionTimestamp != nil })
}

// Settle waits until each workload has all its pods, of one revision, and they are ready. It cuts their ReadyAfter
// short, so a test can end a recovery or a rollout when it chooses. A later restart or replacement is slow again.
func (n *Nodes) Settle(t controlplane.T, names ...string) {
	t.Helper()
	controlplane.Await(t, fmt.Sprint(names, " to be ready"), func(ctx context.Context) error {
		var problems []error
		for _, name := range names {
			problems = append(problems, n.hurry(ctx, name, n.Pods(t, name), 1))
		}
		return errors.Join(problems...)
	})
}

// Ready is Settle for a workload that is left between two revisions.
func (n *Nodes) Ready(t controlplane.T, name string) {
	t.Helper()
	controlplane.Await(t, name+" to be ready", func(ctx context.Context) error { return n.hurry(ctx, name, n.Pods(t, name), 2) })
}

func (n *Nodes) hurry(ctx context.Context, name string, pods []corev1.Pod, maxRevisions int) error {
	ready, wanted, revisions := 0, 1, map[string]bool{}
	for _, pod := range pods {
		wanted = max(wantedReplicas(&pod), len(pods))
		if ownerKind(&pod) == "DaemonSet" {
			wanted = len(n.Names)
		}
		revisions[revision(&pod)] = true
		switch {
		case podReady(&pod):
			ready++
		case containerRunning(&pod):
			if err := n.annotate(ctx, &pod, readyNowAnnotation, fmt.Sprint(pod.Status.ContainerStatuses[0].RestartCount)); err != nil {
				return err
			}
		}
	}
	if ready < wanted || len(revisions) > maxRevisions {
		return fmt.Errorf("%s has %d of %d pods ready, of %d revisions", name, ready, wanted, len(revisions))
	}
	return nil
}

// Finish waits until a Job has a running pod, and makes it succeed.
func (n *Nodes) Finish(t controlplane.T, job string) {
	t.Helper()
	n.Settle(t, job)
	for _, pod := range n.Pods(t, job) {
		controlplane.Must(t, n.annotate(t.Context(), &pod, runForAnnotation, "1ns"), "finishing "+pod.Name)
	}
}

func (n *Nodes) annotate(ctx context.Context, pod *corev1.Pod, key, value string) error {
	patch := fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, key, value)
	return n.cluster.Client.Patch(ctx, pod, client.RawPatch(types.MergePatchType, []byte(patch)))
}

// wantedReplicas is 0 for a pod that is not a replica of a Deployment or a Database.
func wantedReplicas(pod *corev1.Pod) int {
	count, _ := strconv.Atoi(pod.Annotations[replicasAnnotation])
	return count
}

func revision(pod *corev1.Pod) string {
	return cmp.Or(pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey], pod.Labels[appsv1.ControllerRevisionHashLabelKey])
}

func ownerKind(pod *corev1.Pod) string {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		return owner.Kind
	}
	return ""
}
