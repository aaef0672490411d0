package v1alpha1

// Phase says whether an operation is still in flight.
// +kubebuilder:validation:Enum=Active;Completed
type Phase string

// The phases.
const (
	PhaseActive    Phase = "Active"
	PhaseCompleted Phase = "Completed"
)

// Class says what kind of state an operation is.
// +kubebuilder:validation:Enum=Working;Waiting;Failing;Steady
type Class string

const (
	// ClassWorking means that something is changing now, even if degraded.
	ClassWorking Class = "Working"
	// ClassWaiting means that the operation is waiting for a person or another object.
	ClassWaiting Class = "Waiting"
	// ClassFailing means that the operation is stuck on a fault.
	ClassFailing Class = "Failing"
	// ClassSteady is a lasting state.
	ClassSteady Class = "Steady"
)

// Classes returns every class, the most blocking first.
func Classes() []Class {
	return []Class{ClassWorking, ClassWaiting, ClassFailing, ClassSteady}
}

// Outcome says how an operation ended.
// +kubebuilder:validation:Enum=Succeeded;Failed;Superseded;SubjectDeleted;Untracked;Ended
type Outcome string

const (
	// OutcomeSucceeded means that the outcome expression returned "Succeeded".
	OutcomeSucceeded Outcome = "Succeeded"
	// OutcomeFailed means that the outcome expression returned "Failed".
	OutcomeFailed Outcome = "Failed"
	// OutcomeSuperseded means that another operation displaced this one.
	OutcomeSuperseded Outcome = "Superseded"
	// OutcomeSubjectDeleted means that the subject was deleted, or recreated under its name.
	OutcomeSubjectDeleted Outcome = "SubjectDeleted"
	// OutcomeUntracked means that no rule covers the operation any more.
	OutcomeUntracked Outcome = "Untracked"
	// OutcomeEnded means that the rules stopped matching, and no outcome expression gave a result.
	OutcomeEnded Outcome = "Ended"
)

// Outcomes returns every outcome.
func Outcomes() []Outcome {
	return []Outcome{OutcomeSucceeded, OutcomeFailed, OutcomeSuperseded, OutcomeSubjectDeleted, OutcomeUntracked, OutcomeEnded}
}
