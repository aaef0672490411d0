package v1alpha1

import (
	"strconv"
	"time"
)

// The Leases in the operator's namespace.
const (
	// HeartbeatLease is renewed while the operator is working, and reports its rounds of proof.
	HeartbeatLease = "ifo-heartbeat"
	// ProofRequestLease is written by anyone who wants a round of proof at once.
	ProofRequestLease = "ifo-proof-request"
)

// Annotations on the heartbeat Lease.
const (
	// AnnotationOperatorVersion is the version of the operator that renews it.
	AnnotationOperatorVersion = Group + "/operator-version"
	// AnnotationRetainCompleted is "true" or "false": whether Completed operations are kept.
	AnnotationRetainCompleted = Group + "/retain-completed"
	// AnnotationRoundHolder is the process that wrote the round annotations. An older operator leaves them in place when it takes over.
	AnnotationRoundHolder = Group + "/round-holder"
	// AnnotationRoundBegun is the number of the latest round to begin. It is stored before that round reads anything.
	AnnotationRoundBegun = Group + "/round-begun"
	// AnnotationRoundEnded is the number of the latest round to end.
	AnnotationRoundEnded = Group + "/round-ended"
	// AnnotationProofInterval is how often a round begins when nobody asks for one, such as "30s".
	AnnotationProofInterval = Group + "/proof-interval"
)

// AnnotationRequested on the proof request Lease asks for a round whenever its value changes.
const AnnotationRequested = Group + "/requested"

// Rounds is what the heartbeat Lease says about one operator process's rounds of proof.
//
// A round of proof is the operator's check that its records are current. Once round n has ended, everything that happened
// before it began is either recorded or reported in a ruleset's status. So a client reads Begun, and then waits until
// Ended is greater than that value.
//
// +kubebuilder:object:generate=false
type Rounds struct {
	Holder       string
	Begun, Ended int64
	Interval     time.Duration
}

// RoundsOf reads the annotations of a heartbeat Lease. It returns false if the Lease's holder does not run rounds.
func RoundsOf(annotations map[string]string, holderIdentity string) (Rounds, bool) {
	begun, begunErr := strconv.ParseInt(annotations[AnnotationRoundBegun], 10, 64)
	ended, endedErr := strconv.ParseInt(annotations[AnnotationRoundEnded], 10, 64)
	interval, intervalErr := time.ParseDuration(annotations[AnnotationProofInterval])
	if begunErr != nil || endedErr != nil || intervalErr != nil || holderIdentity == "" || annotations[AnnotationRoundHolder] != holderIdentity {
		return Rounds{}, false
	}
	return Rounds{Holder: holderIdentity, Begun: begun, Ended: ended, Interval: interval}, true
}

// Annotations is the inverse of RoundsOf.
func (r Rounds) Annotations() map[string]string {
	return map[string]string{
		AnnotationRoundHolder:   r.Holder,
		AnnotationRoundBegun:    strconv.FormatInt(r.Begun, 10),
		AnnotationRoundEnded:    strconv.FormatInt(r.Ended, 10),
		AnnotationProofInterval: r.Interval.String(),
	}
}
