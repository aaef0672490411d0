// Package lint finds what is wrong with rulesets and guards before they reach a cluster.
package lint

import (
	"slices"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/parallel"
	"github.com/inflightops/inflightops/runtime/program"
)

// Check returns the findings on the rulesets, in file order and without those that comments suppress.
// It judges each ruleset's decoded value, and uses its document only for positions.
// Of the warnings in diag.OptIn, it gives those in optIn.
func Check(sets []*ruleset.RuleSet, schemas *schema.Catalog, programs *program.Cache, optIn ...diag.Code) diag.List {
	found := slices.Concat(parallel.Map(sets, func(set *ruleset.RuleSet) diag.List {
		c := &checker{findings: newFindings(set.Document, set.Problems), set: set, programs: programs}
		c.manifest()
		c.labels()
		c.forbiddenTarget()
		c.expressions(c.target(set.Spec.Target, "spec.target", schemas))
		c.operatorProblems()
		c.blockingRules(optIn)
		return c.found
	})...)
	var documents []*source.Document
	for _, set := range sets {
		documents = append(documents, set.Document)
	}
	return suppress(append(found, duplicateNames(sets)...), documents).Sorted()
}

// checker collects the findings on one ruleset.
type checker struct {
	findings
	set      *ruleset.RuleSet
	programs *program.Cache
}

// operatorProblems adds whatever the operator would refuse that no check has explained better,
// so that lint never accepts more than the operator does. Disabled rules count: an overlay may enable them.
func (c *checker) operatorProblems() {
	enabled := *c.set.OperationRuleSet
	enabled.Spec.Rules = slices.Clone(enabled.Spec.Rules)
	for i := range enabled.Spec.Rules {
		enabled.Spec.Rules[i].Disabled = false
	}
	explained := slices.Clone(c.refused)
	for _, problem := range c.programs.Compile(&enabled).Problems() {
		if slices.ContainsFunc(explained, func(field string) bool { return strings.HasPrefix(field, problem.Field) }) {
			continue
		}
		code := diag.InvalidValue
		if strings.HasSuffix(problem.Field, ".supersedes") {
			code = diag.SupersedesCycle
		}
		c.errorf(problem.Field, code, "%v", problem.Err)
	}
}

func duplicateNames(sets []*ruleset.RuleSet) diag.List {
	var found diag.List
	first := map[string]*ruleset.RuleSet{}
	for _, set := range sets {
		if other := first[set.Name]; other == nil {
			first[set.Name] = set
		} else if set.Name != "" {
			found = append(found, diag.Errorf(set.Document.Position("metadata.name"), diag.DuplicateName,
				"ruleset %q is also defined at %s; in a cluster one would replace the other", set.Name, other.Document.Position("metadata.name")))
		}
	}
	return found
}
