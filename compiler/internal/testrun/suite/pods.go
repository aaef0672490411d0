package suite

import (
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inflightops/inflightops/internal/placement"
)

// Pod is an entry of `pods`: either a pod in short form, or a file or an object with no other keys.
type Pod struct {
	// Name defaults to pod-1, pod-2 and so on, by the place in the list.
	Name string `json:"name,omitempty"`

	// Node is where the pod runs. It is required, unless the state is Pending or Unschedulable.
	Node string `json:"node,omitempty"`

	// State defaults to Ready.
	State PodState `json:"state,omitempty"`

	// Message is the scheduler's message, for the state Unschedulable.
	Message string `json:"message,omitempty"`

	// PodIdentity replaces the suite's podDefaults, key by key.
	PodIdentity `json:",inline"`

	// File is a YAML or JSON file that holds one or more whole pods.
	File string `json:"file,omitempty"`

	// Object is a whole pod.
	Object map[string]any `json:"object,omitempty"`
}

// PodIdentity holds the fields, other than the name, by which a podsExpression can find a pod.
type PodIdentity struct {
	// Namespace defaults to the subject's.
	Namespace string `json:"namespace,omitempty"`

	// Labels are the pod's labels.
	Labels map[string]string `json:"labels,omitempty"`

	// Owner is the pod's owner, as KIND/NAME.
	Owner string `json:"owner,omitempty"`

	// Claims name the PersistentVolumeClaims that the pod mounts.
	Claims []string `json:"claims,omitempty"`
}

// PodState stands for a pod's status.
type PodState string

// The states that are not the reason of a waiting container.
const (
	PodReady         PodState = "Ready"
	PodNotReady      PodState = "NotReady"
	PodTerminating   PodState = "Terminating"
	PodSucceeded     PodState = "Succeeded"
	PodFailed        PodState = "Failed"
	PodPending       PodState = "Pending"
	PodUnschedulable PodState = "Unschedulable"
)

// PodStates returns every state.
func PodStates() []PodState {
	return []PodState{
		PodReady, PodNotReady, PodTerminating, PodSucceeded, PodFailed, PodPending, PodUnschedulable,
		"ContainerCreating", "ImagePullBackOff", "CrashLoopBackOff", "CreateContainerConfigError",
	}
}

// HasNoNode reports whether a pod in this state has yet to be scheduled.
func (s PodState) HasNoNode() bool { return s == PodPending || s == PodUnschedulable }

// JSON returns the whole pod that a short one stands for.
func (p Pod) JSON() []byte {
	pod := corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Name: p.Name, Namespace: p.Namespace, Labels: p.Labels},
		Spec:       corev1.PodSpec{NodeName: p.Node, Containers: []corev1.Container{{Name: "main", Image: "main"}}},
		Status:     p.status(),
	}
	if kind, name, owned := strings.Cut(p.Owner, "/"); owned {
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: kind, Name: name, UID: types.UID(p.Owner)}}
	}
	for _, claim := range p.Claims {
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim, VolumeSource: source})
	}
	if p.State == PodTerminating {
		pod.DeletionTimestamp = &metav1.Time{Time: DefaultStart()}
	}
	data, _ := json.Marshal(pod) // A Pod always encodes.
	return data
}

func (p Pod) status() corev1.PodStatus {
	status := corev1.PodStatus{Phase: corev1.PodPending}
	switch p.State {
	case PodPending:
	case PodUnschedulable:
		status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: p.Message}}
	case PodSucceeded, PodFailed:
		status.Phase = corev1.PodPhase(p.State)
	case "", PodReady, PodTerminating:
		status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		fallthrough
	case PodNotReady:
		status.Phase = corev1.PodRunning
		status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}}
	default:
		status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: string(p.State)}}}}
	}
	return status
}

// Pods are all the pods of a cluster at one moment. Nil means that they are unknown. They are immutable.
type Pods struct {
	// JSON has each whole pod.
	JSON [][]byte

	index *placement.Index
}

// NewPods returns a cluster that has these pods and no others.
func NewPods(pods ...[]byte) *Pods {
	index := placement.NewIndex()
	index.SetKnown("", true)
	for _, pod := range pods {
		index.Put(placement.Decode(string(pod)))
	}
	return &Pods{JSON: pods, index: index}
}

// Index returns the pods in the form that places operations.
func (p *Pods) Index() *placement.Index {
	if p == nil {
		return nil
	}
	return p.index
}
