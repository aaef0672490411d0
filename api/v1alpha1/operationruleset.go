package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// OperationRuleSet says, in CEL, when an object of one resource has an operation in flight.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=ors
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Component",type=string,JSONPath=`.spec.component`
// +kubebuilder:printcolumn:name="Resource",type=string,JSONPath=`.spec.target.resource`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Degraded",type=string,JSONPath=`.status.conditions[?(@.type=="Degraded")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type OperationRuleSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec holds the target and its rules.
	Spec OperationRuleSetSpec `json:"spec"`

	// Status tells whether the operator is evaluating the rules.
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status OperationRuleSetStatus `json:"status,omitzero"`
}

// OperationRuleSetList is a list of OperationRuleSet.
//
// +kubebuilder:object:root=true
type OperationRuleSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []OperationRuleSet `json:"items"`
}

// OperationRuleSetSpec holds the target and its rules. The API server fills in no defaults, so GitOps tools see no drift.
type OperationRuleSetSpec struct {
	// Component names the product that the target belongs to.
	// +optional
	Component string `json:"component,omitempty"`

	// Target is the resource to watch. The rules are evaluated on each of its objects, which are called subjects.
	Target Target `json:"target"`

	// Optional keeps the ruleset Ready when the cluster does not serve the target in any version.
	// +optional
	Optional bool `json:"optional,omitempty"`

	// Namespaces limits the ruleset to subjects in these namespaces; empty means all. It has no effect on a cluster-scoped target.
	// +listType=atomic
	// +optional
	Namespaces []string `json:"namespaces,omitempty"`

	// Selector limits the ruleset to subjects whose labels match.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// Labels are put on every operation that this ruleset detects.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// LabelExpressions compute further labels from the subject.
	// +listType=atomic
	// +optional
	LabelExpressions []LabelExpression `json:"labelExpressions,omitempty"`

	// Variables are named expressions, read as `variables.NAME`. Each may read those before it.
	// +listType=atomic
	// +optional
	Variables []Variable `json:"variables,omitempty"`

	// NodesExpression gives the names of the nodes involved. `[]` means no nodes; if it gives no value, the nodes are unknown.
	// It is the default for every rule.
	// +optional
	NodesExpression string `json:"nodesExpression,omitempty"`

	// ParentExpression gives `{group, kind, name, namespace}` of the subject's parent, for subjects whose ownerReferences do
	// not name it. `namespace` defaults to the subject's namespace.
	// +optional
	ParentExpression string `json:"parentExpression,omitempty"`

	// RuleDetails at this level are the defaults for every rule.
	RuleDetails `json:",inline"`

	// Rules each detect one operation. If several rules name the same operation, the first that matches supplies the details.
	// +kubebuilder:validation:MinItems=1
	// +listType=atomic
	Rules []Rule `json:"rules"`
}

// Target names a resource.
type Target struct {
	// Group is the API group; empty is the core group.
	// +optional
	Group string `json:"group"`

	// Version is the API version in which the expressions read the subject.
	// +kubebuilder:validation:MinLength=1
	Version string `json:"version"`

	// Resource is the lower-case plural name.
	// +kubebuilder:validation:MinLength=1
	Resource string `json:"resource"`
}

// GroupVersionResource returns the target in apimachinery's form.
func (t Target) GroupVersionResource() schema.GroupVersionResource {
	return schema.GroupVersionResource(t)
}

// Rule detects one operation.
type Rule struct {
	// Operation is the name under which a match is recorded.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Operation string `json:"operation"`

	// Expression is a CEL expression that is true while the operation is in flight. It reads the subject as `object`.
	// +kubebuilder:validation:MinLength=1
	Expression string `json:"expression"`

	// Class says what kind of state this is. Absent means Working.
	// +optional
	Class Class `json:"class,omitempty"`

	// Supersedes names other operations of this ruleset. While this rule matches, they end and cannot start.
	// +listType=atomic
	// +optional
	Supersedes []string `json:"supersedes,omitempty"`

	// Disabled turns the rule off.
	// +optional
	Disabled bool `json:"disabled,omitempty"`

	// NodesExpression overrides the ruleset's `nodesExpression` for this rule.
	// +optional
	NodesExpression string `json:"nodesExpression,omitempty"`

	// RuleDetails at this level replace the ruleset's, field by field.
	RuleDetails `json:",inline"`
}

// RuleDetails describe an operation beyond the fact that it is in flight.
type RuleDetails struct {
	// ClusterWide marks an operation that concerns every node, as a cluster upgrade does.
	// +optional
	ClusterWide *bool `json:"clusterWide,omitempty"`

	// Drains marks an operation that takes nodes down itself, or waits for nodes to be taken down. It blocks checks and
	// ordinary permits. It never blocks the cordon guards or the eviction gate, because its own drain has to pass them.
	// +optional
	Drains *bool `json:"drains,omitempty"`

	// PodsExpression says which pods do the subject's work; their nodes are added to the operation's. It gives a map, or
	// a list of maps, with one of the keys `selector`, `owner`, `claim` and `name`, and optionally `namespace`, `keep` and `wanted`.
	// +optional
	PodsExpression string `json:"podsExpression,omitempty"`

	// StallAfter is how long after its start the operation is marked Stalled, such as `15m`. `0s` turns that off.
	// +kubebuilder:validation:Pattern=`^([0-9]{1,6}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +optional
	StallAfter string `json:"stallAfter,omitempty"`

	// MessageExpression gives a string for people to read.
	// +optional
	MessageExpression string `json:"messageExpression,omitempty"`

	// ProgressExpression gives a percentage, which is rounded down and clamped to 0..100.
	// +optional
	ProgressExpression string `json:"progressExpression,omitempty"`

	// StartedExpression gives the time at which the subject itself says the operation began.
	// +optional
	StartedExpression string `json:"startedExpression,omitempty"`

	// OutcomeExpression gives "Succeeded", "Failed", "Superseded", or "" if there is no outcome.
	// +optional
	OutcomeExpression string `json:"outcomeExpression,omitempty"`
}

// LabelExpression computes one label.
type LabelExpression struct {
	// Key is the label's key.
	// +kubebuilder:validation:MinLength=1
	Key string `json:"key"`

	// Expression gives the label's value; an empty string or no value leaves the label out.
	// +kubebuilder:validation:MinLength=1
	Expression string `json:"expression"`
}

// Variable is a named expression, evaluated at most once per subject state and only if read.
type Variable struct {
	// Name is a CEL identifier.
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]*$`
	Name string `json:"name"`

	// Expression gives the value.
	// +kubebuilder:validation:MinLength=1
	Expression string `json:"expression"`
}

// OperationRuleSetStatus follows the kstatus conventions.
type OperationRuleSetStatus struct {
	// Conditions always include Ready and Validated. The others are present only while True.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// WatchActive is true only while the watch on the target is synced and healthy.
	// +optional
	WatchActive bool `json:"watchActive"`

	// LastEvaluationTime is when a subject was last evaluated. It is updated at most once a minute, and only after a watch event.
	// +optional
	LastEvaluationTime *metav1.Time `json:"lastEvaluationTime,omitempty"`

	// DegradedNamespaces narrows the Degraded condition to the subjects in these namespaces. Without it, Degraded concerns every subject.
	// +listType=atomic
	// +optional
	DegradedNamespaces []string `json:"degradedNamespaces,omitempty"`

	// OperatorNamespace is where the operator runs. Only the heartbeat Lease in that namespace is trusted.
	// +optional
	OperatorNamespace string `json:"operatorNamespace,omitempty"`

	// ObservedGeneration is the generation that this status describes, or -1 before the operator has seen any.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}
