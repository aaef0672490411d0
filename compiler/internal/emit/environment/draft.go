package environment

import (
	"slices"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/check/lint"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// draft is a ruleset on its way through one environment's overrides.
type draft struct {
	pack      string
	source    *ruleset.RuleSet
	scope     Scope
	leftOut   bool
	revisions []revision
}

// revision is a ruleset as one override left it.
type revision struct {
	field   string
	ruleSet *v1alpha1.OperationRuleSet
}

func (r *resolver) drafts(packName string) []*draft {
	pack := r.packs[packName]
	var drafts []*draft
	for _, set := range pack.RuleSets {
		drafts = append(drafts, &draft{pack: packName, source: set, scope: scopeOf(set.Spec.Target, r.schemasOf(packName), pack.Builtin())})
	}
	return drafts
}

func (d *draft) current() *v1alpha1.OperationRuleSet {
	if len(d.revisions) == 0 {
		return d.source.OperationRuleSet
	}
	return d.revisions[len(d.revisions)-1].ruleSet
}

// complaint is a lint finding without its position, which points at the ruleset's file instead of the override.
type complaint struct {
	severity diag.Severity
	code     diag.Code
	message  string
}

// checkOverridden lints the rulesets as the overrides have left them, and
// reports each new error or warning once, at the override that brought it in.
func (r *resolver) checkOverridden(drafts []*draft) {
	type blame struct{ field, message string }
	reported := map[blame]bool{}
	for _, d := range drafts {
		if len(d.revisions) == 0 || d.leftOut {
			continue
		}
		for _, c := range r.complaints(d, d.current()) {
			has := func(set *v1alpha1.OperationRuleSet) bool { return slices.Contains(r.complaints(d, set), c) }
			if has(d.source.OperationRuleSet) {
				continue
			}
			first := d.revisions[slices.IndexFunc(d.revisions, func(rev revision) bool { return has(rev.ruleSet) })]
			if b := (blame{first.field, c.message}); !reported[b] {
				reported[b] = true
				r.complain(first.field, d, c)
			}
		}
	}
}

func (r *resolver) complain(field string, d *draft, c complaint) {
	if c.severity == diag.Error {
		r.errorf(field, codeInvalidOverride, "the override makes %s invalid: %s", d.source.Name, c.message)
		return
	}
	r.found = append(r.found, diag.Warningf(r.project.Config.Position(field), c.code, "in %s after this override, %s", d.source.Name, c.message))
}

func (r *resolver) complaints(d *draft, set *v1alpha1.OperationRuleSet) []complaint {
	candidate := *d.source
	candidate.OperationRuleSet = set
	var complaints []complaint
	for _, finding := range lint.Check([]*ruleset.RuleSet{&candidate}, r.schemasOf(d.pack), r.project.Programs) {
		if finding.Severity != diag.Note {
			complaints = append(complaints, complaint{finding.Severity, finding.Code, finding.Message})
		}
	}
	return complaints
}
