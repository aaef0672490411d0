package testrun

import (
	"fmt"

	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// measureCoverage counts the rules that passing tests saw both match and not match, and names the others.
func measureCoverage(subjects []*tested) (*report.Tally, diag.List) {
	tally := &report.Tally{}
	var gaps diag.List
	for _, set := range subjects {
		switch {
		case !set.hasSuite && set.builtin():
			// A shipped ruleset is tested where it is written.
			continue
		case !set.hasSuite:
			gaps = append(gaps, diag.Notef(set.Document.Position("metadata.name"), codeUncovered, "no suite tests %s", set.Name))
		}
		tally.Total += len(set.seen)
		for i, seen := range set.seen {
			if seen.Match && seen.NoMatch {
				tally.Hit++
			} else if set.hasSuite {
				gaps = append(gaps, diag.Notef(set.Document.Position(fmt.Sprintf("spec.rules[%d].operation", i)), codeUncovered,
					"%s: no test has a subject that this rule %s", set.Spec.Rules[i].Operation, missing(seen.Match, seen.NoMatch)))
			}
		}
	}
	return tally, gaps
}

func missing(match, noMatch bool) string {
	switch {
	case match:
		return "does not match"
	case noMatch:
		return "matches"
	default:
		return "matches, nor one that it does not"
	}
}

// require returns an error if the tally is below the minimum percentage that a flag sets.
func require(tally *report.Tally, minimum float64, flag, what string) diag.List {
	if minimum == 0 || tally.Total > 0 && tally.Percent() >= minimum {
		return nil
	}
	return diag.List{diag.Errorf(diag.Position{}, codeBelowMinimum, "%d of %d %s, which is less than the %v%% that %s asks for",
		tally.Hit, tally.Total, what, minimum, flag)}
}
