package program

import (
	"fmt"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/placement"
)

// Verdict is a rule's result for a subject. When verdicts are combined, the greater value wins.
type Verdict uint8

const (
	// NoMatch means that the operation is not in flight.
	NoMatch Verdict = iota
	// Unknown means that the rule could not be evaluated. It is never treated as safe.
	Unknown
	// Match means that the operation is in flight.
	Match
)

func (v Verdict) String() string {
	switch v {
	case NoMatch:
		return "no match"
	case Match:
		return "match"
	default:
		return "unknown"
	}
}

// Result is what one ruleset says of one state of one subject. It is not safe for concurrent use.
type Result struct {
	RuleSet string
	// Rules holds each rule's verdict, by its index in the spec. A disabled rule does not match.
	Rules []Verdict
	// Findings has one entry per enabled operation. It and Rules are empty if the subject is out of scope.
	Findings []Finding
	// Failures lists the expressions that could not be evaluated. Outcome may add to it.
	Failures []Failure

	program    *Program
	activation *activation
}

// Finding is the verdict on one operation.
type Finding struct {
	Operation string
	Verdict   Verdict
	// SupersededBy names a matching operation that supersedes this one, whatever the verdict.
	SupersededBy string
	// Details come from the first rule that matches, and are nil if none does. Nodes come from all that match.
	Details *Details
}

// Details describe a matching operation. Whatever has no value is the zero value.
type Details struct {
	Component string
	Class     v1alpha1.Class
	Message   string
	Progress  *int32
	// Nodes is sorted. It is nil if some nodes are unknown, and empty if there are none.
	// Those of pods are unknown until a lifecycle.Tracker places the operation.
	Nodes []string
	// PartialNodes has the known nodes while Nodes is nil.
	PartialNodes []string
	// Placement is what Nodes and PartialNodes are worked out from.
	Placement   placement.Spec
	Drains      bool
	ClusterWide bool
	Parent      *v1alpha1.Parent
	Started     time.Time
	StallAfter  time.Duration
	// Labels are the ruleset's static and computed ones, with legal keys and values.
	Labels map[string]string
}

// Failure is an expression that gave an error.
type Failure struct {
	// Field is the path to the expression, such as "spec.rules[2].expression".
	Field     string
	Operation string
	// Detail is true if only a detail was lost, and false if a rule is unknown.
	Detail bool
	Err    error
}

func (f Failure) String() string {
	return fmt.Sprintf("%s (%s): %v", f.Operation, f.Field, f.Err)
}
