package lint

import (
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// These are the CRD's limits. A test checks that they match it.
const maxOperationLength = 253

var (
	stallAfterPattern   = regexp.MustCompile(`^([0-9]{1,6}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`)
	variableNamePattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

// manifest checks what the API server would, and the names by which a ruleset refers to its own parts.
func (c *checker) manifest() {
	spec := &c.set.Spec
	if c.require("metadata.name", c.set.Name != "") {
		metadata := c.set.ObjectMeta
		metadata.Namespace = "" // The API server ignores it on a cluster-scoped object.
		c.invalid(diag.InvalidValue, apivalidation.ValidateObjectMeta(&metadata, false, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata")))
	}
	for i, namespace := range spec.Namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			c.errorf(fmt.Sprintf("spec.namespaces[%d]", i), diag.InvalidNamespace,
				"%q is not a namespace name, which has at most 63 lower-case letters, digits and dashes", namespace)
		}
	}
	c.invalid(diag.InvalidLabel, metavalidation.ValidateLabelSelector(spec.Selector, metavalidation.LabelSelectorValidationOptions{}, field.NewPath("spec", "selector")))
	c.variables(spec.Variables)
	c.stallAfter("spec", spec.StallAfter)
	c.require("spec.rules", len(spec.Rules) > 0)
	var operations []string
	for _, rule := range spec.Rules {
		operations = append(operations, rule.Operation)
	}
	for i, rule := range spec.Rules {
		c.rule(fmt.Sprintf("spec.rules[%d]", i), rule, operations)
	}
}

func (c *findings) variables(variables []v1alpha1.Variable) {
	for i, variable := range variables {
		at := fmt.Sprintf("spec.variables[%d]", i)
		c.require(at+".expression", variable.Expression != "")
		if c.require(at+".name", variable.Name != "") && !variableNamePattern.MatchString(variable.Name) {
			c.errorf(at+".name", diag.InvalidValue, "variable name %q must be letters, digits and underscores, and not start with a digit", variable.Name)
		}
	}
}

func (c *checker) rule(at string, rule v1alpha1.Rule, operations []string) {
	c.require(at+".expression", rule.Expression != "")
	if c.require(at+".operation", rule.Operation != "") && utf8.RuneCountInString(rule.Operation) > maxOperationLength {
		c.errorf(at+".operation", diag.InvalidValue, "an operation's name has at most %d characters", maxOperationLength)
	}
	if (rule.Class != "" || string(c.written(at+".class")) == `""`) && !slices.Contains(v1alpha1.Classes(), rule.Class) {
		c.errorf(at+".class", diag.InvalidValue, "a class is Working, Waiting, Failing or Steady, not %q", rule.Class)
	}
	c.stallAfter(at, rule.StallAfter)
	for i, superseded := range rule.Supersedes {
		if !slices.Contains(operations, superseded) {
			c.errorf(fmt.Sprintf("%s.supersedes[%d]", at, i), diag.UnknownOperation,
				"no rule of this ruleset has the operation %q%s", superseded, text.DidYouMean(superseded, operations))
		}
	}
}

func (c *checker) stallAfter(parent, value string) {
	at := parent + ".stallAfter"
	if (value != "" || string(c.written(at)) == `""`) && !stallAfterPattern.MatchString(value) {
		c.errorf(at, diag.InvalidValue, "stallAfter %q is not a duration such as 90s, 15m or 1h30m", value)
	}
}

// written returns a field's JSON, for telling an empty string, which the CRD may refuse, from an absent one.
func (c *checker) written(field string) []byte {
	if value := c.set.Document.Sub(field); value != nil {
		return value.JSON()
	}
	return nil
}

func (c *checker) invalid(code diag.Code, faults field.ErrorList) {
	for _, fault := range faults {
		c.errorf(fault.Field, code, "%v", fault)
	}
}
