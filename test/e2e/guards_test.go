package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

const (
	migrating  = "printableStatus: Migrating"
	vmCRD      = "kubevirt.io_virtualmachines"
	vmGuardEnv = "packs: [builtin:kubevirt]\nguards: [{name: vm-delete, action: %s, exempt: {users: [robot], groups: [on-call]}}]"
)

func TestGuardRefusesToDeleteABusyVM(t *testing.T) {
	c := newGuardedCluster(t, fmt.Sprintf(vmGuardEnv, "Deny"), []string{vmCRD})
	refused := beRefusedBy("vm-delete")
	busyVM := func(t *testing.T, metadata string) client.Object {
		t.Helper()
		vm := addVM(t, c.Cluster, metadata, migrating)
		NewWithT(t).Eventually(deleting(t, c.Cluster, vm)).Should(refused)
		return vm
	}

	for operation, status := range map[string]string{"Migrating": migrating, "Snapshotting": "snapshotInProgress: a", "Restoring": "restoreInProgress: a"} {
		t.Run("until it is done "+operation, func(t *testing.T) {
			g, vm := NewWithT(t), addVM(t, c.Cluster, "name: "+strings.ToLower(operation)+strings.Repeat("-long", 15), status)
			g.Eventually(deleting(t, c.Cluster, vm)).Should(refused)
			var records v1alpha1.InFlightOperationList
			g.Expect(c.Client.List(t.Context(), &records, client.MatchingLabels{v1alpha1.LabelSubjectUID: string(vm.GetUID())})).To(Succeed())
			g.Expect(c.Client.Delete(t.Context(), vm)).To(MatchError(And(ContainSubstring(overrideAnnotation), ContainSubstring(
				"%s is in flight on VirtualMachine default/%s (InFlightOperation %s)", operation, vm.GetName(), records.Items[0].Name))))

			c.Patch(t, vm, "status: {printableStatus: Running, snapshotInProgress: null, restoreInProgress: null}")
			g.Eventually(func() error { return c.Client.Delete(t.Context(), vm) }).Should(Succeed())
		})
	}

	t.Run("only the busy one, even in a collection", func(t *testing.T) {
		g := NewWithT(t)
		c.Kubectl(t, "create", "namespace", "shop")
		vm := busyVM(t, "name: web, namespace: shop")
		g.Expect(c.Client.Delete(t.Context(), addVM(t, c.Cluster, "name: web", "printableStatus: Running"))).To(Succeed())
		g.Expect(c.Client.DeleteAllOf(t.Context(), vm, client.InNamespace("shop"))).To(refused)
	})

	t.Run("unless the user is exempt", func(t *testing.T) {
		g, vm := NewWithT(t), busyVM(t, "name: exempt")
		as := func(user string, groups ...string) error {
			return deleting(t, c.Impersonating(t, user, append(groups, "system:masters")...), vm)()
		}
		g.Expect(as("system:serviceaccount:kubevirt:kubevirt-controller")).To(Succeed())
		g.Expect(as("robot")).To(Succeed())
		g.Expect(as("someone", "on-call")).To(Succeed())
		g.Expect(as("someone")).To(refused)
	})

	manager := c.Impersonating(t, "system:kube-controller-manager", "system:masters")
	for namespace, controllers := range map[string]struct{ collector, namespaces *controlplane.Cluster }{
		"as-controller-manager": {manager, manager},
		"as-service-accounts":   {c.As(t, "kube-system", "generic-garbage-collector"), c.As(t, "kube-system", "namespace-controller")},
	} {
		t.Run("never to Kubernetes' controllers "+namespace, func(t *testing.T) {
			if !controllers.collector.StartControllers(t, "garbagecollector") || !controllers.namespaces.StartControllers(t, "namespace") {
				t.Skip("there is no kube-controller-manager")
			}
			awaitGone := func(object client.Object) {
				t.Helper()
				NewWithT(t).Eventually(func() error { return c.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object) }).
					Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
			}
			made := c.ApplyYAML(t, fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s}}", namespace))
			owned := busyVM(t, fmt.Sprintf("name: %[1]s, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: %[1]s, uid: %s}]", namespace, made[1].GetUID()))
			busyVM(t, "name: web, namespace: "+namespace)
			c.Kubectl(t, "delete", "--wait=false", "configmap/"+namespace, "namespace/"+namespace)
			awaitGone(owned)
			awaitGone(made[0])
		})
	}

	g, stale, last := NewWithT(t), busyVM(t, "name: stale"), busyVM(t, "name: last")
	t.Log("The operator dies, and the API server restarts.")
	c.manager.Kill()
	c.Patch(t, stale, "status: {printableStatus: Running}")
	c.StopAPIServer(t)
	c.StartAPIServer(t)
	g.Eventually(deleting(t, c.Cluster, stale)).Should(refused)
	c.Kubectl(t, "annotate", "virtualmachine/stale", overrideAnnotation+"=the record is stale")
	g.Expect(c.Client.Delete(t.Context(), stale)).To(Succeed())
	g.Expect(deleting(t, c.Cluster, last)()).To(refused)

	t.Log("The CRD goes and the policy stays, also through another restart.")
	c.RetryCRDCleanup(t)
	c.Kubectl(t, "delete", "crd/inflightoperations.ifo.kubevirt.io")
	g.Eventually(deleting(t, c.Cluster, last)).Should(Succeed())
	c.StopAPIServer(t)
	c.StartAPIServer(t)
	c.Kubectl(t, "get", "validatingadmissionpolicybinding/ifo-guard-vm-delete")
	g.Eventually(deleting(t, c.Cluster, last)).Should(Succeed())
	g.Consistently(deleting(t, c.Cluster, last), "2s").Should(Succeed())
}

func TestGuardCanWarnOrAuditInstead(t *testing.T) {
	g, folder := NewWithT(t), t.TempDir()
	policy, log := filepath.Join(folder, "policy.yaml"), filepath.Join(folder, "audit.log")
	g.Expect(os.WriteFile(policy, []byte("apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata, verbs: [delete]}]"), 0o600)).To(Succeed())
	c := newGuardedCluster(t, fmt.Sprintf(vmGuardEnv, "Warn"), []string{vmCRD}, "--audit-policy-file="+policy, "--audit-log-path="+log)
	addVM(t, c.Cluster, "name: web", migrating)
	const conflict = "Migrating is in flight on VirtualMachine default/web"
	warnings := func() string {
		result := c.Run(t, "kubectl", "delete", "virtualmachine/web", "--dry-run=server")
		g.Expect(result.Code).To(BeZero(), result.Stderr)
		return result.Stderr
	}
	g.Eventually(warnings).Should(And(HavePrefix("Warning: "), ContainSubstring(conflict)))
	g.Expect(os.ReadFile(log)).NotTo(ContainSubstring(conflict))

	c.repository.setEnvironment(t, fmt.Sprintf(vmGuardEnv, "Audit"))
	c.sync(t)
	g.Eventually(warnings).Should(BeEmpty())
	g.Eventually(os.ReadFile).WithArguments(log).Should(And(ContainSubstring("validation.policy.admission.k8s.io/validation_failure"), ContainSubstring(conflict)))
}

func TestGuardsRefuseToCordonABusyNode(t *testing.T) {
	// With no kubelet, the rollout of the operator's own Deployment would be in flight for ever.
	const environment = `packs: [builtin:generic, builtin:kubevirt, builtin:nodemaintenance, builtin:openshift]
overrides: [{ruleSet: deployment-rules, disabled: true}]
guards:
- {name: node-cordon, action: Deny}`
	c := newGuardedCluster(t, environment,
		[]string{"kubevirt.io_virtualmachineinstances", "kubevirt.io_kubevirts", "nodemaintenance.medik8s.io_nodemaintenances", "config.openshift.io_clusterversions"})
	g, refused := NewWithT(t), beRefusedBy("node-cordon")
	for _, name := range []string{"source", "target", "idle", "maintained", "working"} {
		c.ApplyYAML(t, "{apiVersion: v1, kind: Node, metadata: {name: "+name+"}}")
	}
	cordoning := func(c *controlplane.Cluster, name string) func() error {
		return func() error {
			node := &corev1.Node{}
			node.Name = name
			return c.Client.Patch(t.Context(), node, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"unschedulable": true}}`)), client.DryRunAll)
		}
	}

	c.ApplyYAML(t, `
{apiVersion: nodemaintenance.medik8s.io/v1beta1, kind: NodeMaintenance, metadata: {name: firmware}, spec: {nodeName: maintained}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: report}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`)
	awaitOperations(t, c.Cluster, "/firmware Draining Working", "default/report Running Working")
	c.ApplyYAML(t, `{apiVersion: kubevirt.io/v1, kind: VirtualMachineInstance, metadata: {name: web}, spec: {domain: {devices: {}}},
  status: {phase: Running, nodeName: source, migrationState: {sourceNode: source, targetNode: target}}}`)
	g.Eventually(cordoning(c.Cluster, "source")).Should(refused)
	g.Expect(c.Run(t, "kubectl", "cordon", "target").Stderr).To(ContainSubstring("LiveMigrating is in flight on VirtualMachineInstance default/web"))
	g.Expect(cordoning(c.Cluster, "idle")()).To(Succeed())
	g.Expect(cordoning(c.Cluster, "maintained")()).To(Succeed())
	c.Kubectl(t, "label", "node/source", "rack=a")

	t.Log("A Job holds the node of its pod, and no other.")
	c.ApplyYAML(t, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: report}}")
	uid := c.Kubectl(t, "get", "job/report", "--output", "jsonpath={.metadata.uid}")
	c.ApplyYAML(t, `{apiVersion: v1, kind: Pod, metadata: {name: report-1, labels: {batch.kubernetes.io/controller-uid: `+uid+`}},
  spec: {nodeName: working, serviceAccountName: report, containers: [{name: a, image: a}]}}`)
	g.Eventually(cordoning(c.Cluster, "working")).Should(refused)
	g.Expect(cordoning(c.Cluster, "idle")()).To(Succeed())

	t.Log("Unknown nodes count once their guard is on.")
	c.repository.setEnvironment(t, environment+"\n- {name: node-cordon-unplaced, action: Deny}")
	c.sync(t)
	c.ApplyYAML(t, `{apiVersion: ifo.kubevirt.io/v1alpha1, kind: OperationRuleSet, metadata: {name: unplaced},
  spec: {target: {group: batch, version: v1, resource: jobs}, rules: [{operation: Unplaced, expression: "true"}]}}`)
	g.Eventually(cordoning(c.Cluster, "idle")).Should(beRefusedBy("node-cordon-unplaced"))
	c.Kubectl(t, "delete", "job/report")
	g.Eventually(cordoning(c.Cluster, "idle")).Should(Succeed())

	t.Log("A cluster update drains nodes itself, so it refuses no cordon.")
	c.ApplyYAML(t, `{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, spec: {clusterID: 00000000-0000-4000-8000-000000000000},
  status: {availableUpdates: [], desired: {version: 4.18.1, image: a}, observedGeneration: 1, versionHash: a, conditions: [
    {type: Available, status: "False", lastTransitionTime: "2026-01-01T00:00:00Z"}, {type: Progressing, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}]}}`)
	g.Eventually(func() string {
		return c.Kubectl(t, "get", "ifos", "--selector", v1alpha1.LabelSubjectKind+"=ClusterVersion", "--output", "jsonpath={.items[*].status.drains}")
	}).Should(Equal("true"))
	g.Consistently(cordoning(c.Impersonating(t, "system:hosted-cluster-config", "system:masters"), "idle"), "2s").Should(Succeed())

	t.Log("Any other cluster-wide operation involves every node, but for those who are exempt.")
	c.ApplyYAML(t, "{apiVersion: kubevirt.io/v1, kind: KubeVirt, metadata: {name: kubevirt}, spec: {}}")
	g.Eventually(cordoning(c.Cluster, "idle")).Should(refused)
	controller := c.Impersonating(t, "system:serviceaccount:openshift-machine-config-operator:machine-config-controller", "system:masters")
	g.Expect(cordoning(controller, "idle")()).To(Succeed())

	t.Log("The override needs no operator.")
	c.manager.Kill()
	c.Kubectl(t, "annotate", "node/source", overrideAnnotation+"=the disk is failing")
	c.Kubectl(t, "cordon", "source")
	c.Kubectl(t, "annotate", "node/source", overrideAnnotation+"-")
	c.Kubectl(t, "uncordon", "source")
	g.Expect(cordoning(c.Cluster, "source")()).To(refused)
}
