package simnodes_test

import (
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/simnodes"
)

func TestMain(m *testing.M) {
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(500 * time.Millisecond)
	os.Exit(m.Run())
}

var slow = simnodes.Behaviour{ReadyAfter: time.Hour}

func TestPodsFollowTheirBehaviourThroughAPowerCut(t *testing.T) {
	t.Parallel()
	g, c := NewWithT(t), controlplane.Borrow(t)
	nodes := simnodes.Start(t, c, simnodes.Options{Count: 2, GracePeriod: 15 * time.Second})
	get := func(args ...string) func() string {
		return func() string { return c.Kubectl(t, append([]string{"get", "--no-headers"}, args...)...) }
	}
	nodes.Create(t,
		simnodes.Deployment("web", 2, simnodes.Behaviour{ReadyAfter: time.Second}),
		simnodes.Deployment("typo", 1, simnodes.Behaviour{Image: simnodes.ImageNeverPulls}),
		simnodes.Deployment("broken", 1, simnodes.Behaviour{Image: simnodes.ImageCrashes}),
		simnodes.DaemonSet("agent", slow),
		simnodes.Job("brief", "", simnodes.Behaviour{RunFor: time.Second}),
		simnodes.Job("endless", "node-1", simnodes.Behaviour{}))
	g.Eventually(get("deployment", "web")).Should(ContainSubstring("2/2"))
	g.Eventually(get("job", "brief")).Should(ContainSubstring("Complete"))
	g.Eventually(get("pods")).Should(MatchRegexp(`(?s)agent\S+ +0/1 +Running.*broken\S+ +0/1 +CrashLoopBackOff.*typo\S+ +0/1 +ImagePullBackOff`))
	nodes.Settle(t, "agent", "endless")

	judge := simnodes.StartJudge(t, c)
	nodes.PowerOff(t, "node-1")
	g.Eventually(get("node", "node-1")).Should(ContainSubstring("NotReady"))
	nodes.PowerOn(t, "node-1")
	g.Expect(get("pods", "--field-selector", "spec.nodeName=node-1")()).To(MatchRegexp(`(?s)agent\S+ +0/1 +Running +1 .*endless\S+ +0/1 +Unknown`))
	g.Eventually(get("deployment", "web")).Should(ContainSubstring("2/2"))

	report := judge.Report(t)
	g.Expect(report.Rebooted).To(Equal([]string{"node-1"}))
	g.Expect(report.UnsafeDrains).To(ConsistOf(HavePrefix("node-1 was drained while it held the running Job pod endless-")))
}

func TestTheJudgeTellsCarefulMaintenanceFromCareless(t *testing.T) {
	t.Parallel()
	g, c := NewWithT(t), controlplane.Borrow(t)
	nodes := simnodes.Start(t, c, simnodes.Options{Count: 3})
	nodes.Create(t, simnodes.Database("db", 3, slow), simnodes.DaemonSet("agent", simnodes.Behaviour{}))
	nodes.Settle(t, "db", "agent")
	judge := simnodes.StartJudge(t, c)
	drain := func(node string) { c.Kubectl(t, "drain", node, "--ignore-daemonsets") }

	drain("node-1")
	command := nodes.RebootCommand(t, time.Second)
	command[slices.Index(command, "{}")] = "node-1"
	controlplane.Output(t, exec.Command(command[0], command[1:]...))
	g.Eventually(func() []string { return judge.Report(t).Rebooted }).Should(Equal([]string{"node-1"}))
	// The new boot ID comes first, and the node counts as out until its power is back on.
	g.Eventually(func() string { return c.Kubectl(t, "get", "node", "node-1", "-o", "jsonpath={.metadata.annotations}") }).
		ShouldNot(ContainSubstring(simnodes.PowerAnnotation))
	c.Kubectl(t, "uncordon", "node-1")
	nodes.Settle(t, "db")
	drain("node-2")
	nodes.Reboot(t, "node-2", time.Second)
	report := judge.Report(t)
	g.Expect(report.Harm()).To(BeEmpty())
	g.Expect(report.MostOut).To(HaveLen(1))

	drain("node-3")
	report = judge.Report(t)
	g.Expect(report.UnsafeDrains).To(ConsistOf("node-3 was drained while it held a replica that db cannot spare"))
	g.Expect(report.LostQuorum).To(ConsistOf("db lost its quorum with [node-2 node-3] out"))
	g.Expect(report.MostOut).To(Equal([]string{"node-2", "node-3"}))
}
