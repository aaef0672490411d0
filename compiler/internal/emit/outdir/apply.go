package outdir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// apply makes every change, or, if one fails, none. It writes nothing outside the folder, even through a symbolic link.
func (p *Plan) apply() error {
	if len(p.Changes) == 0 {
		return nil
	}
	root, err := os.OpenRoot(p.dir)
	if err != nil {
		return err
	}
	if err := errors.Join(newTransaction(root).run(p), root.Close()); err != nil {
		return fmt.Errorf("%s: %w", p.dir, err)
	}
	return nil
}

// transaction writes all new content aside first, and then only renames, which can be undone.
type transaction struct {
	root    *os.Root
	staging string
	done    []rename
}

type rename struct{ from, to string }

func newTransaction(root *os.Root) *transaction {
	return &transaction{root: root, staging: stagingPrefix + rand.Text()}
}

func (t *transaction) run(p *Plan) error {
	renames, err := t.stage(p)
	if err == nil {
		err = t.commit(renames)
	}
	if err != nil {
		if undoErr := t.undo(); undoErr != nil {
			return fmt.Errorf("%w; the old files could not all be put back and are kept in %s: %w", err, t.staging, undoErr)
		}
	}
	for _, name := range p.ours {
		t.removeEmptyParents(name)
	}
	return errors.Join(err, t.root.RemoveAll(t.staging))
}

// stage fills the staging folder, and returns the renames that are left to do.
func (t *transaction) stage(p *Plan) ([]rename, error) {
	if err := t.root.Mkdir(t.staging, 0o777); err != nil {
		return nil, err
	}
	// If the process is killed, these keep the folder out of git, and tell the next build which files are ours.
	for name, content := range map[string]string{".gitignore": "*\n", inventory: strings.Join(p.ours, "\n")} {
		if err := t.root.WriteFile(path.Join(t.staging, name), []byte(content), 0o666); err != nil {
			return nil, err
		}
	}
	var renames []rename
	for i, change := range p.Changes {
		staged := path.Join(t.staging, strconv.Itoa(i))
		if change.Action != Create {
			renames = append(renames, rename{from: change.Path, to: staged + ".old"})
		}
		if change.Action != Remove {
			if err := t.root.WriteFile(staged, change.content, 0o666); err != nil {
				return nil, err
			}
			renames = append(renames, rename{from: staged, to: change.Path})
		}
	}
	return renames, nil
}

func (t *transaction) commit(renames []rename) error {
	for _, r := range renames {
		if err := t.root.MkdirAll(path.Dir(r.to), 0o777); err != nil {
			return err
		}
		if err := t.root.Rename(r.from, r.to); err != nil {
			return err
		}
		t.done = append(t.done, r)
	}
	return nil
}

func (t *transaction) undo() error {
	var errs []error
	for _, r := range slices.Backward(t.done) {
		errs = append(errs, t.root.Rename(r.to, r.from))
	}
	return errors.Join(errs...)
}

func (t *transaction) removeEmptyParents(name string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		// Remove refuses a folder that holds anything, but would take a link to one.
		if info, err := t.root.Lstat(dir); err != nil || !info.IsDir() || t.root.Remove(dir) != nil {
			return
		}
	}
}
