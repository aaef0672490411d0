package maintain

import (
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/simnodes"
)

// These cases mostly wait, so they all run at once on one cluster, each with nodes and a policy of its own.
func TestOnPoolsOfOneCluster(t *testing.T) {
	cases := map[string]struct {
		pool pool
		test func(*testing.T, *rig)
	}{
		"someone else's cordon stays":                                            {pool{"cordon", 3, 3}, someoneElsesCordonStays},
		"a drain that cannot go on":                                              {pool{"stuck", 2, 2}, aDrainThatCannotGoOn},
		"a node that only reads Ready is not uncordoned":                         {pool{"silent", 2, 2}, aNodeThatOnlyReadsReadyIsNotUncordoned},
		"holders of one node take turns":                                         {pool{"shared", 1, 1}, holdersOfOneNodeTakeTurns},
		"a drain is cut short only once the node has been down for five minutes": {pool{"failing", 2, 2}, aDrainIsCutShortOnlyOnceTheNodeHasBeenDownForFiveMinutes},
		"an interrupt or a timeout withdraws the nodes not begun":                {pool{"stopped", 2, 1}, anInterruptOrATimeoutWithdrawsTheNodesNotBegun},
		"deleted nodes need no maintenance":                                      {pool{"deleted", 2, 1}, deletedNodesNeedNoMaintenance},
		"a later process of the same holder takes over":                          {pool{"taken", 1, 1}, aLaterProcessOfTheSameHolderTakesOver},
		"a node is not rebooted again after its permit has expired":              {pool{"expired", 1, 1}, aNodeIsNotRebootedAgainAfterItsPermitHasExpired},
	}
	var pools []pool
	for _, c := range cases {
		pools = append(pools, c.pool)
	}
	r := newRigOf(t, pools...)
	var running sync.WaitGroup
	for name, c := range cases {
		running.Go(func() { t.Run(name, func(t *testing.T) { c.test(t, r.on(c.pool)) }) })
	}
	running.Wait()
}

func someoneElsesCordonStays(t *testing.T, r *rig) {
	g := NewWithT(t)
	r.Kubectl(t, "cordon", "cordon-1")
	commands := newLatch(t)
	run := r.start(t, "maintain --node-selector pool=cordon", commands.then("true")...)
	run.AwaitOutput(t, "cordon-2  | latched")
	r.Kubectl(t, "uncordon", "cordon-2")
	r.Kubectl(t, "cordon", "cordon-2")
	commands.open(t)

	g.Expect(finish(t, run)).To(exits(0, `cordon-1 +Done .*someone else's\ncordon-2 +Done .*someone else's\ncordon-3 +Done +\S+\n`))
	g.Expect(r.cordoned(t)).To(ConsistOf("cordon-1", "cordon-2"))
	g.Expect(r.node(t, "cordon-1").Annotations).NotTo(HaveKey(ContainSubstring("ifo.kubevirt.io")))
}

func aDrainThatCannotGoOn(t *testing.T, r *rig) {
	g := NewWithT(t)
	r.Kubectl(t, "run", "bare", "--image=bare", `--overrides={"spec": {"nodeName": "stuck-2"}}`)
	g.Expect(r.run(t, "maintain stuck-2", "true")).To(exits(1, `stuck-2 +Failed .*no controller \(use --force.*default/bare`))
	g.Expect(r.cordoned(t)).To(BeEmpty())
	g.Expect(r.open(t)).To(BeEmpty())
	forced := r.start(t, "maintain stuck-2 --force", "true")

	r.nodes.Create(t, pinned("stuck", "stuck-1"))
	r.nodes.Settle(t, "stuck")
	lift := r.protect(t, "stuck")
	g.Expect(r.run(t, "maintain stuck-1 --holder stuck --drain-timeout 10s", r.reboot(t)...)).
		To(exits(1, `stuck-1 +Failed .*timed out after --drain-timeout 10s.*disruption budget`))
	g.Expect(finish(t, forced)).To(exits(0, `stuck-2 +Done`))
	g.Expect(r.cordoned(t)).To(ConsistOf("stuck-1"))

	// Once the node has been open to new pods, the grant no longer shows it to be clear.
	run := r.start(t, "maintain stuck-1 --holder stuck --expect-reboot", r.reboot(t)...)
	run.AwaitOutput(t, "disruption budget")
	job := simnodes.Job("report", "stuck-1", simnodes.Behaviour{})
	job.Spec.Template.Spec.NodeName = "stuck-1"
	r.nodes.Create(t, job)
	r.nodes.Settle(t, "report")
	r.Kubectl(t, "uncordon", "stuck-1")
	run.AwaitOutput(t, "someone else has uncordoned the node")
	lift()
	run.AwaitOutput(t, "default/report")
	g.Expect(r.report(t).Rebooted).To(BeEmpty())
	r.nodes.Finish(t, "report")
	g.Expect(finish(t, run)).To(exits(0, `stuck-1 +Done`))
	g.Expect(r.report(t)).To(And(HaveField("Rebooted", ConsistOf("stuck-1")), HaveField("UnsafeDrains", BeEmpty())))
}

func aNodeThatOnlyReadsReadyIsNotUncordoned(t *testing.T, r *rig) {
	g := NewWithT(t)
	noReboot := r.start(t, "maintain silent-2 --expect-reboot --ready-timeout 8s", "true")
	down := r.nodes.RebootCommand(t, time.Hour)
	g.Expect(r.run(t, "maintain silent-1 --holder silent --ready-timeout 8s", down...)).To(exits(1, `silent-1 +Failed .*renew its Lease`))
	g.Expect(r.Kubectl(t, "get", "node", "silent-1")).To(ContainSubstring(" Ready,SchedulingDisabled"))
	g.Expect(finish(t, noReboot)).To(exits(1, `silent-2 +Failed .*a new boot ID`))

	r.nodes.PowerOn(t, "silent-1")
	g.Expect(r.run(t, "maintain silent-1 --holder silent", down...)).To(exits(0, `silent-1 +Done`))
	g.Expect(r.cordoned(t)).To(ConsistOf("silent-2"))
	g.Expect(r.report(t).Rebooted).To(ConsistOf("silent-1"))
}

func holdersOfOneNodeTakeTurns(t *testing.T, r *rig) {
	g := NewWithT(t)
	commands := newLatch(t)
	first := r.start(t, "maintain shared-1 --holder first --expect-reboot", commands.then(r.reboot(t)...)...)
	first.AwaitOutput(t, "| latched")
	second := r.start(t, "maintain shared-1 --holder second --expect-reboot", r.reboot(t)...)
	second.AwaitOutput(t, "first holds the node")
	g.Expect(r.run(t, "acquire shared-1 --holder person")).To(HaveField("Code", 0))
	commands.open(t)

	first.AwaitOutput(t, "not uncordoning yet: person holds the node")
	g.Expect(r.cordoned(t)).To(ConsistOf("shared-1"))
	g.Expect(r.report(t).Rebooted).To(HaveLen(1))
	g.Expect(r.run(t, "release shared-1 --holder person")).To(HaveField("Code", 0))
	g.Expect(finish(t, first)).To(exits(0, `Done +\S+\n`))
	g.Expect(finish(t, second)).To(exits(0, `Done +\S+\n`))
	g.Expect(r.report(t).Rebooted).To(HaveLen(2))
	g.Expect(r.cordoned(t)).To(BeEmpty())
}

func aDrainIsCutShortOnlyOnceTheNodeHasBeenDownForFiveMinutes(t *testing.T, r *rig) {
	g := NewWithT(t)
	slow := pinned("slow", "failing-1")
	slow.Spec.Template.Annotations = simnodes.Deployment("slow", 1, simnodes.Behaviour{StopAfter: time.Hour}).Spec.Template.Annotations
	r.nodes.Create(t, slow)
	r.nodes.Settle(t, "slow")
	r.ApplyYAML(t, `{apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: data},
  spec: {attacher: csi, nodeName: failing-2, source: {persistentVolumeName: data}}}`)
	run := r.start(t, "maintain --node-selector pool=failing --grace-period 1", "echo", "repairing")
	run.AwaitOutput(t, "failing-1  Draining  evicting")
	run.AwaitOutput(t, "failing-2  Draining  waiting for volumes to detach")
	notReadyFor := func(d time.Duration) {
		for _, node := range r.pool.names() {
			r.nodes.PowerOff(t, node)
			r.Patch(t, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node}},
				`status: {conditions: [{type: Ready, status: "False", lastTransitionTime: "`+time.Now().Add(-d).UTC().Format(time.RFC3339)+`"}]}`)
		}
	}

	notReadyFor(time.Second)
	g.Consistently(run.Logs, 3*time.Second).ShouldNot(ContainSubstring("repairing"))
	notReadyFor(5 * time.Minute)
	run.AwaitOutput(t, "failing-1  | repairing")
	run.AwaitOutput(t, "failing-2  | repairing")
}

func anInterruptOrATimeoutWithdrawsTheNodesNotBegun(t *testing.T, r *rig) {
	g := NewWithT(t)
	commands := newLatch(t)
	run := r.start(t, "maintain --node-selector pool=stopped --holder stopped", commands.then("true")...)
	run.AwaitOutput(t, "| latched")
	g.Expect(run.Stop(t)).To(exits(2, `stopped-1 +Unfinished.*\nstopped-2 +NotBegun(?s).*--holder stopped\n$`))
	g.Expect(r.open(t)).To(ConsistOf("stopped-1 stopped Granted"))

	// The timeout leaves a running command alone, and its success is not forgotten.
	run = r.start(t, "maintain --node-selector pool=stopped --holder stopped --timeout 45s", commands.then("true")...)
	run.AwaitOutput(t, "| latched")
	run.AwaitOutput(t, "stopped-2  NotBegun  timed out")
	commands.open(t)
	g.Expect(finish(t, run)).To(exits(1, `stopped-1 +Unfinished .*timed out`))
	g.Expect(r.open(t)).To(ConsistOf("stopped-1 stopped Granted"))
	g.Expect(r.run(t, "maintain stopped-1 --holder stopped", "false")).To(exits(0, `stopped-1 +Done`))
}

func deletedNodesNeedNoMaintenance(t *testing.T, r *rig) {
	g := NewWithT(t)
	commands := newLatch(t)
	run := r.start(t, "maintain --node-selector pool=deleted", commands.then(r.Command(t, "kubectl").Path, "--cache-dir", controlplane.TempDir(t), "delete", "node", "$NODE")...)
	run.AwaitOutput(t, "deleted-1  | latched")
	r.Kubectl(t, "delete", "node", "deleted-2")
	run.AwaitOutput(t, "deleted-2  Gone")
	commands.open(t)
	g.Expect(finish(t, run)).To(exits(0, `deleted-1 +Done .*deleted\ndeleted-2 +Gone`))
	g.Expect(r.Kubectl(t, "get", "nodes", "-l", "pool=deleted", "-o", "name")).To(BeEmpty())
}
