package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Names of the kind that the `tenants` component writes.
const (
	NamespacedInFlightOperationKind     = "NamespacedInFlightOperation"
	NamespacedInFlightOperationResource = "namespacedinflightoperations"
)

// NamespacedInFlightOperation is a copy of an InFlightOperation, under the same name, in the namespace of its subject.
// It is for people who may read only that namespace. Only the operator writes it, and no verdict depends on it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Namespaced,shortName=nifo;nifos
// +kubebuilder:selectablefield:JSONPath=`.spec.operation`
// +kubebuilder:selectablefield:JSONPath=`.status.phase`
// +kubebuilder:selectablefield:JSONPath=`.status.class`
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.subject.kind`
// +kubebuilder:printcolumn:name="Subject",type=string,JSONPath=`.spec.subject.name`
// +kubebuilder:printcolumn:name="Operation",type=string,JSONPath=`.spec.operation`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Started",type=date,JSONPath=`.status.started`
// +kubebuilder:printcolumn:name="Completed",type=date,JSONPath=`.status.completed`
// +kubebuilder:printcolumn:name="Progress",type=integer,JSONPath=`.status.progress`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
// +kubebuilder:printcolumn:name="Class",type=string,priority=1,JSONPath=`.status.class`
// +kubebuilder:printcolumn:name="Outcome",type=string,priority=1,JSONPath=`.status.outcome`
// +kubebuilder:printcolumn:name="Cause",type=string,priority=1,JSONPath=`.status.cause`
type NamespacedInFlightOperation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which operation this is, and on what.
	Spec InFlightOperationSpec `json:"spec"`

	// Status says how the operation is going.
	// +optional
	Status NamespacedInFlightOperationStatus `json:"status,omitzero"`
}

// NamespacedInFlightOperationList is a list of NamespacedInFlightOperation.
//
// +kubebuilder:object:root=true
type NamespacedInFlightOperationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []NamespacedInFlightOperation `json:"items"`
}

// NamespacedInFlightOperationStatus is the part of an InFlightOperation's status that a tenant may see.
// It is a separate type, so that a field added to InFlightOperationStatus is not shown to tenants by accident.
type NamespacedInFlightOperationStatus struct {
	// Phase is Active or Completed. Absent means Active.
	// +optional
	Phase Phase `json:"phase,omitempty"`

	// Class says what kind of state this is. Absent means Working.
	// +optional
	Class Class `json:"class,omitempty"`

	// Started is when the operation began.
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

	// Message describes the operation.
	// +optional
	Message string `json:"message,omitempty"`

	// Progress is a percentage.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	Progress *int32 `json:"progress,omitempty"`

	// ClusterWide marks an operation that concerns every node.
	// +optional
	ClusterWide bool `json:"clusterWide,omitempty"`

	// Drains marks an operation that takes nodes down itself, or waits for nodes to be taken down.
	// +optional
	Drains bool `json:"drains,omitempty"`

	// Interruptible is true while the subject has the annotation `ifo.kubevirt.io/interruptible: "true"`.
	// +optional
	Interruptible bool `json:"interruptible,omitempty"`

	// Cause says why one of the operation's pods is not running.
	// +optional
	Cause string `json:"cause,omitempty"`

	// Parent is the object that the subject belongs under, if that is in the same namespace.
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
