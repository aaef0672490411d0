package ruleset

import (
	"iter"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// Named returns the ruleset that is named at a position, or a finding that there is none.
func Named(sets iter.Seq[*RuleSet], name string, at diag.Position) (*RuleSet, diag.List) {
	var names []string
	for set := range sets {
		if set.Name == name {
			return set, nil
		}
		names = append(names, set.Name)
	}
	return nil, diag.List{diag.Errorf(at, diag.UnknownRuleSet, "there is no ruleset %q%s", name, text.DidYouMean(name, names))}
}
