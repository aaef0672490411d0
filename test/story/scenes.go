package story

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inflightops/inflightops/test/controlplane"
)

// VM is a VirtualMachine and its instance.
type VM struct {
	Machine, Instance *unstructured.Unstructured
}

// StartVM starts the VM my-vm on node-a.
func (s Story) StartVM() VM {
	s.T.Helper()
	s.say("A virtual machine starts")
	machine := s.apply(`
apiVersion: kubevirt.io/v1
kind: VirtualMachine
metadata: {name: my-vm}
spec: {runStrategy: Always, template: {spec: {domain: {devices: {}}}}}
status: {printableStatus: Starting}`)
	instance := s.apply(`
apiVersion: kubevirt.io/v1
kind: VirtualMachineInstance
metadata:
  name: my-vm
  ownerReferences: [{apiVersion: kubevirt.io/v1, kind: VirtualMachine, name: my-vm, uid: ` + string(machine.GetUID()) + `}]
spec: {domain: {devices: {}}}
status: {phase: Scheduled, nodeName: node-a}`)
	s.await("VirtualMachine Starting", "VirtualMachineInstance Scheduled")
	s.show(0, "get", "ifos")

	s.say("It is running")
	s.Cluster.Patch(s.T, instance, `status: {phase: Running}`)
	s.Cluster.Patch(s.T, machine, `status: {printableStatus: Running, ready: true}`)
	s.await()
	s.show(0, "get", "ifos")
	return VM{Machine: machine, Instance: instance}
}

// Migrate moves the VM to node-b, while an administrator waits to drain node-a.
func (s Story) Migrate(vm VM) {
	s.T.Helper()
	s.say("It migrates from node-a to node-b")
	migration := s.apply(`
apiVersion: kubevirt.io/v1
kind: VirtualMachineInstanceMigration
metadata: {name: my-vm-migration}
spec: {vmiName: my-vm}
status: {phase: Running}`)
	s.Cluster.Patch(s.T, vm.Instance, `status: {migrationState: {sourceNode: node-a, targetNode: node-b}}`)
	s.Cluster.Patch(s.T, vm.Machine, `status: {printableStatus: Migrating}`)
	s.await("VirtualMachine Migrating", "VirtualMachineInstance LiveMigrating", "VirtualMachineInstanceMigration Running")
	s.show(0, "get", "ifos", "--field-selector", "status.phase=Active")
	s.show(0, "ifo", "tree")

	s.say("Is it safe to drain node-a?")
	s.show(1, "ifo", "check", "--node", "node-a")

	s.say("Wait until it is. Meanwhile, the migration finishes")
	wait := s.begin("ifo", "wait", "--node", "node-a", "--quiet-for", "1s", "--timeout", "2m")
	wait.showUntil("LiveMigrating")
	s.Cluster.Patch(s.T, vm.Instance, `status: {nodeName: node-b, migrationState: {completed: true}}`)
	s.Cluster.Patch(s.T, migration, `status: {phase: Succeeded}`)
	s.Cluster.Patch(s.T, vm.Machine, `status: {printableStatus: Running}`)
	wait.end(0)
	s.await()
}

// LoseOperator kills the manager, after which the gate must refuse to answer.
func (s Story) LoseOperator(manager *controlplane.Manager) {
	s.T.Helper()
	s.say("The operator dies. No operation is Active, but that is no longer an all-clear")
	manager.Kill()
	s.show(2, "ifo", "check")
}

func (s Story) apply(manifest string) *unstructured.Unstructured {
	s.T.Helper()
	return s.Cluster.ApplyYAML(s.T, manifest)[0]
}
