package project

import (
	"iter"
	"slices"
	"sync"

	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
)

// Known returns the rulesets that a guard or its suite may name, the nearest first: those that are
// loaded, the project's others, the pinned ones, then the shipped ones. It reads the later ones only if asked for them.
func (p *Project) Known() iter.Seq[*ruleset.RuleSet] {
	others := sync.OnceValue(func() ruleset.Packs {
		// What is wrong with these is for a run that is about them to report.
		configured, _ := ruleset.Load(p.Config.Rules, nil)
		pinned, _ := p.PinnedPacks()
		return slices.Concat(configured, pinned, ruleset.Shipped())
	})
	return func(yield func(*ruleset.RuleSet) bool) {
		seen := map[string]bool{}
		for _, packs := range []func() ruleset.Packs{func() ruleset.Packs { return p.Packs }, others} {
			for _, set := range packs().RuleSets() {
				if !seen[set.Name] && !yield(set) {
					return
				}
				seen[set.Name] = true
			}
		}
	}
}
