package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MaintenancePermit requests permission to take one node down, and records who took it down, when and why.
// The requester writes the spec. Only the operator writes the status.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=permit;permits
// +kubebuilder:subresource:status
// +kubebuilder:selectablefield:JSONPath=`.spec.node`
// +kubebuilder:selectablefield:JSONPath=`.spec.holder`
// +kubebuilder:selectablefield:JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Node",type=string,JSONPath=`.spec.node`
// +kubebuilder:printcolumn:name="Holder",type=string,JSONPath=`.spec.holder`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Overdue",type=string,JSONPath=`.status.conditions[?(@.type=="Overdue")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
// +kubebuilder:printcolumn:name="Granted",type=date,priority=1,JSONPath=`.status.granted`
// +kubebuilder:printcolumn:name="Completed",type=date,priority=1,JSONPath=`.status.completed`
// +kubebuilder:printcolumn:name="Reason",type=string,priority=1,JSONPath=`.spec.reason`
type MaintenancePermit struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the request.
	Spec MaintenancePermitSpec `json:"spec"`

	// Status is the operator's answer.
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status MaintenancePermitStatus `json:"status,omitzero"`
}

// MaintenancePermitList is a list of MaintenancePermit.
//
// +kubebuilder:object:root=true
type MaintenancePermitList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MaintenancePermit `json:"items"`
}

// MaintenancePermitSpec is a request to take a node down.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.force) && self.force) || (has(self.reason) && size(self.reason.trim()) > 0)",message="force needs a reason",fieldPath=".reason"
// +kubebuilder:validation:XValidation:rule="!(has(oldSelf.released) && oldSelf.released) || (has(self.released) && self.released)",message="a release cannot be undone: ask for a new permit",fieldPath=".released"
// +kubebuilder:validation:XValidation:rule="(has(self.forEviction) && self.forEviction) == (has(oldSelf.forEviction) && oldSelf.forEviction)",message="forEviction cannot be changed",fieldPath=".forEviction"
type MaintenancePermitSpec struct {
	// Node is the name of the node. It cannot be changed.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the node cannot be changed"
	Node string `json:"node"`

	// Holder names the person, tool or run that asks. It cannot be changed.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the holder cannot be changed"
	Holder string `json:"holder"`

	// Reason says why the node is taken down, for people to read.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Reason string `json:"reason,omitempty"`

	// Duration is how long after the grant the permit becomes Overdue. Absent means `1h`. Raise it to get more time.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +kubebuilder:validation:XValidation:rule="self.matches('[1-9]')",message="must be above zero"
	// +optional
	Duration string `json:"duration,omitempty"`

	// Force grants the permit at once, regardless of what blocks it. It requires `reason`, and records an Event on the node.
	// +optional
	Force bool `json:"force,omitempty"`

	// Released is set by the holder when the work is done, and cannot be unset. Deleting a Granted permit releases it too.
	// +optional
	Released bool `json:"released,omitempty"`

	// ForEviction marks a permit that the eviction gate asked for on behalf of a drainer.
	// Operations that drain nodes themselves do not block it, and the operator releases it when the drain is over.
	// +optional
	ForEviction bool `json:"forEviction,omitempty"`
}

// PermitPhase says how far a permit has come. It only moves forward.
// +kubebuilder:validation:Enum=Waiting;Granted;Recovering;Completed
type PermitPhase string

const (
	// PermitWaiting means that the request is in the queue.
	PermitWaiting PermitPhase = "Waiting"
	// PermitGranted lets the holder take the node down.
	PermitGranted PermitPhase = "Granted"
	// PermitRecovering means that the permit is released. The node counts against the budget until it is healthy again.
	PermitRecovering PermitPhase = "Recovering"
	// PermitCompleted means that the permit has ended, and is kept only as a record.
	PermitCompleted PermitPhase = "Completed"
)

// MaintenancePermitStatus is the operator's answer to a request.
type MaintenancePermitStatus struct {
	// Phase only moves forward. It is absent until the operator has seen the permit; absent means Waiting.
	// +optional
	Phase PermitPhase `json:"phase,omitempty"`

	// Message says what the permit is waiting for, or how it ended.
	// +optional
	Message string `json:"message,omitempty"`

	// Blockers lists the operations that a Waiting permit is waiting for. If there are more than ten, it lists the oldest ten.
	// +listType=atomic
	// +optional
	Blockers []PermitBlocker `json:"blockers,omitempty"`

	// WaitedFor lists the first ten operations that the permit waited for. The list is kept after the grant.
	// +listType=atomic
	// +optional
	WaitedFor []PermitBlocker `json:"waitedFor,omitempty"`

	// Granted is when the permit was granted. It is absent if the permit was never granted.
	// +optional
	Granted *metav1.Time `json:"granted,omitempty"`

	// Released is when the operator saw that the holder was done.
	// +optional
	Released *metav1.Time `json:"released,omitempty"`

	// Completed is when the permit ended.
	// +optional
	Completed *metav1.Time `json:"completed,omitempty"`

	// Conditions are Granted, Overdue and Completed.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// ObservedGeneration is the generation that this status describes, or -1 before the operator has seen any.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}

// PermitBlocker names an operation that keeps a permit waiting.
type PermitBlocker struct {
	// Name is the name of the InFlightOperation.
	Name string `json:"name"`

	// Operation is the InFlightOperation's `spec.operation`.
	Operation string `json:"operation"`

	// Subject is the object on which the operation runs, as KIND/NAME or KIND/NAMESPACE/NAME.
	Subject string `json:"subject"`

	// Cause is the InFlightOperation's `status.cause`.
	// +optional
	Cause string `json:"cause,omitempty"`
}
