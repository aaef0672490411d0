package diff

import (
	"cmp"
	"slices"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/runtime/lifecycle"
)

// VerdictChange is an operation on which the two revisions disagree about one object.
type VerdictChange struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Source is the place in a file that holds the object, and empty for a live one.
	Source string `json:"source,omitempty"`
	// Test names the case or timeline, if the object is a fixture.
	Test      string `json:"test,omitempty"`
	Operation string `json:"operation"`
	// Old and New are the class in which the operation opens, or else "unknown" or "none".
	// For a change of placement, they say in words which nodes it holds.
	Old string `json:"old"`
	New string `json:"new"`
}

const (
	verdictUnknown = "unknown"
	verdictNone    = "none"
)

// verdicts holds, by operation, the class in which it opens or verdictUnknown.
type verdicts map[string]string

// add keeps the stronger of two rulesets' verdicts, as the operator does.
func (v verdicts) add(operation, verdict string) {
	order := append(v1alpha1.Classes(), verdictUnknown)
	if before, found := v[operation]; !found || slices.Index(order, v1alpha1.Class(verdict)) < slices.Index(order, v1alpha1.Class(before)) {
		v[operation] = verdict
	}
}

// judge adds the verdicts of the revision's rulesets whose target the object belongs to.
func (r *Revision) judge(into opinion, object map[string]any, belongs func(kschema.GroupVersionResource) bool) {
	for _, set := range r.ruleSets {
		if !belongs(set.target()) {
			continue
		}
		state := suite.Judge(set.program(), object, nil)
		for _, record := range state.Active {
			record.Operation += set.mark
			into.add(record.Operation, string(record.Class))
			into.places.add(record)
		}
		for _, operation := range suite.Unknown(state.Result) {
			into.add(operation+set.mark, verdictUnknown)
		}
	}
}

// opinion is what one revision says of one object.
type opinion struct {
	verdicts
	places places
}

// judgement is what both revisions say of one object.
type judgement struct {
	subject       VerdictChange
	before, after opinion
}

func newJudgement(object map[string]any) *judgement {
	subject := lifecycle.SubjectOf(object)
	return &judgement{VerdictChange{Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name}, opinion{verdicts{}, places{}}, opinion{verdicts{}, places{}}}
}

func (r *Result) judge(j *judgement, object map[string]any, belongs func(kschema.GroupVersionResource) bool) {
	r.before.judge(j.before, object, belongs)
	r.after.judge(j.after, object, belongs)
}

func (r *Result) conclude(j *judgement) {
	r.Subjects++
	change := j.subject
	for _, change.Operation = range keysOfBoth(j.before.verdicts, j.after.verdicts) {
		change.Old, change.New = cmp.Or(j.before.verdicts[change.Operation], verdictNone), cmp.Or(j.after.verdicts[change.Operation], verdictNone)
		if change.Old != change.New {
			r.Verdicts = append(r.Verdicts, change)
		}
		old, openedBefore := j.before.places[change.Operation]
		current, opensNow := j.after.places[change.Operation]
		if change.Old, change.New = old.String(), current.String(); openedBefore && opensNow && change.Old != change.New {
			r.Placements = append(r.Placements, change)
		}
	}
}
