package lifecycle

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/program"
)

// Object returns the record as an InFlightOperation. Sequence ends its name, and counts from 1.
func (r Record) Object(sequence int) *v1alpha1.InFlightOperation {
	object := &v1alpha1.InFlightOperation{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.InFlightOperationKind},
		ObjectMeta: metav1.ObjectMeta{Name: r.Name(sequence)},
		Spec:       v1alpha1.InFlightOperationSpec{Operation: r.Operation, Component: r.Component, Subject: storedSubject(r.Subject.Subject)},
		Status: v1alpha1.InFlightOperationStatus{
			Phase:             v1alpha1.PhaseActive,
			Class:             r.Class,
			Started:           storedTime(r.Started),
			LastDetected:      storedTime(r.LastDetected),
			Completed:         storedTime(r.Completed),
			DetectedBy:        r.DetectedBy,
			SubjectGeneration: r.Subject.Generation,
			Message:           r.Message,
			Progress:          r.Progress,
			Nodes:             r.Nodes,
			PartialNodes:      r.PartialNodes,
			FormerNodes:       r.FormerNodes,
			Cause:             r.Cause,
			Drains:            r.Drains,
			Interruptible:     r.Subject.Interruptible,
			ClusterWide:       r.ClusterWide,
			Parent:            r.Parent,
			Outcome:           r.Outcome,
			SupersededBy:      r.SupersededBy,
			Conditions:        r.conditions(),
		},
	}
	if !r.Active() {
		object.Status.Phase = v1alpha1.PhaseCompleted
	}
	if len(r.DetectedBy) > 0 {
		object.Spec.RuleSet = r.DetectedBy[0]
	}
	r.label(object)
	return object.DeepCopy()
}

// storedTime has the precision that the API server keeps.
func storedTime(t time.Time) *metav1.Time {
	if t.IsZero() {
		return nil
	}
	return &metav1.Time{Time: t.UTC().Truncate(time.Second)}
}

// conditions depend on the record alone, so that writing it twice changes nothing.
func (r Record) conditions() []metav1.Condition {
	condition := func(kind string, status metav1.ConditionStatus, reason, message string, since time.Time) metav1.Condition {
		return metav1.Condition{Type: kind, Status: status, Reason: reason, Message: message, LastTransitionTime: *storedTime(cmp.Or(since, time.Unix(0, 0)))}
	}
	if !r.Active() {
		return []metav1.Condition{
			condition(v1alpha1.ConditionProgressing, metav1.ConditionFalse, string(r.Outcome), r.Message, r.Completed),
			condition(v1alpha1.ConditionStalled, metav1.ConditionFalse, string(r.Outcome), "", r.Completed),
			condition(v1alpha1.ConditionCompleted, metav1.ConditionTrue, string(r.Outcome), "", r.Completed),
		}
	}
	stalled := condition(v1alpha1.ConditionStalled, metav1.ConditionFalse, "NotOverdue", "", r.Started)
	if r.Stalled {
		stalled = condition(v1alpha1.ConditionStalled, metav1.ConditionTrue, "Overdue",
			"Active for longer than "+r.StallAfter.String(), r.Started.Truncate(time.Second).Add(r.StallAfter))
	}
	return []metav1.Condition{
		condition(v1alpha1.ConditionProgressing, metav1.ConditionTrue, string(r.Class), r.Message, r.Started),
		stalled,
		condition(v1alpha1.ConditionCompleted, metav1.ConditionFalse, string(v1alpha1.PhaseActive), "", r.Started),
	}
}

// label sets the ruleset's labels and, over them, the built-in ones.
func (r Record) label(object *v1alpha1.InFlightOperation) {
	object.Labels = map[string]string{}
	maps.Copy(object.Labels, r.Labels)
	for key, value := range builtInLabels(object) {
		if delete(object.Labels, key); value != "" {
			object.Labels[key] = v1alpha1.LabelValue(value)
		}
	}
	if len(r.Labels) > 0 {
		object.Annotations = map[string]string{v1alpha1.AnnotationRuleSetLabels: strings.Join(slices.Sorted(maps.Keys(r.Labels)), ",")}
	}
}

// builtInLabels has every built-in key, with an empty value where the label does not apply.
func builtInLabels(object *v1alpha1.InFlightOperation) map[string]string {
	subject := object.Spec.Subject
	var owner metav1.OwnerReference
	if len(subject.OwnerReferences) > 0 {
		owner = subject.OwnerReferences[0]
	}
	ownerKind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind)
	return map[string]string{
		v1alpha1.LabelSubjectName:      subject.Name,
		v1alpha1.LabelSubjectNamespace: subject.Namespace,
		v1alpha1.LabelSubjectKind:      subject.Kind,
		v1alpha1.LabelSubjectUID:       string(subject.UID),
		v1alpha1.LabelOwnerUID:         string(owner.UID),
		v1alpha1.LabelOwnerName:        owner.Name,
		v1alpha1.LabelOwnerKind:        owner.Kind,
		v1alpha1.LabelOwnerGroup:       ownerKind.Group,
		v1alpha1.LabelOwnerVersion:     ownerKind.Version,
		v1alpha1.LabelOperation:        object.Spec.Operation,
		v1alpha1.LabelComponent:        object.Spec.Component,
		v1alpha1.LabelRuleSet:          object.Spec.RuleSet,
		v1alpha1.LabelPhase:            string(object.Status.Phase),
		v1alpha1.LabelClass:            string(object.Status.Class),
	}
}

func ruleSetLabels(stored *v1alpha1.InFlightOperation) map[string]string {
	labels := map[string]string{}
	for key := range strings.SplitSeq(stored.Annotations[v1alpha1.AnnotationRuleSetLabels], ",") {
		if value, found := stored.Labels[key]; found {
			labels[key] = value
		}
	}
	return labels
}

// ForeignLabels returns the labels of a stored operation that neither the operator nor a ruleset set.
func ForeignLabels(stored *v1alpha1.InFlightOperation) map[string]string {
	foreign := maps.Clone(stored.Labels)
	for _, ours := range []map[string]string{builtInLabels(stored), ruleSetLabels(stored)} {
		for key := range ours {
			delete(foreign, key)
		}
	}
	return foreign
}

// recordOf is the inverse of Object for an Active operation. It also reads those that have no status.
func recordOf(stored *v1alpha1.InFlightOperation) Record {
	status := stored.Status
	record := Record{
		Subject:     Subject{Subject: stored.Spec.Subject, Generation: status.SubjectGeneration, Interruptible: status.Interruptible},
		Cause:       status.Cause,
		FormerNodes: sortedSet(status.FormerNodes),
		Operation:   stored.Spec.Operation,
		DetectedBy:  sortedSet(status.DetectedBy),
		Details: program.Details{
			Component:    stored.Spec.Component,
			Class:        stored.EffectiveClass(),
			Message:      status.Message,
			Progress:     status.Progress,
			Nodes:        status.Nodes,
			PartialNodes: status.PartialNodes,
			Placement:    placement.Spec{Nodes: sortedSet(slices.Concat(status.Nodes, status.PartialNodes)), Complete: status.Nodes != nil},
			Drains:       status.Drains,
			ClusterWide:  status.ClusterWide,
			Parent:       status.Parent,
			Started:      stored.StartTime(),
			Labels:       ruleSetLabels(stored),
		},
	}
	if len(record.DetectedBy) == 0 && stored.Spec.RuleSet != "" {
		record.DetectedBy = []string{stored.Spec.RuleSet}
	}
	if status.LastDetected != nil {
		record.LastDetected = status.LastDetected.Time
	}
	if stalled := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionStalled); stalled != nil && stalled.Status == metav1.ConditionTrue {
		record.Stalled, record.StallAfter = true, max(stalled.LastTransitionTime.Sub(record.Started), time.Nanosecond)
	}
	return record
}

func sortedSet(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
