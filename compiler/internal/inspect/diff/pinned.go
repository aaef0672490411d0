package diff

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/inflightops/inflightops/compiler/internal/emit/environment"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/pin"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// CompareLocks compares a project under its old lock with the same project under a new one, on the fixtures of both.
// What the new packs break in the project's environments is among the findings.
func CompareLocks(ctx context.Context, c *config.Config, old, current *pin.Lock) (*Result, error) {
	after, faults, err := underLock(ctx, *c, current)
	if err != nil {
		return nil, err
	}
	// An update must be possible also when the old commit or digest is gone.
	var available []pin.Pin
	for _, locked := range old.Packs {
		if _, err := pin.NewStore(c.Home).Get(ctx, locked); err == nil {
			available = append(available, locked)
		} else {
			faults = append(faults, diag.Warningf(diag.Position{File: c.LockFile()}, diag.Skipped, "all of pack %s shows as new, since what it was cannot be read: %v", locked.Name, err))
		}
	}
	// ifoctl.yaml may already be written for the new packs, so its faults under the old ones do not count.
	before, _, err := underLock(ctx, *c, pin.NewLock(available))
	if err != nil {
		return nil, err
	}
	before.lock = old
	result := Compare(before, after)
	result.JudgeFixtures()
	result.Findings = append(result.Findings, faults...)
	return result, nil
}

// underLock opens the project with the packs of the lock, whatever its configuration pins.
func underLock(ctx context.Context, c config.Config, lock *pin.Lock) (*Revision, diag.List, error) {
	c.PinnedPacks = nil
	for _, locked := range lock.Packs {
		c.PinnedPacks = append(c.PinnedPacks, locked.PinnedPack)
	}
	r := newRevision()
	var err error
	if r.project, err = project.OpenContext(ctx, project.Options{Config: &c, Lock: lock}); err != nil && !errors.Is(err, project.ErrNoRules) {
		return nil, nil, err
	}
	r.lock = lock
	faults, err := r.add(c.File, "")
	return r, append(faults, r.problems()...), err
}

// readLock notes the pins of the packs that the project has, or that the named environment runs.
func (r *Revision) readLock(environmentName string) error {
	c := r.project.Config
	if len(c.PinnedPacks) == 0 {
		return nil
	}
	lock, err := pin.ReadLock(c.LockFile())
	if err != nil {
		return err
	}
	running := slices.Collect(maps.Values(r.overlays[environmentName].packOf))
	r.lock = pin.NewLock(slices.DeleteFunc(lock.Packs, func(p pin.Pin) bool {
		return !slices.Contains(c.PinnedNames(), p.Name) || environmentName != "" && !slices.Contains(running, p.Name)
	}))
	return nil
}

// addPinned adds the pinned packs as they are written. If a ruleset's name is already taken, as by another version of the
// same pack, the pack's name is appended to it and to its verdicts. Otherwise the other ruleset's verdicts would mask
// them.
func (r *Revision) addPinned(packs []environment.Pack) {
	for _, p := range r.project.Pinned {
		pack := p.Packs[0]
		mark := " (" + pack.Name + ")"
		for _, g := range pack.Guards {
			name := g.Name()
			if r.guards[name] != nil {
				name += mark
			}
			r.guards[name] = writtenGuard(g.Spec)
		}
		for _, set := range packs[slices.IndexFunc(packs, func(other environment.Pack) bool { return other.Name == pack.Name })].RuleSets {
			added := r.newRuleSet(set)
			if r.ruleSets[set.Name] != nil {
				added.mark = mark
			}
			r.ruleSets[set.Name+added.mark] = added
		}
	}
}

func (r *Revision) isPinned(pack environment.Pack) bool {
	return slices.ContainsFunc(r.project.Pinned, func(p *project.Project) bool { return p.Packs[0].Name == pack.Name })
}

func (r *Revision) allPacks() ruleset.Packs {
	var packs ruleset.Packs
	for _, p := range r.project.Parts() {
		packs = append(packs, p.Packs...)
	}
	return packs
}

func pinLines(c pin.Change) []string {
	edit := Edit{Change: Changed}
	if c.Old == nil {
		edit.Change = Added
	} else {
		edit.Old = c.Old.String()
	}
	if c.New == nil {
		edit.Change = Removed
	} else {
		edit.New = c.New.String()
	}
	if edit.Old == edit.New {
		edit.Old, edit.New = toJSON(c.Old), toJSON(c.New)
	}
	return edit.describe("pack " + c.Name)
}
