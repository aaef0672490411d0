package lint

import (
	"slices"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/check/typecheck"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// expressions checks each expression against the shapes of what it reads, and then compiles the policy as an API server does.
func (c *guardChecker) expressions(object *schema.Node) {
	variables := c.guard.Variables()
	var names []string
	for _, v := range variables {
		names = append(names, v.Name)
	}
	types := typecheck.NewAdmission(inputs(c.guard.Spec.Requests, object), names[:len(names)-2])
	var refusing typecheck.Premise
	for _, v := range variables {
		c.foldedComments(v.Field)
		switch v.Field {
		case guard.ExpressionField:
			refusing = types.Conflict(v.Field, v.Expression)
		case guard.MessageExpressionField:
			types.Message(v.Field, v.Expression, refusing)
		default:
			types.Declare(v.Name, v.Field, v.Expression)
		}
	}
	for i := range types.Findings {
		f := &types.Findings[i]
		f.Message = strings.Replace(f.Message, "the result is then unknown", "the guard then lets the request pass", 1)
	}
	c.addFindings(types.Findings)

	admission, err := c.guard.Admission()
	if err != nil {
		c.found = append(c.found, diag.FromError(err)...)
		return
	}
	// Skip the compiler's vaguer message for a fault that is already reported, unless that report can be suppressed.
	standing := suppress(slices.Clone(c.found), []*source.Document{c.document})
	for i, v := range variables {
		explained := slices.ContainsFunc(types.Findings, func(f typecheck.Finding) bool {
			return f.Field == v.Field && f.Severity == diag.Error && slices.Contains(standing, c.diagnostic(f))
		})
		if v.Field != "" && v.Expression != "" && !explained {
			c.addFindings(compileFindings(v.Field, v.Expression, admission.Issues[i]))
		}
	}
	if err := admission.Err(); err != nil && !suppress(slices.Clone(c.found), []*source.Document{c.document}).Fails(false) {
		c.errorf("spec", diag.InvalidExpression, "an API server would not accept the policy: %v", err)
	}
}

func inputs(requests guard.Requests, object *schema.Node) map[string]typecheck.Input {
	inputs := map[string]typecheck.Input{
		"object": {Shape: object}, "oldObject": {Shape: object}, "params": {Shape: schema.Operation()},
		"request": {Shape: schema.Request()}, "namespaceObject": {Shape: schema.Untyped()},
	}
	switch {
	case requests.Only(guard.Delete):
		inputs["object"] = typecheck.Input{Absent: "object is null in a delete; read oldObject"}
	case requests.Only(guard.Create):
		inputs["oldObject"] = typecheck.Input{Absent: "oldObject is null in a create; read object"}
	}
	return inputs
}
