// Package project gathers what every command starts from: the configuration, the rulesets and their schemas.
package project

import (
	"context"
	"errors"
	"io"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/pin"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/runtime/program"
)

// Options are the parts of a command line that say what to open.
type Options struct {
	// Config is the configuration to use. Nil means that of the working directory or,
	// if Rules is just the folder of a project, that project.
	Config *config.Config
	// Rules, if any, are loaded in place of the configured ones.
	Rules []string
	// Schemas are added to the configured ones, and override them.
	Schemas []string
	// Cluster, if not nil, ranks between those two.
	Cluster schema.Source
	Stdin   io.Reader
	// Lock, if not nil, stands in for the lock file.
	Lock *pin.Lock
	// MergePinned puts the pinned packs among the project's own, for a command that applies all rules at once.
	MergePinned bool
}

// Project is a set of rules, ready to be checked or run.
type Project struct {
	Config  *config.Config
	Packs   ruleset.Packs
	Schemas *schema.Catalog
	// Programs is shared by all that compile, so that an expression is compiled once in a run.
	Programs *program.Cache
	// Pinned has a project for each pinned pack, by name, with that pack's schemas. It is empty if Options named the rules.
	Pinned []*Project

	// sources are those of Schemas.
	sources []schema.Source
	pins    pins
}

// ErrNoRules says that neither the options nor the configuration name any rules.
var ErrNoRules = errors.New("found no rules/ folder and no rules in " + config.FileName + "; name the rules' files or folders")

// Open loads a project. If only some rules could not be read, or with ErrNoRules,
// it returns the rest of the project together with the error.
func Open(options Options) (*Project, error) { return OpenContext(context.Background(), options) }

// OpenContext is Open with a context, which ends the fetching of pinned packs.
func OpenContext(ctx context.Context, options Options) (*Project, error) {
	p := &Project{Config: options.Config, Programs: program.NewCache()}
	var err error
	if p.Config == nil {
		var root Root
		root, options.Rules = FindRoot(options.Rules)
		if p.Config, err = root.Config(); err != nil {
			return nil, err
		}
	}
	if p.sources, err = openSchemas(options, p.Config); err != nil {
		return nil, err
	}
	p.Schemas, p.pins = schema.NewCatalog(p.sources...), newPins(ctx, p.Config, options.Lock)
	pinnedNames, paths := splitPinned(options.Rules)
	if len(options.Rules) == 0 {
		pinnedNames, paths = p.Config.PinnedNames(), p.Config.Rules
	}
	if len(pinnedNames)+len(paths) == 0 {
		return p, ErrNoRules
	}
	p.Packs, err = ruleset.Load(paths, options.Stdin)
	return p, errors.Join(err, p.addPinned(pinnedNames, options.MergePinned || len(options.Rules) > 0))
}

func openSchemas(options Options, c *config.Config) ([]schema.Source, error) {
	given, err := schema.FromPaths(options.Schemas)
	if err != nil {
		return nil, err
	}
	configured, err := schema.FromPaths(c.Schemas)
	if err != nil {
		return nil, err
	}
	if options.Cluster == nil {
		return []schema.Source{given, configured}, nil
	}
	return []schema.Source{given, options.Cluster, configured}, nil
}
