package maintain

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/simnodes"
)

func TestAFailedCommandStopsTheRunAndTheSameHolderCarriesOn(t *testing.T) {
	g, r := NewWithT(t), newRig(t, 3, 1)
	r.nodes.Create(t, simnodes.Database("db", 3, simnodes.Behaviour{ReadyAfter: 3 * time.Second}), simnodes.DaemonSet("agent", simnodes.Behaviour{}))
	r.nodes.Settle(t, "db", "agent")
	g.Expect(r.run(t, "wait --quiet-for 0")).To(HaveField("Code", 0))

	failed := r.run(t, "maintain --all --expect-reboot", script(`echo "at $NODE"; [ {} != node-2 ] && exec "$@"`, r.reboot(t)...)...)
	g.Expect(failed).To(exits(1, `node-1 +Done.*\nnode-2 +Failed .*exit status 1\nnode-3 +NotBegun(?s).*node-2 stays cordoned`))
	g.Expect(failed).To(says(`node-2 +\| at node-2`))
	holder := regexp.MustCompile(`^Maintaining 3 nodes with --holder (\S+)\n`).FindStringSubmatch(failed.Stderr)
	g.Expect(holder).To(HaveLen(2))
	g.Expect(r.cordoned(t)).To(ConsistOf("node-2"))
	g.Expect(r.open(t)).To(ConsistOf("node-2 " + holder[1] + " Granted"))

	resumed := r.run(t, "maintain --all --expect-reboot -o json --holder "+holder[1], r.reboot(t)...)
	g.Expect(resumed).To(exits(0, `"result": "Completed"`))
	g.Expect(states(t, resumed)).To(Equal([]string{"node-1 Skipped", "node-2 Done", "node-3 Done"}))
	g.Expect(r.run(t, "maintain node-1 --expect-reboot", r.reboot(t)...)).To(exits(0, `node-1 +Done`), "a new holder does the node again")

	report := r.judge.Report(t)
	g.Expect(report.Rebooted).To(Equal([]string{"node-1", "node-2", "node-3", "node-1"}))
	g.Expect(report.Harm()).To(BeEmpty())
	g.Expect(report.MostOut).To(HaveLen(1))
	g.Expect(r.cordoned(t)).To(BeEmpty())
	g.Expect(r.open(t)).To(BeEmpty())
}

func TestTheCommandWaitsForWhatTheDrainStartedAndTheOperatorIsEvictedLast(t *testing.T) {
	g, r := NewWithT(t), newRig(t, 1, 1)
	r.ApplyYAML(t, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: maps}, rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: maps}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: maps}
subjects: [{kind: ServiceAccount, namespace: ifo-system, name: ifo-manager}]
---
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: maps}
spec:
  target: {group: "", version: v1, resource: configmaps}
  rules:
  - {operation: Evacuating, expression: "object.metadata.name == 'vm'", nodesExpression: "['node-1']"}
  - {operation: Rebuilding, expression: "object.metadata.name == 'storage'", clusterWide: true}
---
{apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: leaves}, spec: {attacher: csi, nodeName: node-1, source: {persistentVolumeName: data}}}
---
{apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: stays}, spec: {attacher: csi, nodeName: node-1, source: {persistentVolumeName: logs}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: logs, namespace: default}
spec: {volumeName: logs, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: static, namespace: default, annotations: {kubernetes.io/config.mirror: x}}
spec: {nodeName: node-1, containers: [{name: main, image: static}], volumes: [{name: logs, persistentVolumeClaim: {claimName: logs}}]}`)
	r.AwaitRuleSets(t)
	operator := pinned("operator", "node-1")
	operator.Spec.Template.Labels["app.kubernetes.io/name"], operator.Spec.Template.Labels["app.kubernetes.io/component"] = "inflightops", "manager"
	r.nodes.Create(t, operator, pinned("launcher", "node-1"))
	r.nodes.Settle(t, "operator", "launcher")
	lift := r.protect(t, "launcher")

	// The manager dies with its pod, which has nowhere else to run.
	user := r.Through(t, func(apiServer http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if strings.Contains(request.URL.Path, "/pods/operator-") && request.Method == http.MethodPost {
				r.manager.Kill()
			}
			apiServer.ServeHTTP(w, request)
		})
	})
	run := start(t, user, "maintain node-1 --expect-reboot", r.reboot(t)...)
	run.AwaitOutput(t, "disruption budget")
	r.Kubectl(t, "create", "configmap", "vm")
	r.Kubectl(t, "create", "configmap", "storage")
	lift()
	run.AwaitOutput(t, "waiting for Evacuating on ConfigMap/default/vm\n")
	r.Kubectl(t, "delete", "configmap", "vm")
	run.AwaitOutput(t, "waiting for volumes to detach: data\n")
	g.Expect(r.judge.Report(t).Rebooted).To(BeEmpty())
	r.Kubectl(t, "delete", "volumeattachment", "leaves")

	g.Expect(finish(t, run)).To(exits(0, `node-1 +Done`))
	g.Expect(r.manager.Wait(t).Code).To(Equal(-1))
	g.Expect(r.judge.Report(t).Rebooted).To(ConsistOf("node-1"))
}

func TestTheRunOutlastsTheAPIServer(t *testing.T) {
	g, r := NewWithT(t), newRig(t, 2, 1)
	commands := newLatch(t)
	run := r.start(t, "maintain --all", commands.then("true")...)
	run.AwaitOutput(t, "| latched")
	r.StopAPIServer(t)
	commands.open(t)
	run.AwaitOutput(t, "Running  the API server does not answer")
	r.StartAPIServer(t)

	result := finish(t, run)
	g.Expect(result).To(exits(0, `2 done`))
	g.Expect(strings.Count(result.Stderr, "| latched")).To(Equal(2))
	g.Expect(r.cordoned(t)).To(BeEmpty())
}
