package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/compiler/internal/emit/environment"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/pin"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/compiler/internal/testrun"
	"github.com/inflightops/inflightops/runtime/program"
)

// Revision is one side of a comparison. The caller closes it.
type Revision struct {
	project  *project.Project
	ruleSets map[string]*ruleSet
	guards   map[string]guardFields
	// overlays holds every environment, or just the one that has been applied.
	overlays map[string]overlay
	// bare is set for rules that are given without a project, and so say nothing of environments.
	bare bool
	// checkout is nil unless the revision came from git.
	checkout *checkout
	lock     *pin.Lock
}

func newRevision() *Revision {
	return &Revision{ruleSets: map[string]*ruleSet{}, guards: map[string]guardFields{}, overlays: map[string]overlay{}, lock: pin.NewLock(nil)}
}

type ruleSet struct {
	environment.RuleSet
	// program compiles the ruleset when its first subject turns up.
	program func() *program.Program
	// mark is appended to the names of the ruleset and its operations if another ruleset has the same name.
	mark string
}

func (s *ruleSet) target() schema.GroupVersionResource {
	return s.Spec.Target.GroupVersionResource()
}

// Open reads a project's folder, a file or folder of rulesets, builtin:NAME, pinned:NAME or, if there is no such
// path, the working directory as of a git revision. Given an environment, it applies that one's packs and overrides.
func Open(ctx context.Context, name, environmentName string) (*Revision, error) {
	r, path := newRevision(), name
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) && !strings.HasPrefix(name, ruleset.BuiltinPrefix) && !strings.HasPrefix(name, ruleset.PinnedPrefix) {
		if r.checkout, err = checkOut(ctx, name); err != nil {
			return nil, err
		}
		path = r.checkout.workingDirectory
	}
	if err := r.load(ctx, path, environmentName); err != nil {
		r.Close()
		return nil, errors.New(r.display(err.Error()))
	}
	return r, nil
}

// Close removes what was checked out.
func (r *Revision) Close() {
	if r.checkout != nil {
		_ = os.RemoveAll(r.checkout.temporary) // The comparison stands even if a temporary file stays.
	}
}

// Exists reports whether the revision has any rules, guards or environments.
// One empty side is a valid comparison, but two would always agree.
func (r *Revision) Exists() bool {
	return len(r.ruleSets)+len(r.guards)+len(r.overlays) > 0
}

// display turns the paths of a checkout, in any text, into git's REVISION:PATH.
func (r *Revision) display(text string) string {
	if r.checkout == nil {
		return text
	}
	return strings.NewReplacer(r.checkout.tree+string(filepath.Separator), r.checkout.revision+":", r.checkout.tree, r.checkout.revision).Replace(text)
}

func (r *Revision) load(ctx context.Context, path, environmentName string) error {
	if err := r.openProject(ctx, path); err != nil {
		return err
	}
	faults, err := r.add(path, environmentName)
	return cmp.Or(faults.Err(), err, r.readLock(environmentName))
}

func (r *Revision) openProject(ctx context.Context, path string) (err error) {
	options := project.Options{Config: &config.Config{}}
	switch _, statErr := os.Stat(path); {
	case project.IsRoot(path):
		if options.Config, err = project.ConfigOfNamed(path); err != nil {
			return err
		}
		if r.checkout != nil {
			options.Config.Home = "."
		}
	case strings.HasPrefix(path, ruleset.PinnedPrefix):
		options, r.bare = project.Options{Rules: []string{path}}, true
	case r.checkout == nil || statErr == nil && holdsRules(path):
		options.Rules, r.bare = []string{path}, true
	}
	if r.project, err = project.OpenContext(ctx, options); err != nil && !errors.Is(err, project.ErrNoRules) {
		return err
	}
	if r.bare {
		// The environments are not what is compared.
		r.project.Config.Environments = nil
	}
	return r.problems().Err()
}

// problems returns the unknown keys and mistyped values of the rulesets and guards.
func (r *Revision) problems() diag.List {
	var faults diag.List
	for _, set := range r.allPacks().RuleSets() {
		faults = append(faults, set.Problems...)
	}
	for _, g := range r.allPacks().Guards() {
		faults = append(faults, g.Problems...)
	}
	return faults
}

func holdsRules(path string) bool {
	files, err := source.Find(path, nil)
	return err != nil || testrun.HoldsRules(files)
}

// add notes the rulesets, guards and overlays as written or, given its name, as an environment runs them.
// It returns what is wrong with the environments.
func (r *Revision) add(path, environmentName string) (diag.List, error) {
	resolved, faults := environment.Resolve(r.project)
	if environmentName == "" {
		return faults, r.addWritten(path, resolved)
	}
	at := slices.IndexFunc(resolved.Environments, func(e environment.Environment) bool { return e.Name == environmentName })
	if at < 0 {
		return nil, nil
	}
	// The rest of its entry shows in the rules and guards.
	env := resolved.Environments[at]
	r.overlays[environmentName] = newOverlay(config.Environment{Operator: env.Operator, Policies: env.Policies}, env)
	var sets []environment.RuleSet
	for _, pack := range env.Packs {
		sets = append(sets, pack.Overridden.RuleSets...)
		for _, g := range pack.Overridden.Guards {
			r.guards[g.Setting.Name] = runningGuard(g)
		}
	}
	return faults, r.addRuleSets(path, sets)
}

func (r *Revision) addWritten(path string, resolved environment.Resolved) error {
	for i, entry := range r.project.Config.Environments {
		r.overlays[entry.Name] = newOverlay(entry, resolved.Environments[i])
	}
	for _, g := range r.project.Packs.Guards() {
		r.guards[g.Name()] = writtenGuard(g.Spec)
	}
	var own, shipped []environment.RuleSet
	for _, pack := range resolved.Packs {
		if strings.HasPrefix(pack.Name, ruleset.BuiltinPrefix) {
			shipped = append(shipped, pack.RuleSets...)
		} else if !r.isPinned(pack) {
			own = append(own, pack.RuleSets...)
		}
	}
	if err := r.addRuleSets(path, own); err != nil {
		return err
	}
	r.addPinned(resolved.Packs)
	// A shipped ruleset may share its name with another if no environment runs both.
	// It is the same in both revisions, and its verdicts would mask those of the other.
	return r.addRuleSets(path, slices.DeleteFunc(shipped, func(set environment.RuleSet) bool { return r.ruleSets[set.Name] != nil }))
}

func (r *Revision) addRuleSets(path string, sets []environment.RuleSet) error {
	for _, set := range sets {
		if r.ruleSets[set.Name] != nil {
			return fmt.Errorf("%s: two rulesets are named %q", path, set.Name)
		}
		r.ruleSets[set.Name] = r.newRuleSet(set)
	}
	return nil
}

func (r *Revision) newRuleSet(set environment.RuleSet) *ruleSet {
	return &ruleSet{RuleSet: set, program: sync.OnceValue(func() *program.Program { return r.project.Programs.Compile(set.OperationRuleSet) })}
}
