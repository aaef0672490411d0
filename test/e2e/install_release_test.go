package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

// releaseDir returns the folder that `make dist` wrote. Building one takes minutes, so the tests do not.
func releaseDir(t *testing.T) string {
	t.Helper()
	dir := os.Getenv("IFO_DIST")
	if dir == "" {
		t.Skip("IFO_DIST is not set")
	}
	if !filepath.IsAbs(dir) {
		return controlplane.Path(dir)
	}
	return dir
}

// unpackRelease returns a folder with this platform's binaries, and the version in the archive's name.
func unpackRelease(t *testing.T) (dir, version string) {
	t.Helper()
	prefix, suffix := filepath.Join(releaseDir(t), "inflightops_"), "_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz"
	archives, err := filepath.Glob(prefix + "*" + suffix)
	NewWithT(t).Expect(archives, err).To(HaveLen(1))
	dir = t.TempDir()
	controlplane.Output(t, exec.Command("tar", "-xzf", archives[0], "-C", dir))
	return dir, strings.TrimSuffix(strings.TrimPrefix(archives[0], prefix), suffix)
}

func TestReleasedBinariesReportTheirVersion(t *testing.T) {
	dir, version := unpackRelease(t)
	for _, name := range []string{"ifoctl", "kubectl-ifo"} {
		NewWithT(t).Expect(controlplane.Output(t, exec.Command(filepath.Join(dir, name), "--version"))).To(Equal(name + " " + version + "\n"))
	}
}

func TestReleasedIfoctlGoesFromInitToATrackedOperation(t *testing.T) {
	dir, _ := unpackRelease(t)
	initAndTrack(t, filepath.Join(dir, "ifoctl"))
}

func TestReleasedChecksumsCoverEveryFile(t *testing.T) {
	g, dir := NewWithT(t), releaseDir(t)
	entries, err := os.ReadDir(dir)
	g.Expect(err).NotTo(HaveOccurred())
	var listed, actual []string
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		g.Expect(err).NotTo(HaveOccurred())
		if entry.Name() == "checksums.txt" {
			listed = strings.Split(strings.TrimSpace(string(content)), "\n")
		} else {
			actual = append(actual, fmt.Sprintf("%x  %s", sha256.Sum256(content), entry.Name()))
		}
	}
	g.Expect(listed).To(And(Not(BeEmpty()), Equal(actual)))
}

func TestReleasedManifestsInstallAndUninstall(t *testing.T) {
	install, packs := filepath.Join(releaseDir(t), "install.yaml"), filepath.Join(releaseDir(t), "packs.yaml")
	c := ownCluster(t)
	c.Kubectl(t, "apply", "-f", install)
	awaitEstablished(t, c, "crd/operationrulesets.ifo.kubevirt.io")
	c.Kubectl(t, "apply", "-f", packs)
	c.StartManager(t, controlplane.ManagerOptions{})
	c.AwaitRuleSets(t)
	// No controller rolls out the operator's own Deployment.
	awaitOperations(t, c, "ifo-system/ifo-manager Rollout Working")

	c.RetryCRDCleanup(t)
	c.Kubectl(t, "delete", "--wait=false", "-f", packs, "-f", install)
	NewWithT(t).Eventually(func() string { return c.Kubectl(t, "get", "crds", "-o", "name") }).Should(BeEmpty())
}
