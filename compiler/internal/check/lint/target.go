package lint

import (
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// target checks the target at a field, and returns the shape of its objects as far as that is known.
func (c *findings) target(target v1alpha1.Target, at string, schemas *schema.Catalog) *schema.Node {
	if !c.wellFormed(target, at) {
		return schema.Untyped()
	}
	name := target.GroupVersionResource().GroupResource()
	resource, err := schemas.Lookup(target.GroupVersionResource())
	wrong, contradicted := errors.AsType[*schema.TargetError](err)
	switch {
	case resource != nil:
		return resource.Root
	case contradicted && wrong.Field == "version":
		c.errorf(at+".version", diag.UnservedVersion, "%v", wrong)
	case contradicted:
		c.errorf(at+"."+wrong.Field, diag.UnknownResource, "%v", wrong)
	case err != nil:
		c.found = append(c.found, diag.FromError(err)...)
	}
	c.add(at, diag.Notef(c.document.Position(at), diag.Untyped,
		"no schema for %s %s, so the check was untyped and a misspelt field goes unnoticed; put its CRD in testdata/schemas, or pass --schema or --cluster-schemas", name, target.Version))
	return schema.Untyped()
}

// wellFormed also keeps wildcards and subresources out of the RBAC that is made from a target.
func (c *findings) wellFormed(target v1alpha1.Target, at string) bool {
	sound := true
	if target.Group != "" && len(validation.IsDNS1123Subdomain(target.Group)) > 0 {
		c.errorf(at+".group", diag.InvalidValue, `%q is not an API group, such as apps, kubevirt.io or "" for the core group`, target.Group)
		sound = false
	}
	if !c.require(at+".version", target.Version != "") {
		sound = false
	} else if len(validation.IsDNS1035Label(target.Version)) > 0 {
		c.errorf(at+".version", diag.InvalidValue, "%q is not an API version, such as v1 or v1beta1", target.Version)
		sound = false
	}
	if !c.require(at+".resource", target.Resource != "") {
		return false
	}
	if len(validation.IsDNS1035Label(target.Resource)) > 0 {
		hint := ""
		if strings.ToLower(target.Resource) != target.Resource {
			hint = ", not its kind"
		}
		c.errorf(at+".resource", diag.InvalidValue, "%q is not a resource: write its lower-case plural%s", target.Resource, hint)
		return false
	}
	return sound
}

func (c *checker) forbiddenTarget() {
	switch c.set.Spec.Target.GroupVersionResource().GroupResource().String() {
	case "secrets":
		c.errorf("spec.target.resource", diag.ForbiddenTarget, "Secrets cannot be a target: messages and labels would disclose their data")
	case v1alpha1.InFlightOperationResource + "." + v1alpha1.Group:
		c.errorf("spec.target.resource", diag.ForbiddenTarget, "InFlightOperations cannot be a target: each match would make another subject")
	}
}
