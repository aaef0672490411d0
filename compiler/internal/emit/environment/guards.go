package environment

import (
	"fmt"
	"slices"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// guards compiles the guards that an environment turns on, and returns them by pack.
func (r *resolver) guards(field string, wanted []config.Guard, packs []string, drafts []*draft) map[string][]Guard {
	byPack := map[string][]Guard{}
	for i, setting := range wanted {
		at := fmt.Sprintf("%s.guards[%d].name", field, i)
		if pack, g := r.findGuard(at, setting.Name, packs); g != nil {
			r.checkProtected(at, g, drafts)
			byPack[pack] = append(byPack[pack], Guard{Setting: setting, Spec: g.Spec, Policy: g.Compile(setting.Action, setting.Exempt)})
		}
	}
	return byPack
}

func (r *resolver) findGuard(field, name string, packs []string) (pack string, found *guard.Guard) {
	var candidates []string
	for _, packName := range packs {
		for _, g := range r.packs[packName].Guards {
			if candidates = append(candidates, g.Name()); g.Name() != name {
				continue
			}
			if found != nil {
				r.errorf(field, codePackConflict, "packs %s and %s both have a guard named %q: rename yours", pack, packName, name)
			}
			pack, found = packName, g
		}
	}
	if found == nil {
		r.errorf(field, diag.UnknownGuard, "this environment's packs have no guard %q%s", name, r.guardHint(name, candidates))
	}
	return pack, found
}

func (r *resolver) guardHint(name string, candidates []string) string {
	pinned, _ := r.project.PinnedPacks() // The project has been opened with them.
	for _, pack := range slices.Concat(r.project.Packs, pinned, ruleset.Shipped()) {
		if slices.ContainsFunc(pack.Guards, func(g *guard.Guard) bool { return g.Name() == name }) {
			return fmt.Sprintf("; add %s to its packs", r.nameOf(pack))
		}
	}
	return text.DidYouMean(name, candidates)
}

// checkProtected reports operations that the guard relies on and that, after the overrides, nothing detects.
func (r *resolver) checkProtected(field string, g *guard.Guard, drafts []*draft) {
	protects := g.Spec.Protects
	var detected []string
	hasRuleSet := protects.RuleSet == ""
	for _, d := range drafts {
		set := d.current()
		if d.leftOut || protects.RuleSet != "" && set.Name != protects.RuleSet {
			continue
		}
		hasRuleSet = true
		for _, rule := range set.Spec.Rules {
			if !rule.Disabled && protects.Covers(rule) && (protects.Kind == "" || guard.TargetsKind(set.Spec.Target, protects.Kind, r.schemasOf(d.pack))) {
				detected = append(detected, rule.Operation)
			}
		}
	}
	switch {
	case !hasRuleSet:
		r.errorf(field, codeIdleGuard, "%s would never refuse: this environment leaves out its ruleset, %s", g.Name(), protects.RuleSet)
	case len(detected) == 0:
		r.errorf(field, codeIdleGuard, "%s would never refuse: no enabled rule of this environment detects an operation that it protects", g.Name())
	default:
		for _, operation := range protects.Operations {
			if !slices.Contains(detected, operation) {
				r.found = append(r.found, diag.Warningf(r.project.Config.Position(field), codeIdleGuard,
					"%s protects %s, which no enabled rule of this environment detects", g.Name(), operation))
			}
		}
	}
}
