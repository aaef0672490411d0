package environment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// Codes of findings about environments.
const (
	codeUnknownPack     diag.Code = "unknown-pack"
	codePackConflict    diag.Code = "pack-conflict"
	codeInvalidOverride diag.Code = "invalid-override"
	codeIdleGuard       diag.Code = "idle-guard"
	codeUnknownScope    diag.Code = "unknown-scope"
)

// Resolve applies each environment to the repository's packs and the shipped
// ones, which it leaves unchanged. The result is of no use if a finding is an error.
func Resolve(p *project.Project) (Resolved, diag.List) {
	r := resolver{project: p, packs: map[string]*ruleset.Pack{}}
	for _, pack := range p.Packs {
		if other, taken := r.packs[r.nameOf(pack)]; taken {
			r.found = append(r.found, diag.Errorf(diag.Position{File: pack.Path}, codePackConflict,
				"%s is also a pack named %q: rename one of the folders", other.Path, r.nameOf(pack)))
		}
		r.packs[r.nameOf(pack)] = pack
	}
	r.addPinned()
	r.ownNames = slices.Sorted(maps.Keys(r.packs))

	var resolved Resolved
	for i, env := range p.Config.Environments {
		resolved.Environments = append(resolved.Environments, r.environment(fmt.Sprintf("environments[%d]", i), env))
	}
	for _, name := range slices.Sorted(maps.Keys(r.packs)) {
		resolved.Packs = append(resolved.Packs, r.collect(name, r.drafts(name)))
	}
	return resolved, r.found.Sorted()
}

type resolver struct {
	project  *project.Project
	packs    map[string]*ruleset.Pack // the repository's own and pinned ones, and the shipped ones loaded so far
	ownNames []string
	found    diag.List
}

// rootPack names the rulesets beside or above ifoctl.yaml, whose folder may be called anything in a clone.
const rootPack = "root"

func (r *resolver) nameOf(pack *ruleset.Pack) string {
	switch file := r.project.Config.File; {
	case pack.Builtin():
		return ruleset.BuiltinPrefix + pack.Name
	case pack.Tree == nil && file != "" && config.IsInside(file, pack.Path):
		return rootPack
	}
	return pack.Name
}

func (r *resolver) environment(field string, env config.Environment) Environment {
	names := r.packNames(field, env.Packs)
	var drafts []*draft
	for _, name := range names {
		drafts = append(drafts, r.drafts(name)...)
	}
	r.checkNamesDiffer(field, drafts)
	r.overrides(field, env.Overrides, drafts)
	r.checkOverridden(drafts)

	guards := r.guards(field, env.Guards, names, drafts)

	resolved := Environment{Name: env.Name, Operator: env.Operator, Policies: env.Policies}
	for _, name := range names {
		variant := Variant{Base: r.collect(name, r.drafts(name)), Overridden: r.collect(name, drafts)}
		variant.Overridden.Guards = guards[name]
		resolved.Packs = append(resolved.Packs, variant)
	}
	return resolved
}

// packNames returns the packs that an environment lists, sorted, loading those that are shipped.
func (r *resolver) packNames(field string, listed []string) []string {
	if listed == nil {
		// A sync of an overlay that is empty by mistake would prune every ruleset.
		if len(r.ownNames) == 0 {
			r.errorf(field, codeUnknownPack, "there are no rules to build: add some to rules/, list shipped packs, or write `packs: []` for none")
		}
		return r.ownNames
	}
	var names []string
	for i, name := range listed {
		if _, known := r.packs[name]; known {
			names = append(names, name)
			continue
		}
		at := fmt.Sprintf("%s.packs[%d]", field, i)
		if !strings.HasPrefix(name, ruleset.BuiltinPrefix) {
			r.errorf(at, codeUnknownPack, "no pack %q%s", name, suggest(name, r.availablePacks()))
			continue
		}
		shipped, err := ruleset.Load([]string{name}, nil)
		if err != nil {
			r.errorf(at, codeUnknownPack, "%v", err)
		}
		for _, pack := range shipped {
			r.packs[r.nameOf(pack)] = pack
			names = append(names, r.nameOf(pack))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// suggest is text.DidYouMean, but also knows a shipped pack that is named without its prefix.
func suggest(name string, candidates []string) string {
	if slices.Contains(candidates, ruleset.BuiltinPrefix+name) {
		name = ruleset.BuiltinPrefix + name
	}
	return text.DidYouMean(name, candidates)
}

func (r *resolver) availablePacks() []string {
	names := slices.Clone(r.ownNames)
	for _, name := range ruleset.BuiltinNames() {
		names = append(names, ruleset.BuiltinPrefix+name)
	}
	return names
}

func (r *resolver) checkNamesDiffer(field string, drafts []*draft) {
	packOf := map[string]string{}
	for _, d := range drafts {
		if other, taken := packOf[d.source.Name]; taken {
			r.errorf(field+".packs", codePackConflict, "packs %s and %s both have a ruleset named %q: rename yours", other, d.pack, d.source.Name)
		}
		packOf[d.source.Name] = d.pack
	}
}

// collect returns the named pack as the drafts have it.
func (r *resolver) collect(name string, drafts []*draft) Pack {
	pack := Pack{Name: name}
	for _, d := range drafts {
		if d.pack != name || d.leftOut {
			continue
		}
		pack.RuleSets = append(pack.RuleSets, RuleSet{OperationRuleSet: d.current(), Scope: d.scope})
		if d.scope == UnknownScope && len(d.current().Spec.Namespaces) > 0 {
			r.found = append(r.found, diag.Warningf(d.source.Document.Position("spec.target"), codeUnknownScope,
				"no schema says whether %s are namespaced; they get Roles, which do not work if they are not", d.source.Spec.Target.Resource))
		}
	}
	slices.SortFunc(pack.RuleSets, func(a, b RuleSet) int { return strings.Compare(a.Name, b.Name) })
	return pack
}

func (r *resolver) errorf(field string, code diag.Code, format string, args ...any) {
	r.found = append(r.found, diag.Errorf(r.project.Config.Position(field), code, format, args...))
}
