package v1alpha1

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// InFlightOperation records one operation on one object, which is called its subject.
// Only the operator writes it, so it has no status subresource, and one request creates both spec and status.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=ifo;ifos
// +kubebuilder:selectablefield:JSONPath=`.spec.operation`
// +kubebuilder:selectablefield:JSONPath=`.spec.subject.namespace`
// +kubebuilder:selectablefield:JSONPath=`.status.phase`
// +kubebuilder:selectablefield:JSONPath=`.status.class`
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.subject.kind`
// +kubebuilder:printcolumn:name="Namespace",type=string,JSONPath=`.spec.subject.namespace`
// +kubebuilder:printcolumn:name="Subject",type=string,JSONPath=`.spec.subject.name`
// +kubebuilder:printcolumn:name="Operation",type=string,JSONPath=`.spec.operation`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Started",type=date,JSONPath=`.status.started`
// +kubebuilder:printcolumn:name="Completed",type=date,JSONPath=`.status.completed`
// +kubebuilder:printcolumn:name="Progress",type=integer,JSONPath=`.status.progress`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
// +kubebuilder:printcolumn:name="Class",type=string,priority=1,JSONPath=`.status.class`
// +kubebuilder:printcolumn:name="Outcome",type=string,priority=1,JSONPath=`.status.outcome`
// +kubebuilder:printcolumn:name="Nodes",type=string,priority=1,JSONPath=`.status.nodes`
// +kubebuilder:printcolumn:name="Cause",type=string,priority=1,JSONPath=`.status.cause`
type InFlightOperation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which operation this is, and on what.
	Spec InFlightOperationSpec `json:"spec"`

	// Status says how the operation is going.
	// +optional
	Status InFlightOperationStatus `json:"status,omitzero"`
}

// InFlightOperationList is a list of InFlightOperation.
//
// +kubebuilder:object:root=true
type InFlightOperationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []InFlightOperation `json:"items"`
}

// InFlightOperationSpec identifies an operation.
type InFlightOperationSpec struct {
	// Operation is the name that the matching rule gives.
	// +kubebuilder:validation:MinLength=1
	Operation string `json:"operation"`

	// RuleSet is the ruleset that detects the operation. If several do, it is the first in alphabetical order.
	// +optional
	RuleSet string `json:"ruleSet,omitempty"`

	// Component is that ruleset's component.
	// +optional
	Component string `json:"component,omitempty"`

	// Subject is the object on which the operation runs.
	Subject Subject `json:"subject"`
}

// Subject identifies the object on which an operation runs.
type Subject struct {
	// APIVersion is the group and version in which the subject was read.
	APIVersion string `json:"apiVersion"`

	// Kind is the subject's kind.
	Kind string `json:"kind"`

	// Name is the subject's name.
	Name string `json:"name"`

	// Namespace is empty for a cluster-scoped subject.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// UID distinguishes the subject from an earlier or later object with the same name.
	// +optional
	UID types.UID `json:"uid,omitempty"`

	// OwnerReferences are copied from the subject.
	// +listType=atomic
	// +optional
	OwnerReferences []metav1.OwnerReference `json:"ownerReferences,omitempty"`
}

// Parent names the object that a subject belongs under.
type Parent struct {
	// Group is the API group. It is empty for the core group, or if the rule does not give one.
	// +optional
	Group string `json:"group,omitempty"`

	// Kind is the parent's kind.
	Kind string `json:"kind"`

	// Name is the parent's name.
	Name string `json:"name"`

	// Namespace is empty for a cluster-scoped parent.
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// InFlightOperationStatus is the state of an operation.
type InFlightOperationStatus struct {
	// Phase is Active or Completed. Absent means Active.
	// +optional
	Phase Phase `json:"phase,omitempty"`

	// Class says what kind of state this is. Absent means Working.
	// +optional
	Class Class `json:"class,omitempty"`

	// Started is the start time that the subject reports. If it reports none, it is when the operation was first seen.
	// +optional
	Started *metav1.Time `json:"started,omitempty"`

	// LastDetected is when a rule last matched. It is updated only when another field changes.
	// +optional
	LastDetected *metav1.Time `json:"lastDetected,omitempty"`

	// Completed is when the operation ended.
	// +optional
	Completed *metav1.Time `json:"completed,omitempty"`

	// DetectedBy lists the rulesets that detect the operation.
	// +listType=atomic
	// +optional
	DetectedBy []string `json:"detectedBy,omitempty"`

	// SubjectGeneration is the subject's generation at LastDetected.
	// +optional
	SubjectGeneration int64 `json:"subjectGeneration,omitempty"`

	// Message describes the operation. It is written at most every ten seconds.
	// +optional
	Message string `json:"message,omitempty"`

	// Progress is a percentage. It is written at most every ten seconds, and becomes 100 on success.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	Progress *int32 `json:"progress,omitempty"`

	// Nodes names the nodes involved. An empty list means no nodes; if the field is absent, the nodes are unknown.
	// A Completed operation lists every node that it involved.
	// +listType=atomic
	// +optional
	Nodes []string `json:"nodes,omitzero"`

	// PartialNodes names the nodes known to be involved when the full list is unknown. It is set only when `nodes` is absent.
	// +listType=atomic
	// +optional
	PartialNodes []string `json:"partialNodes,omitempty"`

	// FormerNodes names the nodes that an Active operation involved earlier and has left. It does not block them.
	// +listType=atomic
	// +optional
	FormerNodes []string `json:"formerNodes,omitempty"`

	// ClusterWide marks an operation that concerns every node.
	// +optional
	ClusterWide bool `json:"clusterWide,omitempty"`

	// Drains marks an operation that takes nodes down itself, or waits for nodes to be taken down.
	// +optional
	Drains bool `json:"drains,omitempty"`

	// Interruptible is true while the subject has the annotation `ifo.kubevirt.io/interruptible: "true"`. Such an operation never blocks.
	// +optional
	Interruptible bool `json:"interruptible,omitempty"`

	// Cause says why one of the operation's pods is not running.
	// +optional
	Cause string `json:"cause,omitempty"`

	// Parent is the object that the subject belongs to, for a subject whose ownerReferences do not name it.
	// +optional
	Parent *Parent `json:"parent,omitempty"`

	// Outcome says how a Completed operation ended.
	// +optional
	Outcome Outcome `json:"outcome,omitempty"`

	// SupersededBy names the operation, on the same subject, that displaced this one.
	// +optional
	SupersededBy string `json:"supersededBy,omitempty"`

	// Conditions are Progressing, Stalled and Completed.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Active reports whether the operation is in flight. An empty phase counts as Active.
func (o *InFlightOperation) Active() bool {
	return o.Status.Phase != PhaseCompleted
}

// EffectiveClass returns the class, or Working where there is none.
func (o *InFlightOperation) EffectiveClass() Class {
	return cmp.Or(o.Status.Class, ClassWorking)
}

// StartTime returns status.started, or the creation time where there is none.
func (o *InFlightOperation) StartTime() time.Time {
	if o.Status.Started != nil {
		return o.Status.Started.Time
	}
	return o.CreationTimestamp.Time
}
