package patchnight

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/simnodes"
)

func TestTheNextNodeWaitsForAStorageRebuild(t *testing.T) {
	t.Parallel()
	c := newCluster(t, replicaCount)
	storage := startLonghorn(t, c)
	c.startManager(t, controlplane.ManagerOptions{})
	judge := simnodes.StartJudge(t, c.Cluster)

	g := NewWithT(t)
	for i, node := range c.nodes.Names {
		waiting := c.startWait(t, node)
		if i > 0 {
			waiting.AwaitOutput(t, "Degraded")
			g.Expect(c.viewer.Run(t, "kubectl", "ifo", "check", "--node", node, "--component", "kubernetes")).
				To(HaveField("Code", 0), "only the storage pack may hold %s", node)
			g.Expect(c.check(t, node)).To(HaveField("Code", 1))
			storage.finishRebuilds()
		}
		g.Expect(waiting.Wait(t)).To(HaveField("Code", 0), node)
		g.Expect(storage.robustness(t)).To(Equal("healthy"), "the gate opened for %s", node)
		storage.drainAndReboot(t, node)
	}
	g.Expect(judge.Report(t).Rebooted).To(Equal(c.nodes.Names))
	g.Expect(storage.fewestHealthy.Load()).To(BeEquivalentTo(replicaCount - 1))
}

func (c cluster) startWait(t *testing.T, node string) *controlplane.Process {
	t.Helper()
	return controlplane.Spawn(t, c.viewer.Command(t, "kubectl", "ifo", "wait", "--node", node, "--quiet-for", "1s", "--timeout", "3m"))
}

// drainAndReboot is what the loop in docs/maintenance.md does once the gate has opened.
func (l *longhorn) drainAndReboot(t *testing.T, node string) {
	t.Helper()
	l.Kubectl(t, "drain", node, "--ignore-daemonsets")
	l.awaitRobustness(t, "degraded")
	l.nodes.Reboot(t, node, time.Second)
	l.Kubectl(t, "uncordon", node)
}
