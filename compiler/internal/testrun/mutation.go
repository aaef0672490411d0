package testrun

import (
	"fmt"
	"slices"

	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/compiler/internal/testrun/mutate"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/internal/parallel"
	"github.com/inflightops/inflightops/runtime/program"
)

type fate int

const (
	invalid fate = iota
	killed
	survived
)

// measureMutation counts the mutants that some test fails on, and names the others. Every test must pass as it is.
func measureMutation(subjects []*tested, cache *program.Cache) (*report.Tally, diag.List) {
	tally := &report.Tally{}
	var survivors diag.List
	for _, set := range subjects {
		if !set.hasSuite && set.builtin() {
			continue
		}
		mutants := mutate.All(set.OperationRuleSet)
		for i, fate := range parallel.Map(mutants, func(m mutate.Mutant) fate { return try(m, set.tests, cache) }) {
			if fate != invalid {
				tally.Total++
			}
			if fate == killed {
				tally.Hit++
			}
			// Coverage already reports a ruleset that has no suite.
			if mutant := mutants[i]; fate == survived && set.hasSuite {
				survivors = append(survivors, diag.Notef(set.Document.PositionIn(mutant.Field, mutant.Offset), codeSurvived,
					"no test notices %s\n%s", change(mutant), mutant.Context))
			}
		}
	}
	return tally, survivors
}

func try(mutant mutate.Mutant, tests []*suite.Test, cache *program.Cache) fate {
	if !mutant.Compiles(cache) {
		return invalid
	}
	runner := suite.NewRunner(mutant.RuleSet(), cache)
	if slices.ContainsFunc(tests, func(test *suite.Test) bool { return runner.Run(test).Failure != nil }) {
		return killed
	}
	return survived
}

func change(mutant mutate.Mutant) string {
	switch mutant.To {
	case "":
		return fmt.Sprintf("`%s` removed", mutant.From)
	case "!(" + mutant.From + ")":
		return "this condition negated"
	default:
		return fmt.Sprintf("`%s` changed to `%s`", mutant.From, mutant.To)
	}
}
