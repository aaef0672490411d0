package suite

import "github.com/inflightops/inflightops/compiler/internal/load/guard"

// GuardKind is the kind of a guard's suite.
const GuardKind = "GuardTest"

// GuardTest is a suite of tests for one guard. Paths in it are relative to its file.
type GuardTest struct {
	// APIVersion is the version of this file's format.
	APIVersion string `json:"apiVersion"`

	// Kind is GuardTest.
	Kind string `json:"kind"`

	// Guard names the guard under test.
	Guard string `json:"guard"`

	// Fixture is the default object of the requests, and the default subject of the operations.
	Fixture `json:",inline"`

	// Cases each judge one request. At least one must be refused.
	Cases []GuardCase `json:"cases"`
}

// GuardCase says what becomes of one request while some operations are in flight.
type GuardCase struct {
	// Name is unique within the suite.
	Name string `json:"name"`

	// InFlight are the subjects that the operator has seen.
	InFlight []InFlight `json:"inFlight"`

	// Request is the write to be judged.
	Request Request `json:"request,omitzero"`

	// Expect is the answer under the action Deny.
	Expect Answer `json:"expect"`

	// Message is a part of the refusal.
	Message string `json:"message,omitempty"`
}

// InFlight is one state of a subject. A ruleset turns it into InFlightOperations, as the operator would.
type InFlight struct {
	// RuleSet names the ruleset. The default is the one that the guard protects.
	RuleSet string `json:"ruleSet,omitempty"`

	// Fixture replaces the suite's.
	Fixture `json:",inline"`

	// Patch is a JSON merge patch on the fixture.
	Patch map[string]any `json:"patch,omitempty"`

	// Pods are all the pods in the cluster. Without this key they are unknown, and `[]` is none.
	Pods []Pod `json:"pods,omitzero"`

	// Enable turns on the disabled rules of these operations.
	Enable []string `json:"enable,omitempty"`

	// Operations is the exact set of operations that open.
	// It is checked so that no request is allowed only because an operation is missing.
	Operations []Entry `json:"operations"`
}

// Request is a write to the guard's target.
type Request struct {
	// Verb may be left out if the guard has only one.
	Verb guard.Verb `json:"verb,omitempty"`

	// Fixture replaces the suite's. It is the new object of a create, and otherwise the stored one.
	Fixture `json:",inline"`

	// Patch is a JSON merge patch on the fixture.
	Patch map[string]any `json:"patch,omitempty"`

	// Update is the JSON merge patch that an update makes to the stored object.
	Update map[string]any `json:"update,omitempty"`

	// User is who asks. The default is `someone`.
	User string `json:"user,omitempty"`

	// Groups are the user's groups, beside those that every user or ServiceAccount has.
	Groups []string `json:"groups,omitempty"`

	// NamespaceLabels are the labels of the object's namespace.
	NamespaceLabels map[string]string `json:"namespaceLabels,omitempty"`
}

// Answer is what becomes of a request.
type Answer string

// The answers.
const (
	Allowed Answer = "Allowed"
	Refused Answer = "Refused"
)
