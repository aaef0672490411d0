package rulesets

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/clip"
	"github.com/inflightops/inflightops/internal/text"
)

const (
	maxMessageBytes        = 4096
	lastEvaluationInterval = time.Minute
	// maxDegradedNamespaces keeps a status small. Past it, the doubt is about every namespace.
	maxDegradedNamespaces = 100
)

// status makes a ruleset's whole status. Of the stored one, which another operator may have written, only times carry over.
func (a assessment) status(object *v1alpha1.OperationRuleSet, now time.Time) v1alpha1.OperationRuleSetStatus {
	stored := object.Status
	status := v1alpha1.OperationRuleSetStatus{
		ObservedGeneration: object.Generation,
		WatchActive:        a.watchActive,
		OperatorNamespace:  a.operatorNamespace,
		LastEvaluationTime: stored.LastEvaluationTime,
	}
	if !a.lastEvaluation.IsZero() && (stored.LastEvaluationTime == nil || a.lastEvaluation.Sub(stored.LastEvaluationTime.Time) >= lastEvaluationInterval) {
		status.LastEvaluationTime = &metav1.Time{Time: a.lastEvaluation}
	}

	set := func(kind string, value metav1.ConditionStatus, why cause) {
		if !why.applies() {
			return
		}
		since := metav1.NewTime(now)
		if before := meta.FindStatusCondition(stored.Conditions, kind); before != nil && before.Status == value && !before.LastTransitionTime.IsZero() {
			since = before.LastTransitionTime
		}
		status.Conditions = append(status.Conditions, metav1.Condition{
			Type: kind, Status: value, Reason: why.reason, Message: clip.String(text.Storable(why.message), maxMessageBytes),
			ObservedGeneration: object.Generation, LastTransitionTime: since,
		})
	}
	setUnless := func(kind string, obstacle, otherwise cause) {
		if obstacle.applies() {
			set(kind, metav1.ConditionFalse, obstacle)
		} else {
			set(kind, metav1.ConditionTrue, otherwise)
		}
	}

	setUnless(v1alpha1.ConditionReady, a.obstacle(), a.ready)
	setUnless(v1alpha1.ConditionValidated, cmp.Or(a.invalidRule, a.invalidTarget), because(v1alpha1.ReasonValid, "Every expression compiles"))
	if a.needsEdit() {
		set(v1alpha1.ConditionStalled, metav1.ConditionTrue, a.obstacle())
	} else {
		set(v1alpha1.ConditionReconciling, metav1.ConditionTrue, a.obstacle())
	}
	set(v1alpha1.ConditionInvalidRule, metav1.ConditionTrue, a.invalidRule)
	set(v1alpha1.ConditionInvalidTarget, metav1.ConditionTrue, a.invalidTarget)
	set(v1alpha1.ConditionWatchFailed, metav1.ConditionTrue, a.watchFailed)
	var degraded cause
	degraded, status.DegradedNamespaces = summarize(a.doubts)
	set(v1alpha1.ConditionDegraded, metav1.ConditionTrue, degraded)
	set(v1alpha1.ConditionPodsUnknown, metav1.ConditionTrue, a.podsUnknown)
	return status
}

// summarize returns the cause of the widest doubt, and the namespaces in doubt unless that is all of them.
func summarize(doubts []doubt) (cause, []string) {
	if len(doubts) == 0 {
		return cause{}, nil
	}
	doubts = slices.SortedFunc(slices.Values(doubts), func(a, b doubt) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.message, b.message))
	})
	doubts = slices.CompactFunc(doubts, func(a, b doubt) bool { return a.namespace == b.namespace })
	if doubts[0].namespace == "" || len(doubts) > maxDegradedNamespaces {
		return doubts[0].cause, nil
	}
	var namespaces, messages []string
	for _, each := range doubts {
		namespaces, messages = append(namespaces, each.namespace), append(messages, each.message)
	}
	return cause{doubts[0].reason, strings.Join(slices.Compact(messages), "\n")}, namespaces
}

func isReady(status v1alpha1.OperationRuleSetStatus, generation int64) bool {
	return status.ObservedGeneration == generation && meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady)
}

// claimsMore reports whether a status would let a gate rely on records that the stored status does not.
func claimsMore(status v1alpha1.OperationRuleSetStatus, object *v1alpha1.OperationRuleSet) bool {
	stored := object.Status
	had := func(condition string) bool { return meta.IsStatusConditionTrue(stored.Conditions, condition) }
	has := func(condition string) bool { return meta.IsStatusConditionTrue(status.Conditions, condition) }
	switch {
	case !isReady(status, object.Generation), has(v1alpha1.ConditionDegraded) && len(status.DegradedNamespaces) == 0:
		return false
	case !isReady(stored, object.Generation), had(v1alpha1.ConditionPodsUnknown) && !has(v1alpha1.ConditionPodsUnknown):
		return true
	default:
		return had(v1alpha1.ConditionDegraded) && (len(stored.DegradedNamespaces) == 0 || !sets.New(status.DegradedNamespaces...).HasAll(stored.DegradedNamespaces...))
	}
}
