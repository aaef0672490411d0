package guard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// OverrideAnnotation on an object, with any non-empty value, exempts requests for that object from every guard.
const OverrideAnnotation = v1alpha1.Group + "/override-reason"

// The variables that a policy has beside its guard's own.
const (
	requestedVariable = "requested"
	isSubjectVariable = "isSubject"
	conflictVariable  = "conflict"
	messageVariable   = "message"
)

// ReservedVariables returns the names that a guard cannot give its variables.
func ReservedVariables() []string {
	return []string{requestedVariable, isSubjectVariable, conflictVariable, messageVariable}
}

// The fields of a guard that hold its verdict and its message.
const (
	ExpressionField        = "spec.expression"
	MessageExpressionField = "spec.messageExpression"
)

// Variable is a variable of a guard's policy.
type Variable struct {
	Name, Expression string
	// Field is where the guard has the expression, and empty if the compiler wrote it.
	Field string
}

// Variables returns the policy's variables in order. Each of the guard's
// expressions is one, so that it reaches the cluster exactly as written.
func (m *Manifest) Variables() []Variable {
	variables := []Variable{
		{Name: requestedVariable, Expression: m.Spec.Requests.requested()},
		// The request has no name when a collection is deleted, labels may be hashed, and an object of the same name may be another.
		{Name: isSubjectVariable, Expression: "params.spec.subject.?uid.orValue('') == variables.requested.metadata.uid"},
	}
	for i, v := range m.Spec.Variables {
		variables = append(variables, Variable{v.Name, v.Expression, fmt.Sprintf("spec.variables[%d].expression", i)})
	}
	message := Variable{Name: messageVariable, Expression: strconv.Quote(m.Spec.Message)}
	if m.Spec.MessageExpression != "" {
		message = Variable{messageVariable, m.Spec.MessageExpression, MessageExpressionField}
	}
	return append(variables, Variable{conflictVariable, m.Spec.Expression, ExpressionField}, message)
}

// Only reports whether the requests all have that verb.
func (r Requests) Only(verb Verb) bool {
	return slices.Equal(r.Verbs, []Verb{verb})
}

func (r Requests) requested() string {
	switch {
	case r.Only(Delete):
		return "oldObject"
	case slices.Contains(r.Verbs, Delete):
		return "request.operation == 'DELETE' ? oldObject : object"
	}
	return "object"
}

// Policy is a guard as a cluster holds it.
type Policy struct {
	Definition *admissionv1.ValidatingAdmissionPolicy
	Binding    *admissionv1.ValidatingAdmissionPolicyBinding
}

// Compile returns the guard's policy, with the given exemptions added.
// It writes out the API server's defaults inside atomic fields, so that GitOps tools see no drift.
func (m *Manifest) Compile(action Action, also Exempt) Policy {
	name := "ifo-guard-" + m.Metadata.Name
	definition := &admissionv1.ValidatingAdmissionPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "ValidatingAdmissionPolicy"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: admissionv1.ValidatingAdmissionPolicySpec{
			FailurePolicy:    new(admissionv1.Ignore),
			ParamKind:        &admissionv1.ParamKind{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.InFlightOperationKind},
			MatchConstraints: m.Spec.Requests.constraints(),
			MatchConditions:  m.matchConditions(also),
			Validations:      []admissionv1.Validation{m.validation()},
		},
	}
	for _, v := range m.Variables() {
		definition.Spec.Variables = append(definition.Spec.Variables, admissionv1.Variable{Name: v.Name, Expression: v.Expression})
	}
	return Policy{definition, &admissionv1.ValidatingAdmissionPolicyBinding{
		TypeMeta:   metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "ValidatingAdmissionPolicyBinding"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName:        name,
			ParamRef:          &admissionv1.ParamRef{Selector: m.Spec.Protects.selector(), ParameterNotFoundAction: new(admissionv1.AllowAction)},
			ValidationActions: []admissionv1.ValidationAction{admissionv1.ValidationAction(action)},
		},
	}}
}

func (v Verb) operation() string { return strings.ToUpper(string(v)) }

func (r Requests) constraints() *admissionv1.MatchResources {
	return &admissionv1.MatchResources{
		NamespaceSelector: &metav1.LabelSelector{},
		ObjectSelector:    &metav1.LabelSelector{},
		ResourceRules:     []admissionv1.NamedRuleWithOperations{{RuleWithOperations: r.rule()}},
		MatchPolicy:       new(admissionv1.Equivalent),
	}
}

func (r Requests) rule() admissionv1.RuleWithOperations {
	rule := admissionv1.RuleWithOperations{Rule: admissionv1.Rule{
		APIGroups: []string{r.Target.Group}, APIVersions: []string{r.Target.Version}, Resources: []string{r.Target.Resource},
		Scope: new(admissionv1.AllScopes),
	}}
	for _, verb := range r.Verbs {
		rule.Operations = append(rule.Operations, admissionv1.OperationType(verb.operation()))
	}
	return rule
}

// matchConditions need only the request and the record, so they work while the operator is down.
func (m *Manifest) matchConditions(also Exempt) []admissionv1.MatchCondition {
	users := slices.Concat([]string{
		// The controllers have ServiceAccounts only under --use-service-account-credentials.
		user.KubeControllerManager,
		serviceaccount.MakeUsername(metav1.NamespaceSystem, "generic-garbage-collector"),
		serviceaccount.MakeUsername(metav1.NamespaceSystem, "namespace-controller"),
	}, m.Spec.Exempt.Users, also.Users)
	// Either object counts, so that an update may add the annotation, and may take it away.
	overridden := func(object string) string {
		return fmt.Sprintf("%[1]s != null && %[1]s.metadata.?annotations[?'%[2]s'].orValue('') != ''", object, OverrideAnnotation)
	}
	conditions := []admissionv1.MatchCondition{
		{Name: "user-is-not-exempt", Expression: "!(request.userInfo.?username.orValue('') in " + list(users) + ")"},
		{Name: "not-overridden", Expression: "!(" + overridden("object") + ") &&\n!(" + overridden("oldObject") + ")"},
		// Refusing to remove a finalizer would hold up the garbage collector and the namespace.
		{Name: "not-being-deleted", Expression: "oldObject == null || !has(oldObject.metadata.deletionTimestamp)"},
	}
	if groups := slices.Concat(m.Spec.Exempt.Groups, also.Groups); len(groups) > 0 {
		conditions = append(conditions, admissionv1.MatchCondition{
			Name: "group-is-not-exempt", Expression: "!request.userInfo.?groups.orValue([]).exists(group, group in " + list(groups) + ")",
		})
	}
	if ruleSet := m.Spec.Protects.RuleSet; ruleSet != "" {
		conditions = append(conditions, admissionv1.MatchCondition{
			Name: "detected-by-the-ruleset", Expression: strconv.Quote(ruleSet) + " in params.?status.?detectedBy.orValue([])",
		})
	}
	return conditions
}

// list returns a CEL list with a line for each distinct value.
func list(values []string) string {
	var quoted []string
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		quoted = append(quoted, "  "+strconv.Quote(value))
	}
	return "[\n" + strings.Join(quoted, ",\n") + "\n]"
}

// validation's message must be one line, or the API server uses the fixed one in its place.
func (m *Manifest) validation() admissionv1.Validation {
	const override = "To go ahead anyway, give the object the annotation " + OverrideAnnotation + "=WHY"
	return admissionv1.Validation{
		Expression: "!variables." + conflictVariable,
		Reason:     new(metav1.StatusReasonForbidden),
		Message:    m.Spec.Message + ": see `kubectl get ifos`. " + override,
		MessageExpression: "variables." + messageVariable + ` + ': ' + params.spec.operation + ' is in flight on ' + params.spec.subject.kind + ' ' +
(has(params.spec.subject.namespace) ? params.spec.subject.namespace + '/' : '') + params.spec.subject.name +
' (InFlightOperation ' + params.metadata.name + ')' + params.?status.?cause.optMap(c, '; ' + c.replace('\n', ' ')).orValue('') +
'. ` + override + "'",
	}
}
