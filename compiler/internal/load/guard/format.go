// Package guard reads guards, compiles them to admission policies, and puts
// requests to those policies with the API server's own admission code.
package guard

import (
	"strings"
	"sync"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

const (
	// Kind is the kind of a guard.
	Kind = "Guard"
	// Folder is the subfolder of a pack that holds its guards.
	// Clusters do not serve the Guard kind, and `kubectl apply -f` skips subfolders.
	Folder = "guards"
)

// Manifest refuses requests that conflict with an operation in flight.
type Manifest struct {
	// APIVersion is the version of this file's format.
	APIVersion string `json:"apiVersion"`

	// Kind is Guard.
	Kind string `json:"kind"`

	// Metadata names the guard.
	Metadata Metadata `json:"metadata"`

	// Spec says what is refused, and when.
	Spec Spec `json:"spec"`
}

// Metadata names a guard.
type Metadata struct {
	// Name is how environments and suites refer to the guard. It is a DNS label.
	Name string `json:"name"`
}

// Spec says what a guard refuses, and when.
type Spec struct {
	// Requests are those that the guard looks at.
	Requests Requests `json:"requests"`

	// Protects selects the Active operations that each request is checked against.
	Protects Protects `json:"protects"`

	// Variables are read as `variables.NAME`. Each sees those before it, and `requested` and `isSubject`.
	Variables []v1alpha1.Variable `json:"variables,omitempty"`

	// Expression is true if the request conflicts with the operation in `params`. It is an admission policy's CEL.
	Expression string `json:"expression"`

	// Message is the start of the refusal. The operation, its InFlightOperation and how to override the guard are appended.
	Message string `json:"message"`

	// MessageExpression gives a string that replaces the message.
	MessageExpression string `json:"messageExpression,omitempty"`

	// Exempt names the controllers that carry out the operations.
	// The garbage collector and the namespace controller are always exempt.
	Exempt Exempt `json:"exempt,omitzero"`
}

// Requests are writes to one resource.
type Requests struct {
	// Target is the resource. Requests in its other versions are converted to this one.
	Target v1alpha1.Target `json:"target"`

	// Verbs are any of create, update and delete. A patch is an update, and deleting a collection is a delete of each item.
	Verbs []Verb `json:"verbs"`
}

// Verb is a kind of write.
type Verb string

// The verbs.
const (
	Create Verb = "create"
	Update Verb = "update"
	Delete Verb = "delete"
)

// Verbs returns every verb.
func Verbs() []Verb { return []Verb{Create, Update, Delete} }

// Protects selects operations. At least one field must be set, and an operation must match all that are set.
type Protects struct {
	// RuleSet names a ruleset that detects the operations. It requires `kind`.
	RuleSet string `json:"ruleSet,omitempty"`

	// Kind is the kind of the operations' subjects.
	Kind string `json:"kind,omitempty"`

	// Operations are the names of the operations.
	Operations []string `json:"operations,omitempty"`

	// Classes are the classes of the operations.
	Classes []v1alpha1.Class `json:"classes,omitempty"`
}

// Exempt names those whom a guard never refuses.
type Exempt struct {
	// Users are user names. A ServiceAccount's is system:serviceaccount:NAMESPACE:NAME.
	Users []string `json:"users,omitempty"`

	// Groups are group names.
	Groups []string `json:"groups,omitempty"`
}

// Action is what an environment does about a conflict.
type Action string

// Actions returns every action. They are those of an admission policy's binding.
func Actions() []Action { return []Action{"Warn", "Audit", "Deny"} }

// Guard is a manifest together with the place it came from.
type Guard struct {
	Manifest
	Document *source.Document
	// Problems are the unknown keys and mistyped values that decoding passed over.
	Problems diag.List
	// Admission compiles the guard's policy on first use, for lint and all of its suites.
	Admission func() (*Admission, error)
}

// Name returns the guard's name.
func (g *Guard) Name() string { return g.Metadata.Name }

// Decode returns nil for a document that is not meant as a guard. One that has a guard's
// kind or shape is taken for one, so that a slip in its header cannot hide it from lint.
func Decode(document *source.Document) *Guard {
	ours := document.APIVersion() == "" || strings.HasPrefix(document.APIVersion(), v1alpha1.Group)
	if !document.Has("spec.protects") && (!ours || !strings.EqualFold(document.Kind(), Kind)) {
		return nil
	}
	g := &Guard{Document: document}
	g.Problems = append(document.DecodeStrict(&g.Manifest), document.CheckHeader(v1alpha1.GroupVersion.String(), Kind)...)
	g.Admission = sync.OnceValues(func() (*Admission, error) { return newAdmission(g.Compile("Deny", Exempt{})) })
	return g
}
