package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// MaintenancePolicy says when the nodes that it selects may be taken down, and how many at a time.
// Every policy that selects a node must allow it. Nodes that no policy selects are taken down one at a time, at any hour.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Nodes",type=integer,JSONPath=`.status.selectedNodes`
// +kubebuilder:printcolumn:name="Max Unavailable",type=integer,JSONPath=`.status.maxUnavailable`
// +kubebuilder:printcolumn:name="Frozen",type=boolean,JSONPath=`.spec.frozen`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type MaintenancePolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec holds the limits.
	// +optional
	Spec MaintenancePolicySpec `json:"spec"`

	// Status tells whether the policy is valid.
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status MaintenancePolicyStatus `json:"status,omitzero"`
}

// MaintenancePolicyList is a list of MaintenancePolicy.
//
// +kubebuilder:object:root=true
type MaintenancePolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MaintenancePolicy `json:"items"`
}

// MaintenancePolicySpec sets the limits. The API server fills in no defaults, so GitOps tools see no drift.
type MaintenancePolicySpec struct {
	// NodeSelector picks the nodes that the policy covers. Absent or empty means all.
	// +optional
	NodeSelector *metav1.LabelSelector `json:"nodeSelector,omitempty"`

	// MaxUnavailable is how many of the selected nodes may be unavailable at once, including failed nodes. Absent means 1.
	// A percentage is rounded down, but to no less than 1 unless it is `0%`.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 0 && self <= 1000000 : self.matches('^(100|[1-9]?[0-9])%$')",message="must be a number from 0 to 1000000, or a percentage from 0% to 100%"
	// +optional
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`

	// TopologyKey is a node label. Nodes that are unavailable at the same time must have the same value for it.
	// +kubebuilder:validation:MaxLength=317
	// +optional
	TopologyKey string `json:"topologyKey,omitempty"`

	// Windows are the times at which a permit may be granted.
	// Work that has begun continues when a window closes. Empty means any time.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Windows []MaintenanceWindow `json:"windows,omitempty"`

	// Frozen stops all grants, except those of permits with `force`.
	// +optional
	Frozen bool `json:"frozen,omitempty"`

	// Classes lists the operation classes that block maintenance. Absent or empty means Working.
	// +kubebuilder:validation:MaxItems=4
	// +listType=atomic
	// +optional
	Classes []Class `json:"classes,omitempty"`

	// Ignore lists label selectors. An operation whose labels match any of them does not block. An empty selector is invalid.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:XValidation:rule="(has(self.matchLabels) && size(self.matchLabels) > 0) || (has(self.matchExpressions) && size(self.matchExpressions) > 0)",message="an empty selector would ignore every operation"
	// +listType=atomic
	// +optional
	Ignore []metav1.LabelSelector `json:"ignore,omitempty"`

	// IgnoreStalled stops operations from blocking once they have run for longer than their `stallAfter`.
	// +optional
	IgnoreStalled bool `json:"ignoreStalled,omitempty"`

	// SettleFor is how long a released node must stay Ready before it stops counting against `maxUnavailable`. Absent means `60s`.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +optional
	SettleFor string `json:"settleFor,omitempty"`
}

// MaintenanceWindow is a recurring period in which permits may be granted.
type MaintenanceWindow struct {
	// Schedule says when the window opens, as a five-field cron expression such as `0 22 * * 1-5`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Schedule string `json:"schedule"`

	// Duration is how long it stays open, in elapsed time, such as `6h`.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +kubebuilder:validation:XValidation:rule="self.matches('[1-9]')",message="must be above zero"
	Duration string `json:"duration"`

	// TimeZone is the IANA zone in which the schedule is read, such as `Europe/Oslo`. Absent means UTC.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
}

// MaintenancePolicyStatus follows the kstatus conventions.
type MaintenancePolicyStatus struct {
	// Conditions always include Ready. Stalled is present, and True, only while the policy is invalid.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// SelectedNodes is how many nodes the policy covers.
	// +optional
	SelectedNodes int32 `json:"selectedNodes"`

	// MaxUnavailable is `spec.maxUnavailable` as a number of nodes. It is 0 while the policy is invalid.
	// +optional
	MaxUnavailable int32 `json:"maxUnavailable"`

	// ObservedGeneration is the generation that this status describes, or -1 before the operator has seen any.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}
