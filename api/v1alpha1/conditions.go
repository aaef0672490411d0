package v1alpha1

// Condition types of an OperationRuleSet. Ready and Validated are always
// present; the others only while they are True.
const (
	// ConditionReady is True when every rule is being evaluated, or an optional target is absent.
	ConditionReady = "Ready"
	// ConditionValidated is True when every rule compiles and the target is not invalid.
	ConditionValidated = "Validated"
	// ConditionReconciling means that the ruleset is not ready, and may become so without an edit.
	ConditionReconciling = "Reconciling"
	// ConditionInvalidRule means that some part of the spec does not compile.
	ConditionInvalidRule = "InvalidRule"
	// ConditionInvalidTarget means that the target is not served as named, or cannot be watched.
	ConditionInvalidTarget = "InvalidTarget"
	// ConditionWatchFailed means that the target cannot be read now.
	ConditionWatchFailed = "WatchFailed"
	// ConditionDegraded means that some operation may be missing from the records. It does not affect Ready.
	// If status.degradedNamespaces is set, it applies only to the subjects in those namespaces.
	ConditionDegraded = "Degraded"
	// ConditionPodsUnknown means that the ruleset finds an operation's nodes from its pods, and the watch on pods is
	// forbidden, broken or behind. Those operations then have no status.nodes. It does not affect Ready or Degraded.
	ConditionPodsUnknown = "PodsUnknown"
)

// ConditionStalled on an OperationRuleSet marks an error that only an edit can fix.
// On an InFlightOperation it is True once the operation has run for longer than stallAfter.
const ConditionStalled = "Stalled"

// Condition types of an InFlightOperation, beside ConditionStalled. All three are always present.
const (
	// ConditionProgressing is True while the operation is Active, and carries its message.
	ConditionProgressing = "Progressing"
	// ConditionCompleted is True once the operation has ended, with the outcome as its reason.
	ConditionCompleted = "Completed"
)

// Reasons in the conditions of an OperationRuleSet.
const (
	// ReasonWatching goes with Ready=True: the target is synced.
	ReasonWatching = "Watching"
	// ReasonTargetAbsent goes with Ready=True: the target is optional, and the cluster does not serve it in any version.
	ReasonTargetAbsent = "TargetAbsent"
	// ReasonValid goes with Validated=True.
	ReasonValid = "Valid"
	// ReasonSyncing means that the subjects are still being read, or their operations written.
	ReasonSyncing = "Syncing"
	// ReasonInvalidRule means that some part of the spec does not compile.
	ReasonInvalidRule = "InvalidRule"
	// ReasonTargetNotFound means that the target is required, and the cluster does not serve it in any version.
	ReasonTargetNotFound = "TargetNotFound"
	// ReasonTargetMisnamed means that the target's name is invalid, or is an alias of the resource, such as its singular.
	ReasonTargetMisnamed = "TargetMisnamed"
	// ReasonVersionNotServed means that the target is served in other versions only.
	ReasonVersionNotServed = "VersionNotServed"
	// ReasonNotWatchable means that the target does not support list and watch.
	ReasonNotWatchable = "NotWatchable"
	// ReasonDiscoveryFailed means that the API server did not say whether it serves the target.
	ReasonDiscoveryFailed = "DiscoveryFailed"
	// ReasonForbidden means that the operator may not list or watch the target.
	ReasonForbidden = "Forbidden"
	// ReasonWatchFailed means that listing or watching the target failed for another cause.
	ReasonWatchFailed = "WatchFailed"
	// ReasonEvaluationFailed goes with Degraded: a rule cannot be evaluated on some subject.
	ReasonEvaluationFailed = "EvaluationFailed"
	// ReasonTooManyOperations goes with Degraded: MAX_ACTIVE_IFOS is reached.
	ReasonTooManyOperations = "TooManyOperations"
	// ReasonNotRecorded goes with Degraded: the write of some InFlightOperation was rejected, or is overdue.
	ReasonNotRecorded = "NotRecorded"
	// ReasonWatchBehind goes with Degraded or PodsUnknown: a watch is open, and could not be proven current.
	ReasonWatchBehind = "WatchBehind"
	// ReasonUnknownField goes with InvalidRule: the spec has a field that the running operator does not know.
	ReasonUnknownField = "UnknownField"
)
