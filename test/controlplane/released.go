package controlplane

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ReleasedPath returns a path in the tree of the last release, such as "kustomize/operator" or "bin/manager".
// On first use the commit in hack/released-commit is unpacked and built in the cache folder.
func ReleasedPath(t T, elem ...string) string {
	t.Helper()
	text, err := os.ReadFile(Path("hack", "released-commit"))
	Must(t, err, "reading the released commit")
	commit := strings.TrimSpace(string(text))
	dir := cached(t, "released-"+commit, func(dir string) {
		if exec.Command("git", "-C", Path(), "cat-file", "-e", commit).Run() != nil {
			Missing(t, "the commit "+commit+", which a shallow clone lacks")
		}
		archive := filepath.Join(TempDir(t), "release.tar")
		Output(t, exec.Command("git", "-C", Path(), "archive", "--output", archive, commit))
		Output(t, exec.Command("tar", "-xf", archive, "-C", dir))
		Output(t, exec.Command("go", "build", "-C", dir, "-buildvcs=false", "-ldflags=-s -w", "-o", "bin/", "./cmd/..."))
	})
	return filepath.Join(dir, filepath.Join(elem...))
}

// Released returns the same cluster, on which the last release's manager, kubectl-ifo and ifoctl are run.
func (c *Cluster) Released(t T) *Cluster {
	t.Helper()
	other := *c
	other.Binaries = ReleasedPath(t, "bin")
	return &other
}
