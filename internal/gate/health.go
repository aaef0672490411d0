package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

const tryLater = "Try again in a moment; if it lasts, read the operator's log."

// statusGaps returns what ruleSet's status says may be missing from the records.
func (e Evidence) statusGaps(ruleSet *v1alpha1.OperationRuleSet) []Gap {
	gap := func(reason Reason, state, remedy string) Gap {
		return Gap{Doubt: Doubt{Reason: reason, RuleSet: ruleSet.Name, Message: "ruleset " + ruleSet.Name + " " + state, Remedy: remedy}}
	}
	status, target := &ruleSet.Status, targetOf(ruleSet)
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	switch {
	case ruleSet.DeletionTimestamp != nil:
		return []Gap{gap(RuleSetNotReady, "is being deleted", "Try again once it is gone; a finalizer is holding it.")}
	case ready == nil || status.ObservedGeneration != ruleSet.Generation:
		return []Gap{gap(RuleSetUnobserved, "has not been observed by the operator since it was last changed", tryLater)}
	case ready.Status != metav1.ConditionTrue:
		return []Gap{gap(RuleSetNotReady, "is not ready"+cause(ready), remedyFor(ready.Reason, target.String()))}
	}
	if e.Proof.Method == Heartbeat {
		if fields := slices.Concat(newerFields(ruleSet), e.UnknownFields[ruleSet.Name]); len(fields) > 0 {
			return []Gap{gap(OperatorTooOld, "uses "+strings.Join(fields, " and ")+", which this operator does not know", "Upgrade the operator.")}
		}
	}

	var gaps []Gap
	if degraded := holds(ruleSet, v1alpha1.ConditionDegraded); degraded != nil {
		found := gap(RuleSetDegraded, "is degraded"+cause(degraded), remedyFor(degraded.Reason, target.String()))
		// An operator that does not run rounds never sets the list, so any list here was left by another operator.
		if len(status.DegradedNamespaces) == 0 || e.Proof.Method == Heartbeat {
			return []Gap{found}
		}
		found.Namespaces = status.DegradedNamespaces
		found.Remedy += " To ask about the other namespaces, use -n or -l '" + v1alpha1.LabelSubjectNamespace + " notin (...)'."
		gaps = append(gaps, found)
	}
	if unknown := holds(ruleSet, v1alpha1.ConditionPodsUnknown); unknown != nil {
		found := gap(PodsUnknown, "cannot tell which nodes its operations are on"+cause(unknown), remedyFor(unknown.Reason, "pods"))
		found.PodsOnly = true
		gaps = append(gaps, found)
	}
	_, served := e.Kinds.Serving(target)
	switch absent := TargetAbsent(ruleSet); {
	case absent && served:
		gaps = append(gaps, gap(RuleSetNotReady, fmt.Sprintf("has yet to notice that %s is installed", target), tryLater))
	case !absent && !status.WatchActive:
		gaps = append(gaps, gap(RuleSetNotReady, fmt.Sprintf("is not watching %s", target), tryLater))
	}
	return gaps
}

// holds returns the fault condition of a type, unless it is absent or False.
func holds(ruleSet *v1alpha1.OperationRuleSet, conditionType string) *metav1.Condition {
	if condition := meta.FindStatusCondition(ruleSet.Status.Conditions, conditionType); condition != nil && condition.Status != metav1.ConditionFalse {
		return condition
	}
	return nil
}

// newerFields returns the fields of ruleSet that an older operator, one that does not run rounds, does not know.
// That operator silently ignores them, and still reports the ruleset Ready.
func newerFields(ruleSet *v1alpha1.OperationRuleSet) []string {
	var fields []string
	for _, rule := range ruleSet.Spec.Rules {
		for field, used := range map[string]bool{
			"podsExpression":           usesPods(ruleSet, rule),
			"a rule's nodesExpression": rule.NodesExpression != "",
			"drains":                   *cmp.Or(rule.Drains, ruleSet.Spec.Drains, new(false)),
		} {
			if used && !rule.Disabled {
				fields = append(fields, field)
			}
		}
	}
	return distinct(fields)
}

// TargetAbsent reports whether the operator found ruleSet's optional target not to be installed.
func TargetAbsent(ruleSet *v1alpha1.OperationRuleSet) bool {
	ready := meta.FindStatusCondition(ruleSet.Status.Conditions, v1alpha1.ConditionReady)
	return ready != nil && ready.Reason == v1alpha1.ReasonTargetAbsent
}

func cause(condition *metav1.Condition) string {
	if condition.Message == "" {
		return " (" + condition.Reason + ")"
	}
	return " (" + condition.Reason + "): " + condition.Message
}

func remedyFor(reason, target string) string {
	switch reason {
	case v1alpha1.ReasonInvalidRule:
		return "Fix the ruleset; `ifoctl lint` shows where."
	case v1alpha1.ReasonUnknownField:
		return "Upgrade the operator, or take the field out of the ruleset."
	case v1alpha1.ReasonTargetNotFound:
		return "Install " + target + ", correct spec.target, or set spec.optional."
	case v1alpha1.ReasonVersionNotServed, v1alpha1.ReasonNotWatchable:
		return "Point spec.target at a resource and version that this cluster can watch."
	case v1alpha1.ReasonForbidden:
		return "Let the operator's ServiceAccount list and watch " + target + "."
	case v1alpha1.ReasonEvaluationFailed:
		return "Fix the rule or the object; `ifoctl scan` reproduces the failure."
	case v1alpha1.ReasonNotRecorded:
		return "Find what refuses or delays the operator's writes, such as an admission policy; its log has the error."
	case v1alpha1.ReasonTooManyOperations:
		return "Narrow the rule that matches so much, or raise the operator's MAX_ACTIVE_IFOS."
	}
	return tryLater
}
