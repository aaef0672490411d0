package permits

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/simnodes"
)

func TestALostDaemonSetPodIsAwaitedWhileItsNodeIsTaintedAsUnhealthy(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	nodes := simnodes.Start(t, r.Cluster, simnodes.Options{Count: 1})
	nodes.Create(t, simnodes.DaemonSet("agent", simnodes.Behaviour{}))
	nodes.Settle(t, "agent")
	r.setPolicy("all", "{settleFor: 1s}")
	r.startManager(nil)
	permit := r.ask("node-1")
	r.await(permit, `^Granted/Clear`)

	// The DaemonSet's status leaves the tainted node out, so it shows no missing pod.
	const taint = "node.kubernetes.io/out-of-service:NoSchedule"
	r.Kubectl(t, "taint", "node", "node-1", taint)
	r.Kubectl(t, "delete", "pods", "--all", "--force")
	r.Kubectl(t, "wait", "daemonset/agent", "--for=jsonpath={.status.desiredNumberScheduled}=0", "--timeout=2m")
	r.release(permit)
	r.await(permit, `^Recovering/Released: Waiting for the pod of DaemonSet default/agent to be ready$`)
	r.Consistently(r.state(permit), 2*time.Second).Should(HavePrefix("Recovering/"))

	r.Kubectl(t, "taint", "node", "node-1", taint+"-")
	r.await(permit, `^Completed/Recovered`)
	r.Expect(nodes.Pods(t, "agent")).To(ConsistOf(HaveField("Status.Phase", BeEquivalentTo("Running"))))
}
