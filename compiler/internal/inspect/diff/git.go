package diff

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// checkout is a copy of a git revision in a temporary folder.
type checkout struct {
	revision  string
	temporary string
	// tree is the repository's top level, and workingDirectory the counterpart of ours below it.
	tree, workingDirectory string
}

// checkOut goes through an index of its own, which leaves the repository as it is.
// `git archive` would be shorter, but passes over whatever is marked export-ignore.
func checkOut(ctx context.Context, revision string) (*checkout, error) {
	tree, err := git(ctx, "", "rev-parse", "--verify", "--end-of-options", revision+"^{tree}")
	if err != nil {
		return nil, fmt.Errorf("%q is neither a path nor a git revision: %w", revision, err)
	}
	where, err := git(ctx, "", "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return nil, err
	}
	top, prefix, _ := strings.Cut(where, "\n")

	temporary, err := os.MkdirTemp("", "ifoctl-diff-")
	if err != nil {
		return nil, err
	}
	c := &checkout{revision: revision, temporary: temporary, tree: filepath.Join(temporary, "tree")}
	c.workingDirectory = filepath.Join(c.tree, prefix)
	index := filepath.Join(temporary, "index")
	if _, err = git(ctx, index, "-C", top, "-c", "core.splitIndex=false", "read-tree", tree); err == nil {
		_, err = git(ctx, index, "-C", top, "checkout-index", "--all", "--prefix="+filepath.ToSlash(c.tree)+"/")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("checking out %s: %w", revision, err), os.RemoveAll(temporary))
	}
	return c, nil
}

// git runs git, on the given index file if there is one, and returns what it prints.
func git(ctx context.Context, index string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	if index != "" {
		cmd.Env = append(os.Environ(), "GIT_INDEX_FILE="+index)
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git: %s", cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return strings.TrimRight(string(out), "\r\n"), nil
}
