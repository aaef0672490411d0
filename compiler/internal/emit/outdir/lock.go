package outdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Write makes dir hold files, and returns what it changed. It makes every change or none, and waits for any other build of that folder.
func Write(dir string, files map[string][]byte) ([]Change, error) {
	// A folder that is current need not be writable. One that is being written never looks current, since it has a lock file.
	if plan, err := Compare(dir, files); err == nil && len(plan.Changes) == 0 {
		return nil, nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	unlock, err := lock(filepath.Join(dir, lockFile))
	if err != nil {
		return nil, err
	}
	defer unlock()
	plan, err := Compare(dir, files)
	if err != nil {
		return nil, err
	}
	plan.Changes = slices.DeleteFunc(plan.Changes, func(change Change) bool { return change.Path == lockFile })
	return plan.Changes, plan.apply()
}

// lock holds a lock that ends with the process. Unlocking removes the file, which would otherwise be committed.
func lock(name string) (unlock func(), err error) {
	for {
		if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
			return nil, &fs.PathError{Op: "lock", Path: name, Err: errors.New("not a regular file; delete it")}
		}
		file, err := lockedfile.Edit(name)
		if err != nil {
			return nil, err
		}
		held, err := file.Stat()
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		if current, err := os.Stat(name); err == nil && os.SameFile(held, current) {
			return func() {
				// Windows removes a file only once nobody has it open, and then the last to close it succeeds.
				removed := os.Remove(name) == nil
				if _ = file.Close(); !removed {
					_ = os.Remove(name)
				}
			}, nil
		}
		// The build that was waited for has removed this file.
		_ = file.Close()
	}
}
