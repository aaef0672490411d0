package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"

	requestv1 "k8s.io/api/admission/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	admissioncel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// Request is one write to a guard's target.
type Request struct {
	Verb   Verb
	Target v1alpha1.Target
	// Object is nil for a delete, and OldObject for a create.
	Object, OldObject map[string]any
	User              string
	Groups            []string
	NamespaceLabels   map[string]string
}

// Verdict is a policy's answer to a request, given one operation.
type Verdict struct {
	// Refusal is the message, and empty if the request may pass.
	Refusal string
	// Why says what let it pass.
	Why string
	// Err is a failed expression. A cluster does not report it, and allows the request unless only the message failed.
	Err error
}

// Review checks a request against one stored operation, as an API server does for each of them.
func (a *Admission) Review(request Request, operation *v1alpha1.InFlightOperation) Verdict {
	attributes, namespace := request.attributes()
	definition := a.policy.Definition
	if !slices.ContainsFunc(definition.Spec.MatchConstraints.ResourceRules, func(rule admissionv1.NamedRuleWithOperations) bool {
		return (&rules.Matcher{Rule: rule.RuleWithOperations, Attr: attributes}).Matches()
	}) {
		return Verdict{Why: fmt.Sprintf("the guard does not look at the verb %s", request.Verb)}
	}
	selector, err := metav1.LabelSelectorAsSelector(a.policy.Binding.Spec.ParamRef.Selector)
	if err != nil {
		return Verdict{Err: err}
	}
	if !selector.Matches(labels.Set(operation.Labels)) {
		return Verdict{Why: "the guard does not protect it"}
	}
	params, err := runtime.DefaultUnstructuredConverter.ToUnstructured(operation)
	if err != nil {
		return Verdict{Err: err}
	}
	versioned, err := admission.NewVersionedAttributes(attributes, attributes.GetKind(), admission.NewObjectInterfacesFromScheme(runtime.NewScheme()))
	if err != nil {
		return Verdict{Err: err}
	}

	match, validation, messages := &witness{ConditionEvaluator: a.match}, &witness{ConditionEvaluator: a.validation}, &witness{ConditionEvaluator: a.messages}
	matcher := matchconditions.NewMatcher(match, definition.Spec.FailurePolicy, "policy", "validate", definition.Name)
	result := validating.NewValidator(validation, matcher, admissioncel.NewCondition(nil), messages, definition.Spec.FailurePolicy, nil).
		Validate(context.Background(), attributes.GetResource(), versioned, &unstructured.Unstructured{Object: params}, namespace, celconfig.RuntimeCELCostBudget, nil)
	switch {
	case len(result.Decisions) == 0:
		return Verdict{Why: "the policy's condition " + match.unmet + " is false", Err: match.err}
	case result.Decisions[0].Action == validating.ActionAdmit:
		return Verdict{Why: "the expression is false", Err: validation.err}
	case messages.err == nil && result.Decisions[0].Message == definition.Spec.Validations[0].Message:
		messages.err = errors.New("the message is not one line of at most 5 KiB")
	}
	return Verdict{Refusal: result.Decisions[0].Message, Err: messages.err}
}

func (r Request) attributes() (admission.Attributes, *corev1.Namespace) {
	var object, oldObject runtime.Object
	var requested *unstructured.Unstructured
	if r.OldObject != nil {
		requested = &unstructured.Unstructured{Object: r.OldObject}
		oldObject = requested
	}
	if r.Object != nil {
		requested = &unstructured.Unstructured{Object: r.Object}
		object = requested
	}
	var namespace *corev1.Namespace
	if name := requested.GetNamespace(); name != "" {
		namespace = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels.Merge(r.NamespaceLabels, labels.Set{corev1.LabelMetadataName: name})}}
	}
	options := map[Verb]runtime.Object{Create: &metav1.CreateOptions{}, Update: &metav1.UpdateOptions{}, Delete: &metav1.DeleteOptions{}}
	return admission.NewAttributesRecord(object, oldObject, requested.GroupVersionKind(), requested.GetNamespace(), requested.GetName(),
		r.Target.GroupVersionResource(), "", admission.Operation(r.Verb.operation()), options[r.Verb], false,
		&user.DefaultInfo{Name: r.User, Groups: r.Groups}), namespace
}

// witness records the errors that a fail-open policy discards.
type witness struct {
	admissioncel.ConditionEvaluator
	err error
	// unmet names the first match condition that was false.
	unmet string
}

func (w *witness) ForInput(ctx context.Context, attributes *admission.VersionedAttributes, request *requestv1.AdmissionRequest,
	bindings admissioncel.OptionalVariableBindings, namespace *corev1.Namespace, budget int64,
) ([]admissioncel.EvaluationResult, int64, error) {
	results, remaining, err := w.ConditionEvaluator.ForInput(ctx, attributes, request, bindings, namespace, budget)
	w.err = err
	for _, result := range slices.Backward(results) {
		if result.Error != nil {
			w.err = result.Error
		} else if condition, ok := result.ExpressionAccessor.(*matchconditions.MatchCondition); ok && result.EvalResult.Value() == false {
			w.unmet = condition.Name
		}
	}
	return results, remaining, err
}
