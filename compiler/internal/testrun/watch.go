package testrun

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
)

// settleTime gathers the several events of one save, or of a checkout, into one change.
const settleTime = 100 * time.Millisecond

// Watcher tells `test --watch` when an input is saved. It watches files and whole folders, which need not exist yet.
type Watcher struct {
	events *fsnotify.Watcher
	// inputs are absolute.
	inputs []string
}

// NewWatcher returns a watcher that watches nothing yet. The caller closes it.
func NewWatcher() (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch files: %w", err)
	}
	return &Watcher{events: events}, nil
}

// Close stops watching.
func (w *Watcher) Close() error {
	return w.events.Close()
}

// Cover sets the paths to watch. It reports whether that added a folder that was not watched before, in which a change may
// have been missed.
func (w *Watcher) Cover(paths []string) (grew bool, err error) {
	w.inputs = nil
	var folders []string
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return false, err
		}
		// Editors save by renaming a new file over the old, which only its folder sees.
		folders = append(folders, resolved(existingParent(absolute)))
		w.inputs = append(w.inputs, filepath.Join(resolved(filepath.Dir(absolute)), filepath.Base(absolute)))
		folders = w.addBelow(folders, resolved(absolute))
	}
	watched := w.events.WatchList()
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		if slices.Contains(watched, folder) {
			continue
		}
		if err := w.events.Add(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, fmt.Errorf("cannot watch %s: %w", folder, err)
		}
	}
	return len(w.events.WatchList()) > len(watched), nil
}

// addBelow adds the folders at and below path. It follows links, as reading does.
func (w *Watcher) addBelow(folders []string, path string) []string {
	w.inputs = append(w.inputs, path)
	// What cannot be read is the command's to report.
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != path && source.IsHidden(name) && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			folders = append(folders, name)
		case entry.Type()&fs.ModeSymlink != 0 && !source.IsHidden(name) && !slices.Contains(w.inputs, resolved(name)):
			folders = w.addBelow(append(folders, existingParent(resolved(name))), resolved(name))
		}
		return nil
	})
	return folders
}

// Wait returns once an input has changed and the changes have stopped, or with the context's error.
func (w *Watcher) Wait(ctx context.Context) error {
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-settled:
			return nil
		case event := <-w.events.Events:
			if event.Op != fsnotify.Chmod && w.matters(event.Name) {
				settled = time.After(settleTime)
			}
		case err := <-w.events.Errors:
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				return fmt.Errorf("watching files: %w", err)
			}
			settled = time.After(settleTime)
		}
	}
}

// matters passes over editors' swap files, and logs that are written beside the inputs.
func (w *Watcher) matters(name string) bool {
	info, err := os.Stat(name)
	readable := !source.IsHidden(name) && (source.IsManifest(name) || err == nil && info.IsDir() || err != nil && filepath.Ext(name) == "")
	return slices.ContainsFunc(w.inputs, func(input string) bool {
		return within(input, name) || readable && within(name, input)
	})
}

func within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, folder+string(filepath.Separator))
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func existingParent(path string) string {
	for {
		parent := filepath.Dir(path)
		if _, err := os.Stat(parent); err == nil || parent == path {
			return parent
		}
		path = parent
	}
}
