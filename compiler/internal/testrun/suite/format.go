// Package suite reads RuleTest and GuardTest suites and runs them, on
// the evaluator and the lifecycle that the operator uses.
package suite

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// Kind is the kind of a suite.
const Kind = "RuleTest"

// DefaultDebounce is the operator's own default, and that of a timeline.
const DefaultDebounce = 30 * time.Second

// RuleTest is a suite of tests for one ruleset. Paths in it are relative to its file.
type RuleTest struct {
	// APIVersion is the version of this file's format.
	APIVersion string `json:"apiVersion"`

	// Kind is RuleTest.
	Kind string `json:"kind"`

	// RuleSet names the ruleset under test.
	RuleSet string `json:"ruleSet"`

	// Fixture is the subject of the cases and timelines that name none of their own.
	Fixture `json:",inline"`

	// PodDefaults are default values for the pods that are written in short form.
	PodDefaults PodIdentity `json:"podDefaults,omitzero"`

	// Cases each judge one state of a subject.
	Cases []Case `json:"cases,omitempty"`

	// Timelines each follow one subject through time.
	Timelines []Timeline `json:"timelines,omitempty"`
}

// Fixture is a subject, in a file or inline.
type Fixture struct {
	// File is a YAML or JSON file that holds one object.
	File string `json:"file,omitempty"`

	// Object is the object itself.
	Object map[string]any `json:"object,omitempty"`
}

// Case says which operations one state of a subject opens.
type Case struct {
	// Name is unique within the suite.
	Name string `json:"name"`

	// Fixture replaces the suite's.
	Fixture `json:",inline"`

	// Patch is a JSON merge patch on the fixture: null removes a field, and a list is replaced whole.
	Patch map[string]any `json:"patch,omitempty"`

	// Pods are all the pods in the cluster. Without this key they are unknown, and `[]` is none.
	Pods []Pod `json:"pods,omitzero"`

	// Enable turns on the disabled rules of these operations.
	Enable []string `json:"enable,omitempty"`

	// Expect is the exact set of operations that open. A superseded one does not.
	Expect []Entry `json:"expect"`

	// Unknown is the exact set of operations that cannot be judged.
	Unknown []string `json:"unknown,omitempty"`
}

// Timeline follows one subject through the operator's lifecycle, on a virtual clock.
type Timeline struct {
	// Name is unique within the suite.
	Name string `json:"name"`

	// Start is the clock's first time, in RFC 3339. The default is 2026-01-01T00:00:00Z.
	Start string `json:"start,omitempty"`

	// Debounce is the operator's DEBOUNCE_THRESHOLD for this timeline. The default is 30s.
	Debounce string `json:"debounce,omitempty"`

	// Enable turns on the disabled rules of these operations.
	Enable []string `json:"enable,omitempty"`

	// Steps happen in order. Only a wait takes time.
	Steps []Step `json:"steps"`
}

// Step has one of patch, file, object, delete and wait, or pods, or both, and says what holds afterwards.
type Step struct {
	// Fixture is the subject's next state.
	Fixture `json:",inline"`

	// Patch is a JSON merge patch on the previous state or, at first, on the suite's fixture.
	Patch map[string]any `json:"patch,omitzero"`

	// Delete deletes the subject.
	Delete bool `json:"delete,omitempty"`

	// Wait moves the clock on by a duration such as 31s.
	Wait string `json:"wait,omitempty"`

	// Pods replace all the pods in the cluster, before the rest of the step happens. They are unknown until a step gives them.
	Pods []Pod `json:"pods,omitzero"`

	// Active is the exact set of operations that are Active after the step.
	Active []Entry `json:"active"`

	// Completed is the exact set of operations that complete in the step.
	Completed []Completion `json:"completed,omitempty"`

	// Unknown is the exact set of operations that cannot be judged in the new state.
	Unknown []string `json:"unknown,omitempty"`
}

// Entry is an operation's bare name, or an Expected.
type Entry struct {
	Expected
}

// UnmarshalJSON takes a bare name. A mapping is left to the loader, which can point at a fault in it.
func (e *Entry) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return nil
	}
	return json.Unmarshal(data, &e.Operation)
}

// MarshalJSON writes the bare name, unless there are details to check.
func (e Entry) MarshalJSON() ([]byte, error) {
	if !reflect.DeepEqual(e.Expected, Expected{Operation: e.Operation}) {
		return json.Marshal(e.Expected)
	}
	return json.Marshal(e.Operation)
}

// Expected describes an operation. Only the keys that are written are checked, and null asserts that there is no value.
type Expected struct {
	// Operation is the operation's name.
	Operation string `json:"operation"`

	// Class is the operation's class.
	Class v1alpha1.Class `json:"class,omitempty"`

	// Message is the whole message.
	Message *string `json:"message,omitempty"`

	// Progress is the percentage.
	Progress *int32 `json:"progress,omitempty"`

	// Nodes are the nodes involved, in any order. Null is unknown, and [] is none.
	Nodes *[]string `json:"nodes,omitempty"`

	// PartialNodes are the nodes that are known while others are not, in any order.
	PartialNodes *[]string `json:"partialNodes,omitempty"`

	// Cause is the full text that says why one of the pods is not running, such as `pod web-1: ImagePullBackOff`.
	Cause *string `json:"cause,omitempty"`

	// Drains says whether the operation takes nodes down itself.
	Drains bool `json:"drains,omitempty"`

	// Interruptible says whether the subject is annotated so that its operations never block.
	Interruptible bool `json:"interruptible,omitempty"`

	// ClusterWide says whether the operation concerns every node.
	ClusterWide bool `json:"clusterWide,omitempty"`

	// Parent is the whole parent. Without a namespace it is cluster-scoped.
	Parent *v1alpha1.Parent `json:"parent,omitempty"`

	// Labels are some of the operation's labels. A null value asserts that the label is absent.
	Labels map[string]*string `json:"labels,omitempty"`

	// Started is when the operation began, in RFC 3339.
	Started *string `json:"started,omitempty"`

	// Stalled says whether the operation has outlasted stallAfter. It is for timelines only.
	Stalled bool `json:"stalled,omitempty"`
}

// Completion describes an operation that has ended.
type Completion struct {
	// Operation is the operation's name.
	Operation string `json:"operation"`

	// Outcome is how it ended.
	Outcome v1alpha1.Outcome `json:"outcome"`

	// SupersededBy is the operation that displaced it. It is checked only if written.
	SupersededBy string `json:"supersededBy,omitempty"`
}
