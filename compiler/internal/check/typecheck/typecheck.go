// Package typecheck checks a ruleset's expressions against the schema of its target.
//
// It evaluates the same syntax tree that the operator runs, with descriptions of values in place of values. CEL's own
// checker is not suitable: given struct types it rejects much that works on JSON, such as `'x' in object.status` or
// `orValue({})`, and it knows nothing of enums or of what a has() guards.
package typecheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/decls"
	"github.com/google/cel-go/common/types"

	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/celenv"
)

// Expression is the CEL at one field of a ruleset.
type Expression struct {
	Field string
	// Code is nil if the expression is absent or does not compile. Then there is nothing to check.
	Code *celenv.Expression
}

// Finding is a fault at a character, counted from 0, of the expression at Field.
type Finding struct {
	Field    string
	Offset   int
	Severity diag.Severity
	Code     diag.Code
	Message  string
}

// Premise is what is known of a subject while a rule matches.
type Premise struct{ known facts }

// Checker checks the expressions of one ruleset. It is not safe for concurrent use.
type Checker struct {
	// Findings grows with each check. It may hold repeats.
	Findings []Finding

	functions     map[string]*decls.FunctionDecl
	inputs        map[string]Input
	variableNames []string
	variables     map[string]value
}

// New returns a checker for subjects of the given shape. The names are those that Variable will be called with.
func New(subject *schema.Node, variableNames []string) *Checker {
	inputs := map[string]Input{celenv.ObjectName: {Shape: subject}}
	return &Checker{functions: celenv.Base().Functions(), inputs: inputs, variableNames: variableNames, variables: map[string]value{}}
}

// Variable checks a variable and declares it. Variables are lazy, so its reads are judged where it is used.
func (c *Checker) Variable(name string, e Expression) {
	v := anything()
	if e.Code != nil {
		_, v = c.walk(e)
	}
	c.declare(name, v)
}

func (c *Checker) declare(name string, v value) {
	if v.label == "" {
		v.label = celenv.VariablesName + "." + name
	}
	c.variables[name] = v
}

// Rule checks a rule's expression. With a selector, a rule that is always true is a way to match by labels alone.
func (c *Checker) Rule(e Expression, hasSelector bool) Premise {
	if e.Code == nil {
		return Premise{}
	}
	w, result := c.walk(e)
	switch start := (place{field: e.Field}); {
	case !result.kinds.may(kindBool):
		w.wrongResult("the expression gives %s, not a bool%s", result.typeName(), hintFor(result))
		return Premise{}
	case result.constant == types.False:
		c.report(start, diag.Warning, diag.ConstantRule, "the rule never matches; to turn it off, set disabled: true")
	case result.constant == types.True && !hasSelector:
		c.report(start, diag.Warning, diag.ConstantRule, "the rule matches every object, always")
	case !result.varies && result.constant == nil:
		c.report(start, diag.Warning, diag.ConstantRule, "the rule does not depend on the object")
	}
	c.reportRisks(result.risks)
	return Premise{result.whenTrue}
}

// Detail checks an expression that is evaluated only while one of the premises holds or, with none, at any time.
func (c *Checker) Detail(e Expression, role Role, premises ...Premise) {
	if e.Code == nil {
		return
	}
	w, result := c.walk(e)
	w.checkDetail(role, result)
	if len(premises) > 0 {
		known := premises[0].known
		for _, premise := range premises[1:] {
			known = common(known, premise.known)
		}
		result = result.assuming(known)
	}
	c.reportRisks(result.risks)
}

func (c *Checker) walk(e Expression) (*walker, value) {
	w, result := c.walkTree(e.Field, e.Code.AST())
	if w.cost > celenv.CostLimit {
		c.report(place{field: e.Field}, diag.Warning, diag.CostLimit, fmt.Sprintf(
			"on a large object these loops are likely to pass the cost limit of %d, and the result is then unknown; move an inner loop into a variable", celenv.CostLimit))
	}
	return w, result
}

func (c *Checker) walkTree(field string, tree *cel.Ast) (*walker, value) {
	w := &walker{Checker: c, field: field, tree: tree.NativeRep(), source: []rune(tree.Source().Content()), repeats: 1}
	return w, w.eval(w.tree.Expr())
}

func (c *Checker) report(at place, severity diag.Severity, code diag.Code, message string) {
	c.Findings = append(c.Findings, Finding{at.field, at.offset, severity, code, message})
}

func (w *walker) wrongResult(format string, args ...any) {
	w.report(place{field: w.field}, diag.Error, diag.ResultType, fmt.Sprintf(format, args...))
}

func (c *Checker) reportRisks(risks []risk) {
	for _, r := range risks {
		// has() is safe at every step of a path, so guarding the end covers all of it.
		continues := slices.ContainsFunc(risks, func(other risk) bool {
			return other.at.field == r.at.field && other.name != "" && strings.HasPrefix(other.needs.path, r.needs.path+".")
		})
		switch {
		case r.needs.claim == hasItems:
			c.report(r.at, diag.Warning, diag.EmptyAll, "all() is true of an empty list; check size() > 0 as well, or write !exists() if that is meant")
		case r.name == "":
			c.report(r.at, diag.Warning, diag.UnguardedRead, "the optional may be empty, and the result is then unknown; use orValue(), or guard it with hasValue()")
		case !continues:
			c.report(r.at, diag.Warning, diag.UnguardedRead, fmt.Sprintf("%q may be absent, and the result is then unknown; %s", r.name, remedy(r.name)))
		}
	}
}

func remedy(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) }) {
		return fmt.Sprintf("read it as [?%q].orValue(...)", name)
	}
	return fmt.Sprintf("guard it with has(), or read it as .?%s.orValue(...)", name)
}
