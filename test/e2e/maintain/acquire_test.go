package maintain

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/simnodes"
)

func TestAcquireWaitsForTheWorkAndReleaseFreesTheBudget(t *testing.T) {
	g, r := NewWithT(t), newRig(t, 2, 1)
	r.nodes.Create(t, simnodes.Job("report", "node-1", simnodes.Behaviour{}))
	r.nodes.Settle(t, "report")

	g.Expect(r.run(t, "acquire node-1 --dry-run")).To(exits(1, `WOULD WAIT: node-1: .*report`))
	g.Expect(r.run(t, "acquire node-2 --dry-run")).To(exits(0, `WOULD BE GRANTED: node-2`))
	g.Expect(r.run(t, "acquire node-9 --dry-run")).To(exits(2, `no such node`))
	g.Expect(r.Kubectl(t, "get", "permits", "-o", "name")).To(BeEmpty())
	g.Expect(r.run(t, "acquire node-9")).To(exits(2, `node-9: there is no such node`))

	interrupted := r.start(t, "acquire node-1")
	interrupted.AwaitOutput(t, "report")
	g.Expect(interrupted.Stop(t)).To(exits(2, `node-1`))
	g.Expect(r.open(t)).To(BeEmpty())

	g.Eventually(func() controlplane.Result { return r.run(t, "acquire node-1 --timeout 5s -o json") }).
		Should(exits(1, `(?s)"granted": false.*"reason": "Busy".*timed out.*"subject": "Job/default/report"`))
	g.Expect(r.open(t)).To(BeEmpty())

	waiting := r.start(t, "acquire node/node-1 --reason disk")
	waiting.AwaitOutput(t, "report")
	r.nodes.Finish(t, "report")
	g.Expect(finish(t, waiting)).To(exits(0, `GRANTED: node-1 to \S+@`))
	g.Expect(r.run(t, "acquire node-1 --duration 3h")).To(exits(0, `GRANTED`))
	g.Expect(r.Kubectl(t, "get", "permits", "-o", "jsonpath={.items[*].spec['reason','duration']}")).To(Equal("disk 3h0m0s"))
	g.Expect(r.run(t, "nodes")).To(exits(0, `node-1 +Clear +Granted \(\S+@`))
	g.Expect(r.run(t, "acquire node-2 --dry-run")).To(exits(1, `At most 1 node .*node-1 is granted`))

	g.Expect(r.run(t, "release node-1 --holder someone")).To(exits(0, `Nothing to release.*\n.* has a permit for node-1`))
	g.Expect(r.open(t)).To(HaveLen(1))
	r.Kubectl(t, "cordon", "node-1")
	g.Expect(r.run(t, "release node-1")).To(exits(0, `RELEASED.*\nnode-1 is still cordoned`))
	g.Eventually(func() controlplane.Result { return r.run(t, "release node-1 --wait --timeout 3s") }).Should(exits(1, `timed out`))
	r.Kubectl(t, "uncordon", "node-1")
	g.Expect(r.run(t, "release node-1 --wait")).To(HaveField("Code", 0))
	g.Expect(r.Kubectl(t, "get", "permits", "-o", "jsonpath={.items[*].status.phase}")).To(Equal("Completed"))

	r.setPolicy(t, "frozen: true")
	frozen := r.start(t, "acquire node-2 --holder night")
	frozen.AwaitOutput(t, "frozen")
	g.Expect(r.run(t, "acquire node-2 --holder night --force --reason fire")).To(exits(0, `GRANTED`))
	g.Expect(finish(t, frozen)).To(exits(0, `GRANTED`))
	g.Expect(r.open(t)).To(ConsistOf("node-2 night Granted"))
}

func TestWithoutPermitsTheCommandsSaySoAndExit2(t *testing.T) {
	t.Parallel()
	g, c := NewWithT(t), controlplane.Borrow(t)
	c.ApplyYAML(t, "{apiVersion: v1, kind: Node, metadata: {name: n1}}")
	for _, line := range []string{"acquire n1", "release n1", "maintain n1 -o json -- true"} {
		g.Expect(finish(t, start(t, c, line))).To(exits(2, `does not serve maintenancepermits`), line)
	}

	c.ApplyOperator(t, controlplane.OperatorNamespace, "user-roles")
	c.StartManager(t, controlplane.ManagerOptions{})
	acquire, maintain := start(t, c, "acquire n1"), start(t, c, "maintain n1 -- true")
	for line, want := range map[string]string{
		"maintain n2 -- true":                  `there is no node "n2"`,
		"maintain --node-selector a=b -- true": `no node fits`,
		"maintain n1 -- no-such-program":       `no-such-program.*not found`,
		"maintain n1 --expect-reboot -- true":  `n1 reports no boot ID`,
	} {
		g.Expect(finish(t, start(t, c, line))).To(And(exits(2, `^$`), says(want)), line)
	}
	c.Kubectl(t, "create", "clusterrolebinding", "viewer", "--clusterrole=ifo-viewer", "--user=viewer")
	viewer := c.Impersonating(t, "viewer")
	g.Eventually(func() controlplane.Result { return finish(t, start(t, viewer, "maintain n1 -- true")) }).
		Should(And(exits(2, `^$`), says(`you lack: create pods/eviction, patch nodes`)))
	g.Expect(finish(t, start(t, viewer, "acquire n1 --holder viewer"))).To(exits(2, `forbidden`))

	g.Expect(finish(t, acquire)).To(exits(2, `PERMITS=true`))
	g.Expect(finish(t, maintain)).To(exits(2, `PERMITS=true`))
	g.Expect(open(t, c)).To(BeEmpty())
}
