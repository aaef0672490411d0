package v1alpha1

import "time"

// Names of the maintenance kinds and their resources.
const (
	MaintenancePermitKind     = "MaintenancePermit"
	MaintenancePermitResource = "maintenancepermits"
	MaintenancePolicyKind     = "MaintenancePolicy"
	MaintenancePolicyResource = "maintenancepolicies"
)

// TaintMaintenance is the key of the NoSchedule taint that keeps new pods off a node between the verdict and the drain.
const TaintMaintenance = Group + "/maintenance"

// TaintValueGranted is that taint's value once the permit is granted; until then the value is empty.
// The cordon guards allow a node with this value to be cordoned.
const TaintValueGranted = "granted"

// AnnotationParked on a node, with any value but "false", marks the node as out of service for a long time.
// A parked node does not count against maxUnavailable.
const AnnotationParked = Group + "/parked"

// AnnotationLastEviction on a permit with spec.forEviction is the time, in RFC 3339, at which the eviction gate
// last saw an eviction on the node. The permit's creation counts as the first. See EvictionLapse.
const AnnotationLastEviction = Group + "/last-eviction"

// AnnotationFinished is set to "true" on a permit, along with spec.released, if the holder's work on the node succeeded.
// A release alone does not show that, since someone may be cleaning up after a failure.
const AnnotationFinished = Group + "/finished"

// EvictionHolder is the holder of the permits that the eviction gate asks for.
const EvictionHolder = "eviction-gate"

const (
	// DefaultPermitDuration applies to a permit with no spec.duration.
	DefaultPermitDuration = time.Hour
	// DefaultSettleFor applies to a policy with no spec.settleFor, and to nodes that no policy selects.
	DefaultSettleFor = time.Minute
	// EvictionLapse is how long after the last eviction a permit with spec.forEviction ends, if evictable pods remain.
	EvictionLapse = 10 * time.Minute
)

// Condition types of a MaintenancePermit, beside ConditionCompleted. All three are present once the operator has seen it.
const (
	// ConditionGranted is True only in the phase Granted. Its reason says why the permit is in its phase.
	ConditionGranted = "Granted"
	// ConditionOverdue is True while a permit is Granted or Recovering for longer than spec.duration.
	ConditionOverdue = "Overdue"
)

// Reasons of ConditionGranted while a permit is Waiting.
const (
	// ReasonNodeNotFound means that no node has the name in spec.node.
	ReasonNodeNotFound = "NodeNotFound"
	// ReasonInvalidPolicy means that a policy for the node is invalid. That policy has the same reason in Ready and Stalled.
	ReasonInvalidPolicy = "InvalidPolicy"
	// ReasonFrozen means that a policy for the node is frozen.
	ReasonFrozen = "Frozen"
	// ReasonOutsideWindow means that a policy for the node has no window open.
	ReasonOutsideWindow = "OutsideWindow"
	// ReasonBudgetUsed means that too many other nodes are unavailable, or that a node in another topology domain is.
	ReasonBudgetUsed = "BudgetUsed"
	// ReasonBusy means that operations in flight concern the node.
	ReasonBusy = "Busy"
	// ReasonCannotTell means that the operator cannot prove that the node is clear.
	ReasonCannotTell = "CannotTell"
	// ReasonChecking means that the node has a slot in the budget, and the operator is verifying that nothing blocks it.
	ReasonChecking = "Checking"
)

// Reasons of ConditionGranted while it is True.
const (
	// ReasonClear means that the node was proven clear, and every policy allowed the grant.
	ReasonClear = "Clear"
	// ReasonForced means that spec.force was set.
	ReasonForced = "Forced"
	// ReasonRepair means that the node was already down before the request, and had been down for five minutes.
	ReasonRepair = "Repair"
)

// Reasons of ConditionGranted after a release. A Completed permit has the same in ConditionCompleted.
const (
	// ReasonReleased means that the holder is done, and the node has yet to recover.
	ReasonReleased = "Released"
	// ReasonRecovered means that the node is healthy again.
	ReasonRecovered = "Recovered"
	// ReasonExpired means that the permit was never released, but was overdue and its node healthy and schedulable.
	ReasonExpired = "Expired"
	// ReasonWithdrawn means that the request ended before it was granted.
	ReasonWithdrawn = "Withdrawn"
	// ReasonNodeDeleted means that the node was deleted.
	ReasonNodeDeleted = "NodeDeleted"
)
