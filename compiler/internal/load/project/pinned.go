package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/pin"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// pinned is a pinned pack and the CRDs that came with it.
type pinned struct {
	pack    *ruleset.Pack
	schemas schema.Source
}

// pins has a function for each pinned pack, in the configuration's order, which gets it on first use.
type pins []func() (pinned, error)

func newPins(ctx context.Context, c *config.Config, given *pin.Lock) pins {
	lock := sync.OnceValues(func() (*pin.Lock, error) {
		if given != nil {
			return given, nil
		}
		return pin.ReadLock(c.LockFile())
	})
	var all pins
	for i, entry := range c.PinnedPacks {
		all = append(all, sync.OnceValues(func() (pinned, error) {
			lock, err := lock()
			if err != nil {
				return pinned{}, err
			}
			content, err := lockedContent(ctx, c, lock, entry)
			if err != nil {
				return pinned{}, pin.Fault(c, i, err)
			}
			return openContent(entry.Name, content)
		}))
	}
	return all
}

func lockedContent(ctx context.Context, c *config.Config, lock *pin.Lock, entry config.PinnedPack) (*pin.Content, error) {
	switch locked, found := lock.Find(entry.Name); {
	case !found:
		return nil, fmt.Errorf("it is not in %s; run `ifoctl pack update %s`", config.LockName, entry.Name)
	case !locked.Matches(entry):
		return nil, fmt.Errorf("its entry is not the one in %s, which has %s; run `ifoctl pack update %s`", config.LockName, locked, entry.Name)
	default:
		return pin.NewStore(c.Home).Get(ctx, locked)
	}
}

func openContent(name string, content *pin.Content) (pinned, error) {
	tree, layout, err := content.Open(ruleset.PinnedPrefix + name)
	if err != nil {
		return pinned{}, diag.Errorf(diag.Position{File: ruleset.PinnedPrefix + name}, diag.Unreadable, "%v", err)
	}
	var crds []source.File
	for _, path := range slices.Backward(layout.Schemas) {
		crds = append(crds, tree.Find(path)...)
	}
	schemas, schemaErr := schema.FromFiles(crds)
	pack, err := ruleset.FromTree(name, tree, layout.Rules)
	return pinned{pack, schemas}, errors.Join(err, schemaErr)
}

// OfContent returns a pack as a project that pins it, and has nothing else, would see it.
func OfContent(name string, content *pin.Content) (*Project, error) {
	p, err := Open(Options{Config: &config.Config{}})
	if !errors.Is(err, ErrNoRules) {
		return nil, err
	}
	opened, err := openContent(name, content)
	return p.alone(opened), err
}

// alone returns a project of one pinned pack. The warnings that p opts in to are off, since its users cannot edit the pack.
func (p *Project) alone(opened pinned) *Project {
	c := *p.Config
	c.Lint = config.Lint{}
	return &Project{
		Config: &c, Packs: ruleset.Packs{opened.pack}, Schemas: schema.NewCatalog(append(slices.Clip(p.sources), opened.schemas)...),
		Programs: p.Programs, pins: p.pins,
	}
}

// addPinned adds the named packs, each as a project of its own or, with merge, to p's own packs.
func (p *Project) addPinned(names []string, merge bool) error {
	var errs []error
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		i := slices.Index(p.Config.PinnedNames(), name)
		if i < 0 {
			errs = append(errs, diag.Errorf(diag.Position{File: ruleset.PinnedPrefix + name}, diag.Unreadable,
				"%s has no such pinned pack%s", config.FileName, text.DidYouMean(name, p.Config.PinnedNames())))
			continue
		}
		switch opened, err := p.pins[i](); {
		case err != nil:
			errs = append(errs, err)
		case merge:
			p.Packs, p.sources = append(p.Packs, opened.pack), append(p.sources, opened.schemas)
			p.Schemas = schema.NewCatalog(p.sources...)
		default:
			p.Pinned = append(p.Pinned, p.alone(opened))
		}
	}
	return diag.FromError(errors.Join(errs...)).Sorted().Err()
}

// PinnedPacks returns all the pinned packs that can be had, whether or not p was opened with them.
func (p *Project) PinnedPacks() (ruleset.Packs, error) {
	var packs ruleset.Packs
	var errs []error
	for _, get := range p.pins {
		opened, err := get()
		if errs = append(errs, err); err == nil {
			packs = append(packs, opened.pack)
		}
	}
	return packs, errors.Join(errs...)
}

// Parts returns the project and then its pinned packs, each of which is checked alone.
func (p *Project) Parts() []*Project { return append([]*Project{p}, p.Pinned...) }

// splitPinned separates the names in paths of the form pinned:NAME from the other paths.
func splitPinned(paths []string) (names, others []string) {
	for _, path := range paths {
		if name, found := strings.CutPrefix(path, ruleset.PinnedPrefix); found {
			names = append(names, name)
		} else {
			others = append(others, path)
		}
	}
	return names, others
}
