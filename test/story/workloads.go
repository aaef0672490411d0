package story

import (
	"slices"
	"time"

	"github.com/inflightops/inflightops/test/simnodes"
)

// slow pods become ready when the story says so.
var slow = simnodes.Behaviour{ReadyAfter: time.Hour}

// RollOut rolls out the Deployment web.
func (s Story) RollOut() {
	s.T.Helper()
	s.say("A Deployment rolls out")
	s.nodes.Create(s.T, simnodes.Deployment("web", 1, slow))
	s.await("Deployment Rollout", "Deployment Unavailable")
	s.awaitNodes("web")
	s.show(0, "ifo", "list", "-o", "Rollout")

	s.say("Its pod is ready, and nothing is left in flight")
	s.nodes.Settle(s.T, "web")
	s.await()
	s.show(0, "get", "ifos")
	s.show(0, "ifo", "check")
	s.Cluster.Kubectl(s.T, "delete", "deployment", "web", "--cascade=foreground")
	s.await()
}

// PatchNodes reboots two nodes under a Job and a database, and fails if that does either any harm.
func (s Story) PatchNodes() {
	s.T.Helper()
	s.say("Patch night. A database has a replica on each node, and a Job runs on node-a")
	s.apply("{apiVersion: ifo.kubevirt.io/v1alpha1, kind: MaintenancePolicy, metadata: {name: demo}, spec: {settleFor: 1s}}")
	s.nodes.Create(s.T, simnodes.Database("orders", 3, slow), simnodes.Job("report", "node-a", simnodes.Behaviour{}))
	s.nodes.Settle(s.T, "orders", "report")
	s.await("Job Running")
	judge := simnodes.StartJudge(s.T, s.Cluster)
	s.show(1, "ifo", "nodes")

	s.say("Reboot two of them. node-b goes first. node-a waits for its Job, and then until the database has its third replica back")
	run := s.begin("ifo", "maintain", "node-a", "node-b", "--holder", "patch-night", "--expect-reboot", "--",
		"kubectl", "annotate", "node", "{}", simnodes.RebootAnnotation+"=1s")
	run.showUntil("node-b  Done")
	run.showUntil("Waiting for Running")
	s.nodes.Finish(s.T, "report")
	run.showUntil("Waiting for Unavailable")
	s.nodes.Settle(s.T, "orders")
	run.showUntil("node-a  Draining")
	run.end(0)

	s.nodes.Settle(s.T, "orders")
	s.await()
	if report := judge.Report(s.T); len(report.Harm()) > 0 || !slices.Equal(report.Rebooted, []string{"node-b", "node-a"}) {
		s.T.Fatalf("the patch night rebooted %v: %s", report.Rebooted, report)
	}
	// Once the story is over, nobody would make a replaced pod ready, and a visitor's maintenance would wait for it.
	s.Cluster.Kubectl(s.T, "delete", "statefulset/orders", "job/report", "--cascade=foreground")
	s.await()
}
