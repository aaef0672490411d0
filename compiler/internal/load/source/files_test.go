package source_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
)

func TestAFolderYieldsItsManifestsOnce(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	tree := fstest.MapFS{}
	for _, name := range []string{"in/a.yaml", "in/b.YML", "in/README.md", "in/.swap.yaml", "in/.git/c.yaml", "in/sub/d.json", "out/e.yaml"} {
		tree[name] = &fstest.MapFile{}
	}
	g.Expect(os.CopyFS(".", tree)).To(Succeed())
	for link, target := range map[string]string{"in/linked": "../out", "in/sub/loop": "..", "in/dangling": "nowhere"} {
		g.Expect(os.Symlink(target, link)).To(Succeed())
	}

	g.Expect(source.Find("in", nil)).To(HaveExactElements(
		HaveField("Name", "in/a.yaml"), HaveField("Name", "in/b.YML"), HaveField("Name", "in/linked/e.yaml"), HaveField("Name", "in/sub/d.json")))
	g.Expect(source.FindFS(tree, "in", "x:")).To(HaveExactElements(
		HaveField("Name", "x:in/a.yaml"), HaveField("Name", "x:in/b.YML"), HaveField("Name", "x:in/sub/d.json")))

	g.Expect(os.Symlink("nowhere", "in/lost.yaml")).To(Succeed())
	g.Expect(source.Find("in", nil)).Error().To(MatchError("in/lost.yaml: no such file or directory"))
}

func TestAFileOverTheLimitIsRefused(t *testing.T) {
	g := NewWithT(t)
	name := filepath.Join(t.TempDir(), "big.yaml")
	g.Expect(os.WriteFile(name, nil, 0o600)).To(Succeed())
	g.Expect(os.Truncate(name, 256<<20+1)).To(Succeed())
	g.Expect(source.ReadFile(name)).Error().To(MatchError(name + ": larger than the limit of 256 MiB"))
}
