package outdir

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheNextBuildClearsWhatAKilledOneLeft(t *testing.T) {
	before, interrupted := tree{"a.yaml": "old", "b.json": "old"}, tree{"a.yaml": "new", "c/d.json": "new", "e.yaml": "new"}
	for _, next := range []tree{before, interrupted} {
		clean := t.TempDir()
		next.build(NewWithT(t), clean)
		// It is killed after each of its renames in turn.
		for done, all := 0, 1; done <= all; done++ {
			g, dir := NewWithT(t), t.TempDir()
			before.build(g, dir)
			plan, err := interrupted.plan(dir)
			g.Expect(err).NotTo(HaveOccurred())
			root, err := os.OpenRoot(dir)
			g.Expect(err).NotTo(HaveOccurred())
			killed := newTransaction(root)
			renames, err := killed.stage(plan)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(killed.commit(renames[:done])).To(Succeed())
			g.Expect(root.Close()).To(Succeed())
			tree{lockFile: ""}.put(g, dir)
			all = len(renames)

			g.Expect(next.plan(dir)).To(HaveField("Changes", ContainElement(Change{Action: Remove, Path: killed.staging})), "--check reports it")
			next.build(g, dir)
			g.Expect(snapshot(g, dir)).To(Equal(snapshot(g, clean)), "after %d renames", done)
		}
	}
}

func TestBuildsAtOnceDoNotMix(t *testing.T) {
	g, dir := NewWithT(t), filepath.Join(t.TempDir(), "out")
	var whole []tree
	var builds sync.WaitGroup
	start := make(chan struct{})
	for i := range 6 {
		files, alone := tree{}, t.TempDir()
		for j := range 20 {
			files[fmt.Sprintf("shared/%d.json", j)], files[fmt.Sprintf("only-%d/%d.yaml", i, j)] = fmt.Sprint(i), "text"
		}
		files.build(g, alone)
		whole = append(whole, snapshot(g, alone))
		builds.Go(func() {
			<-start
			if _, err := Write(dir, files.contents()); err != nil {
				t.Error(err)
			}
		})
	}
	close(start)
	builds.Wait()
	g.Expect(whole).To(ContainElement(snapshot(g, dir)))
}
