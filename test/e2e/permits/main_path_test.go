package permits

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/simnodes"
)

func TestTwoNodesAreRebootedInTurnAroundAJob(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	nodes := simnodes.Start(t, r.Cluster, simnodes.Options{Count: 2})
	nodes.Create(t, simnodes.DaemonSet("agent", simnodes.Behaviour{ReadyAfter: time.Hour}), simnodes.Job("report", "node-1", simnodes.Behaviour{}))
	nodes.Settle(t, "agent")
	r.Eventually(func() any { return nodes.Pods(t, "report") }).Should(ConsistOf(HaveField("Status.Phase", BeEquivalentTo("Running"))))
	r.setPolicy("all", "{settleFor: 1s}")
	manager := r.startManager(nil)
	judge := simnodes.StartJudge(t, r.Cluster)

	// The Job holds its node, which is tainted so that no more work lands on it.
	first := r.ask("node-1")
	r.await(first, `^Waiting/Busy: Waiting for \w+ of Job/default/report\. New pods are kept off the node until`)
	r.Expect(first.Status.Blockers).To(ConsistOf(HaveField("Subject", "Job/default/report")))
	r.Eventually(r.tainted).Should(ConsistOf("node-1"))

	// It gives way to the clear node.
	second := r.ask("node-2")
	r.Kubectl(t, "wait", "--for=condition=Granted", "permit/"+second.Name, "--timeout=2m")
	r.Expect(r.tainted()).To(ConsistOf("node-2"))
	r.await(first, `^Waiting/BudgetUsed: At most 1 node may be out under policy all, and node-2 is granted to night$`)
	r.Expect(r.Kubectl(t, "get", "permits")).To(MatchRegexp(`node-2 +night +Granted +False`))
	nodes.Finish(t, "report")

	r.Kubectl(t, "drain", "node-2", "--ignore-daemonsets")
	r.Eventually(r.tainted).Should(BeEmpty())
	nodes.Reboot(t, "node-2", time.Second)
	r.release(second)
	r.await(second, `^Recovering/Released: Waiting for the node to be uncordoned$`)
	r.Kubectl(t, "uncordon", "node-2")
	r.await(second, `^Recovering/Released: Waiting for the pod of DaemonSet default/agent to be ready$`)
	r.await(first, `^Waiting/BudgetUsed: .* node-2 is recovering$`)
	r.Expect(manager.Metrics(t)).To(And(
		ContainSubstring(`ifo_permits{phase="Waiting",reason="BudgetUsed"} 1`),
		ContainSubstring(`ifo_permit_grants_total{reason="Clear"} 1`),
		ContainSubstring("ifo_permit_slots 1")))

	nodes.Settle(t, "agent")
	r.Kubectl(t, "wait", "--for=condition=Completed", "permit/"+second.Name, "--timeout=2m")
	r.await(first, `^Granted/Clear`)

	// This holder releases while its node is down but still reads Ready. Only the Lease shows that.
	r.Kubectl(t, "drain", "node-1", "--ignore-daemonsets")
	nodes.PowerOff(t, "node-1")
	r.Kubectl(t, "uncordon", "node-1")
	r.release(first)
	r.await(first, `^Recovering/Released: Waiting for the node to (renew its Lease|be Ready)`)
	r.Consistently(r.state(first), 3*time.Second).Should(HavePrefix("Recovering/"))
	nodes.PowerOn(t, "node-1")
	nodes.Settle(t, "agent")
	r.await(first, `^Completed/Recovered`)

	report := judge.Report(t)
	r.Expect(report.Rebooted).To(HaveExactElements("node-2", "node-1"))
	r.Expect(report.Harm()).To(BeEmpty())
	r.Expect(r.tainted()).To(BeEmpty())
	r.Eventually(r.events("node-1")).Should(ContainElements(
		HavePrefix("MaintenanceWaiting: "),
		Equal("MaintenanceGranted: Permit "+first.Name+" of night was granted: kernel"),
		HavePrefix("MaintenanceReleased: "),
		HavePrefix("MaintenanceCompleted: ")))
}
