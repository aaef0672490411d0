package record

import (
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/program"
)

// livePod is a pod as placement sees it, and as a suite writes it.
type livePod struct {
	placed  *placement.Pod
	written suite.Pod
	// whole is the JSON that the written form stands for.
	whole []byte
}

// livePods has every pod of the namespaces that are being watched, by NAMESPACE/NAME.
type livePods map[string]livePod

func (l livePods) put(data []byte) error {
	var pod corev1.Pod
	if err := json.Unmarshal(data, &pod); err != nil {
		return err
	}
	live := livePod{placed: placement.Decode(string(data))}
	var isShort bool
	if live.written, isShort = shorten(&pod, live.placed); isShort {
		live.whole = live.written.JSON()
	} else {
		var err error
		if live.whole, err = json.Marshal(trimmed(&pod)); err != nil {
			return err
		}
		if live.written.Object, err = program.Decode(live.whole); err != nil {
			return err
		}
	}
	l[pod.Namespace+"/"+pod.Name] = live
	return nil
}

// selected returns the pods that any of the selectors picks, by name.
func (l livePods) selected(selectors []placement.Selector) (written []suite.Pod, pods *suite.Pods) {
	var followers placement.Followers[bool]
	followers.Set(true, selectors)
	written = []suite.Pod{}
	var whole [][]byte
	for _, name := range slices.Sorted(maps.Keys(l)) {
		for range followers.Of(placement.Change{After: l[name].placed}) {
			written, whole = append(written, l[name].written), append(whole, l[name].whole)
		}
	}
	return written, suite.NewPods(whole...)
}

// shorten returns the short form that placement cannot tell from the pod, if there is one.
func shorten(pod *corev1.Pod, placed *placement.Pod) (suite.Pod, bool) {
	short := suite.Pod{Name: pod.Name, Node: pod.Spec.NodeName, PodIdentity: suite.PodIdentity{Namespace: pod.Namespace, Labels: pod.Labels}}
	for _, owner := range pod.OwnerReferences {
		short.Owner = owner.Kind + "/" + owner.Name
	}
	for _, volume := range pod.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			short.Claims = append(short.Claims, claim.ClaimName)
		}
	}
	// Placement does not tell some states apart, so the one that the pod shows is tried first.
	states := slices.Insert(suite.PodStates(), 0, shownState(pod))
	for _, short.State = range states {
		if short.Message = ""; short.State == suite.PodUnschedulable {
			short.Message = schedulerMessage(pod)
		}
		same := placement.IndexOf(placed).Put(placement.Decode(string(short.JSON()))) == placement.Change{}
		if same && short.State.HasNoNode() == (short.Node == "") {
			return short, true
		}
	}
	return suite.Pod{}, false
}

func shownState(pod *corev1.Pod) suite.PodState {
	switch {
	case pod.Status.Phase == corev1.PodFailed:
		return suite.PodFailed
	case pod.DeletionTimestamp != nil:
		return suite.PodTerminating
	}
	return suite.PodReady
}

func schedulerMessage(pod *corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled {
			return condition.Message
		}
	}
	return ""
}

// trimmed leaves out what placement does not read, above all the containers, whose environment may hold secrets.
func trimmed(pod *corev1.Pod) *corev1.Pod {
	kept := &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{
			Name: pod.Name, Namespace: pod.Namespace, Labels: pod.Labels, OwnerReferences: pod.OwnerReferences, DeletionTimestamp: pod.DeletionTimestamp,
		},
		Spec: corev1.PodSpec{NodeName: pod.Spec.NodeName},
		Status: corev1.PodStatus{
			Phase: pod.Status.Phase, Conditions: pod.Status.Conditions,
			InitContainerStatuses: containerStates(pod.Status.InitContainerStatuses), ContainerStatuses: containerStates(pod.Status.ContainerStatuses),
		},
	}
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil || volume.Ephemeral != nil {
			kept.Spec.Volumes = append(kept.Spec.Volumes, volume)
		}
	}
	return kept
}

func containerStates(statuses []corev1.ContainerStatus) []corev1.ContainerStatus {
	var kept []corev1.ContainerStatus
	for _, status := range statuses {
		kept = append(kept, corev1.ContainerStatus{Name: status.Name, State: status.State, RestartCount: status.RestartCount})
	}
	return kept
}
