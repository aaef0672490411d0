package lint

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/parallel"
	"github.com/inflightops/inflightops/internal/text"
)

// CheckGuards is Check for guards, which may protect the operations of any of the known rulesets.
func CheckGuards(guards []*guard.Guard, known iter.Seq[*ruleset.RuleSet], schemas *schema.Catalog) diag.List {
	found := slices.Concat(parallel.Map(guards, func(g *guard.Guard) diag.List {
		c := &guardChecker{findings: newFindings(g.Document, g.Problems), guard: g}
		c.manifest()
		c.protects(known, schemas)
		c.expressions(c.target(g.Spec.Requests.Target, "spec.requests.target", schemas))
		return c.found
	})...)
	var documents []*source.Document
	for i, g := range guards {
		documents = append(documents, g.Document)
		if first := slices.IndexFunc(guards, func(other *guard.Guard) bool { return other.Name() == g.Name() }); first < i && g.Name() != "" {
			found = append(found, diag.Errorf(g.Document.Position("metadata.name"), diag.DuplicateName,
				"guard %q is also defined at %s; in a cluster one would replace the other", g.Name(), guards[first].Document.Position("metadata.name")))
		}
	}
	return suppress(found, documents).Sorted()
}

// guardChecker collects the findings on one guard.
type guardChecker struct {
	findings
	guard *guard.Guard
}

func (c *guardChecker) manifest() {
	spec := c.guard.Spec
	if file, err := filepath.Abs(c.document.File); err == nil && source.IsManifest(file) && filepath.Base(filepath.Dir(file)) != guard.Folder {
		c.errorf("kind", diag.InvalidValue, "a guard belongs in its pack's %s/ folder; beside the rulesets it breaks `kubectl apply -f`", guard.Folder)
	}
	if name := c.guard.Name(); c.require("metadata.name", name != "") && len(validation.IsDNS1123Label(name)) > 0 {
		c.errorf("metadata.name", diag.InvalidValue, "guard name %q must be 1 to 63 lower-case letters, digits and inner dashes", name)
	}
	c.require("spec.requests.verbs", len(spec.Requests.Verbs) > 0)
	for i, verb := range spec.Requests.Verbs {
		if at := fmt.Sprintf("spec.requests.verbs[%d]", i); !slices.Contains(guard.Verbs(), verb) {
			c.errorf(at, diag.InvalidValue, "a verb is create, update or delete, not %q; update includes patch, and delete includes deletecollection", verb)
		} else if slices.Index(spec.Requests.Verbs, verb) < i {
			c.errorf(at, diag.InvalidValue, "verb %q is listed twice", verb)
		}
	}
	c.variables(spec.Variables)
	taken := guard.ReservedVariables()
	for i, variable := range spec.Variables {
		if variable.Name != "" && slices.Contains(taken, variable.Name) {
			c.errorf(fmt.Sprintf("spec.variables[%d].name", i), diag.InvalidValue, "the policy already has a variable %q", variable.Name)
		}
		taken = append(taken, variable.Name)
	}
	c.require(guard.ExpressionField, spec.Expression != "")
	if c.require("spec.message", strings.TrimSpace(spec.Message) != "") && strings.ContainsAny(spec.Message, "\r\n") {
		c.errorf("spec.message", diag.InvalidValue, "a message is one line; fold a long one with >-")
	}
	for field, problem := range spec.Exempt.Problems() {
		c.errorf("spec.exempt."+field, diag.InvalidValue, "%s", problem)
	}
}

// protects looks for a selection that no operation can fit, since that guard would let everything pass in silence.
func (c *guardChecker) protects(known iter.Seq[*ruleset.RuleSet], schemas *schema.Catalog) {
	const at = "spec.protects"
	protects, before := c.guard.Spec.Protects, len(c.found)
	if protects.RuleSet == "" && protects.Kind == "" && len(protects.Operations)+len(protects.Classes) == 0 {
		c.errorf(at, diag.MissingKey, "%s needs a ruleSet, a kind, operations or classes: each operation selected adds to every request's time", at)
	}
	for i, class := range protects.Classes {
		if !slices.Contains(v1alpha1.Classes(), class) {
			c.errorf(fmt.Sprintf("%s.classes[%d]", at, i), diag.InvalidValue, "a class is Working, Waiting, Failing or Steady, not %q", class)
		}
	}
	within := "no ruleset has"
	if protects.RuleSet != "" {
		set, missing := ruleset.Named(known, protects.RuleSet, c.document.Position(at+".ruleSet"))
		if c.found = append(c.found, missing...); set == nil || !c.require(at+".kind", protects.Kind != "") {
			return
		}
		known, within = slices.Values([]*ruleset.RuleSet{set}), set.Name+" does not have"
	}

	var operations, kinds []string
	covered := false
	unseen := func(name string) bool { return !slices.Contains(operations, name) }
	for set := range known {
		if protects.Kind != "" && !guard.TargetsKind(set.Spec.Target, protects.Kind, schemas) {
			if api, _ := schemas.API(set.Spec.Target.GroupVersionResource().GroupResource()); api != nil {
				kinds = append(kinds, api.Kind)
			}
			continue
		}
		for _, rule := range set.Spec.Rules {
			operations, covered = append(operations, rule.Operation), covered || protects.Covers(rule)
		}
		if covered && !slices.ContainsFunc(protects.Operations, unseen) {
			return
		}
	}
	if len(operations) == 0 && protects.Kind != "" {
		c.errorf(at+".kind", diag.UnknownResource, "%s subjects of kind %q%s", within, protects.Kind, text.DidYouMean(protects.Kind, kinds))
		return
	}
	for i, name := range protects.Operations {
		if unseen(name) {
			c.errorf(fmt.Sprintf("%s.operations[%d]", at, i), diag.UnknownOperation, "%s the operation %q%s", within, name, text.DidYouMean(name, operations))
		}
	}
	if len(c.found) == before {
		c.errorf(at+".classes", diag.UnknownOperation, "%s such an operation of these classes", within)
	}
}
