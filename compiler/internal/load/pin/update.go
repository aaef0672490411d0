package pin

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// Update returns the lock of a project as its references resolve now. Given names, it keeps each other pin that still matches its entry.
func (s Store) Update(ctx context.Context, c *config.Config, old *Lock, names []string) (*Lock, error) {
	for _, name := range names {
		if !slices.Contains(c.PinnedNames(), name) {
			return nil, fmt.Errorf("%s has no pinned pack %q%s", c.File, name, text.DidYouMean(name, c.PinnedNames()))
		}
	}
	var pins []Pin
	var errs []error
	// One at a time, since git may ask for a password.
	for i, pack := range c.PinnedPacks {
		pin, _ := old.Find(pack.Name)
		if len(names) == 0 || slices.Contains(names, pack.Name) || !pin.Matches(pack) {
			var err error
			if pin, err = s.Resolve(ctx, pack); err != nil {
				errs = append(errs, Fault(c, i, err))
			}
		}
		pins = append(pins, pin)
	}
	return NewLock(pins), errors.Join(errs...)
}

// Fault places an error at the entry of the pinned pack with that index.
func Fault(c *config.Config, index int, err error) error {
	return diag.Errorf(c.Position(fmt.Sprintf("pinnedPacks[%d].name", index)), diag.Unreadable, "pack %s: %v", c.PinnedPacks[index].Name, err)
}

// Change is a pack whose pin differs between two locks. Old or New is nil if that lock lacks the pack.
type Change struct {
	Name string `json:"name"`
	Old  *Pin   `json:"old,omitempty"`
	New  *Pin   `json:"new,omitempty"`
}

// Changes returns the packs whose pins differ, by name.
func Changes(before, after *Lock) []Change {
	var names []string
	for _, pin := range slices.Concat(before.Packs, after.Packs) {
		names = append(names, pin.Name)
	}
	slices.Sort(names)
	var changes []Change
	for _, name := range slices.Compact(names) {
		change := Change{Name: name}
		if pin, found := before.Find(name); found {
			change.Old = &pin
		}
		if pin, found := after.Find(name); found {
			change.New = &pin
		}
		if !reflect.DeepEqual(change.Old, change.New) {
			changes = append(changes, change)
		}
	}
	return changes
}

// String says where the pack comes from, and what that resolved to.
func (p Pin) String() string {
	about := slices.DeleteFunc([]string{p.Git, p.OCI, p.Path, p.Ref}, func(part string) bool { return part == "" })
	return fmt.Sprintf("%s (%s)", strings.Join(about, " "), p.Revision())
}
