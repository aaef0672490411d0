package outdir

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

type tree map[string]string

func (files tree) contents() map[string][]byte {
	wanted := map[string][]byte{}
	for name, content := range files {
		wanted[name] = []byte(content)
	}
	return wanted
}

func (files tree) plan(dir string) (*Plan, error) { return Compare(dir, files.contents()) }

func (files tree) build(g *WithT, dir string) []Change {
	g.THelper()
	changes, err := Write(dir, files.contents())
	g.Expect(err).NotTo(HaveOccurred())
	return changes
}

func (files tree) put(g *WithT, dir string) {
	g.THelper()
	for name, content := range files {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666)).To(Succeed())
	}
}

// snapshot returns every file's content, and every folder with a trailing slash.
func snapshot(g *WithT, dir string) tree {
	g.THelper()
	found := tree{}
	g.Expect(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if !entry.Type().IsRegular() {
			found[name+"/"] = ""
			return nil
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(content)
		return err
	})).To(Succeed())
	return found
}

func TestASecondBuildChangesNothing(t *testing.T) {
	g, dir := NewWithT(t), filepath.Join(t.TempDir(), "new")
	files := tree{"a/b.yaml": "b: 1\n", "c.json": "{}\n"}

	g.Expect(files.build(g, dir)).To(HaveLen(3))
	g.Expect(snapshot(g, dir)).To(Equal(tree{
		"a/": "", "a/b.yaml": header + "b: 1\n", "c.json": "{}\n", inventory: header + "a/b.yaml\nc.json\n",
	}))
	g.Expect(files.build(g, dir)).To(BeEmpty())
}

func TestOnlyFilesWrittenEarlierAreRemoved(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	tree{"gone/a.yaml": "a", "gone/b.json": "b", "shared/c.yaml": "c", "taken.yaml": "d"}.build(g, dir)
	theirs := tree{"shared/copy.yaml": header + "c", "taken.yaml": "mine now", "README.md": "hello"}
	theirs.put(g, dir)

	tree{}.build(g, dir)

	theirs["shared/"], theirs[inventory] = "", header
	g.Expect(snapshot(g, dir)).To(Equal(theirs))
}

func TestSomeoneElsesFileIsNeverOverwritten(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	tree{"a.yaml": "theirs"}.put(g, dir)

	_, err := tree{"a.yaml": "ours"}.plan(dir)
	g.Expect(err).To(MatchError(ContainSubstring("a.yaml is in the way")))
}

func TestAFileThatHasLostItsHeaderIsNeverOverwritten(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	files := tree{"a.yaml": "ours"}
	files.build(g, dir)
	tree{"a.yaml": "mine now"}.put(g, dir)

	_, err := files.plan(dir)
	g.Expect(err).To(MatchError(ContainSubstring("a.yaml is in the way")))
}

func TestTheOriginalOfACopiedFileStaysItsOwners(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	tree{"a.yaml": "same"}.put(g, dir)

	tree{"a.yaml": "same"}.build(g, dir)
	tree{}.build(g, dir)
	g.Expect(snapshot(g, dir)).To(HaveKeyWithValue("a.yaml", "same"))
}

func TestALostInventoryIsRebuilt(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	tree{"a.yaml": "old"}.build(g, dir)
	g.Expect(os.Remove(filepath.Join(dir, inventory))).To(Succeed())

	tree{"a.yaml": "new"}.build(g, dir)
	g.Expect(snapshot(g, dir)).To(Equal(tree{"a.yaml": header + "new", inventory: header + "a.yaml\n"}))
}

func TestWindowsLineEndingsAreNotDrift(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	files := tree{"a.yaml": "a: 1\n"}
	files.build(g, dir)
	for name, content := range snapshot(g, dir) {
		tree{name: strings.ReplaceAll(content, "\n", "\r\n")}.put(g, dir)
	}
	g.Expect(files.build(g, dir)).To(BeEmpty())
}

func TestAFailureHalfwayLeavesTheOldOutputWhole(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	tree{"a.yaml": "old", "stale/b.yaml": "old"}.build(g, dir)
	plan, err := tree{"a.yaml": "new", "new/c.yaml": "new", "z/last.yaml": "new"}.plan(dir)
	g.Expect(err).NotTo(HaveOccurred())
	tree{"z": "a file where a folder must go"}.put(g, dir)
	before := snapshot(g, dir)

	g.Expect(plan.apply()).NotTo(Succeed())
	g.Expect(snapshot(g, dir)).To(Equal(before))
}

func TestNothingOutsideTheFolderIsTouched(t *testing.T) {
	g, parent := NewWithT(t), t.TempDir()
	dir := filepath.Join(parent, "out")
	tree{"other/a.yaml": header, "out/" + inventory: "../other/a.yaml\n"}.put(g, parent)
	_, err := tree{}.plan(dir)
	g.Expect(err).To(MatchError(ContainSubstring(`.ifoctl-files:1: "../other/a.yaml" is not a path inside`)))

	tree{inventory: "link/a.yaml\n"}.put(g, dir)
	g.Expect(os.Symlink("../other", filepath.Join(dir, "link"))).To(Succeed())
	before := snapshot(g, parent)
	plan, err := tree{}.plan(dir)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(plan.apply()).NotTo(Succeed())
	g.Expect(snapshot(g, parent)).To(Equal(before))
}
