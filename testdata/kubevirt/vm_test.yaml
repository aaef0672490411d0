apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: vm-lifecycle-rules
file: vm.yaml

cases:
- name: a VM that nobody asked to run is idle
  expect: []
- name: a halted VM is idle
  patch: {spec: {runStrategy: Halted}, status: {printableStatus: Stopped}}
  expect: []
- name: a running VM is idle
  patch: {spec: {runStrategy: Always}, status: {printableStatus: Running, ready: true}}
  expect: []
- name: a paused VM is idle, though it is not ready
  patch: {spec: {runStrategy: Always}, status: {printableStatus: Paused}}
  expect: []
- name: a ready VM from a release without printableStatus is idle
  patch: {spec: {running: true}, status: {ready: true}}
  expect: []
- name: a new VM that is to run is already starting
  patch: {spec: {running: true}}
  expect: [Starting]
- name: a stopped VM that always runs is about to start again
  patch: {spec: {runStrategy: Always}, status: {printableStatus: Stopped}}
  expect: [Starting]
- name: a request to stop does not start anything
  patch: {status: {printableStatus: Stopped, stateChangeRequests: [{action: Stop}]}}
  expect: []
- name: a start is on no known node
  patch:
    status: {printableStatus: Starting, conditions: [{type: Ready, status: "False", message: Guest is not running}]}
  expect: [{operation: Starting, class: Working, message: Guest is not running, nodes: null}]
- name: the message comes from the failure, not from the Ready condition
  patch:
    status:
      printableStatus: Starting
      conditions:
      - {type: Ready, status: "False", message: No instance}
      - {type: Failure, status: "True", message: Quota exceeded}
  expect: [{operation: Starting, class: Failing, message: Quota exceeded}]
- name: a VM waits for a disk to be uploaded
  patch:
    spec: {dataVolumeTemplates: [{spec: {source: {blank: {}}}}, {spec: {source: {upload: {}}}}]}
    status: {printableStatus: Provisioning}
  expect: [{operation: Provisioning, class: Waiting}]
- name: a VM whose disk has been uploaded is idle
  patch: {spec: {dataVolumeTemplates: [{spec: {source: {upload: {}}}}]}, status: {printableStatus: Stopped}}
  expect: []
- name: making a disk is work
  patch: {spec: {dataVolumeTemplates: [{spec: {source: {blank: {}}}}]}, status: {printableStatus: Provisioning}}
  expect: [{operation: Provisioning, class: Working}]
- name: an unbound volume is waited for
  patch: {status: {printableStatus: WaitingForVolumeBinding}}
  expect: [{operation: WaitingForVolumeBinding, class: Waiting}]
- name: a VM that fits no node cannot start
  patch:
    status:
      printableStatus: ErrorUnschedulable
      conditions: [{type: PodScheduled, status: "False", message: No node has enough memory}]
  expect: [{operation: StartFailing, class: Failing, message: "ErrorUnschedulable: No node has enough memory"}]
- name: a crashing VM cannot start
  patch: {status: {printableStatus: CrashLoopBackOff}}
  expect: [StartFailing]
- name: a VM whose image cannot be pulled cannot start
  patch: {status: {printableStatus: ErrImagePull}}
  expect: [StartFailing]
- name: a VM that is between image pulls cannot start
  patch: {status: {printableStatus: ImagePullBackOff}}
  expect: [StartFailing]
- name: a VM whose claim is missing cannot start
  patch: {status: {printableStatus: ErrorPvcNotFound}}
  expect: [StartFailing]
- name: a running VM names the snapshot that is being taken
  patch: {status: {printableStatus: Running, snapshotInProgress: nightly}}
  expect: [{operation: Snapshotting, message: Taking snapshot nightly}]
- name: a stopped VM names the restore that is running
  patch: {status: {printableStatus: Stopped, restoreInProgress: undo}}
  expect: [{operation: Restoring, message: Running restore undo}]
- name: a VM is terminating when its status says so
  patch: {status: {printableStatus: Terminating}}
  expect: [Terminating]

- name: a migration blocks the nodes of both launcher pods
  patch: {status: {printableStatus: Migrating}}
  pods: [{node: n1, owner: VirtualMachineInstance/web}, {node: n2, owner: VirtualMachineInstance/web, state: ContainerCreating}, {node: n3, owner: VirtualMachineInstance/other}]
  expect: [{operation: Migrating, nodes: [n1, n2]}]
- name: provisioning is failing if a quota refuses a disk
  patch:
    status:
      printableStatus: Provisioning
      conditions: [{type: Failure, status: "True", reason: FailedCreate, message: No storage is left in the quota}]
  expect: [{operation: Provisioning, class: Failing, message: No storage is left in the quota}]
- name: a disk that nothing provisions blocks no node
  patch: {spec: {runStrategy: Always}, status: {printableStatus: Provisioning}}
  pods: [{node: n3, owner: VirtualMachineInstance/other}]
  expect: [{operation: Provisioning, class: Working, nodes: []}]
- name: a VM whose volumes must be recovered by hand is not about to start
  patch:
    spec: {runStrategy: Always}
    status:
      printableStatus: Stopped
      conditions:
      - {type: Ready, status: "False", message: No instance}
      - {type: ManualRecoveryRequired, status: "True", reason: The volumes were half copied}
  expect: [{operation: Starting, class: Failing, message: The volumes were half copied}]
- name: a VM whose instance has its pod refused is stuck too
  patch:
    status:
      printableStatus: Starting
      conditions: [{type: Synchronized, status: "False", reason: FailedCreate, message: The pod exceeds a quota}]
  expect: [{operation: Starting, class: Failing, message: The pod exceeds a quota}]
- name: waiting for the claim that stores firmware state is not a fault
  patch:
    status: {printableStatus: Starting, conditions: [{type: Synchronized, status: "False", reason: BackendStorageNotReady}]}
  expect: [{operation: Starting, class: Working}]
- name: a fault on a running VM is not a failed start
  patch: {status: {printableStatus: Running, conditions: [{type: Failure, status: "True", reason: HotPlugVolumeError}]}}
  expect: []

timelines:
- name: a VM is provisioned and started
  steps:
  - patch: {status: {printableStatus: Provisioning}}
    active: [Provisioning]
  - patch: {status: {printableStatus: Starting}}
    active: [Starting]
    completed: [{operation: Provisioning, outcome: Succeeded}]
  - patch: {status: {printableStatus: Running}}
    active: []
    completed: [{operation: Starting, outcome: Succeeded}]
- name: a disk import fails
  steps:
  - patch: {status: {printableStatus: Provisioning}}
    active: [Provisioning]
  - patch: {status: {printableStatus: DataVolumeError}}
    active: [StartFailing]
    completed: [{operation: Provisioning, outcome: Failed}]
- name: a start that gets stuck has failed
  steps:
  - patch: {status: {printableStatus: Starting}}
    active: [Starting]
  - patch: {status: {printableStatus: ErrorUnschedulable}}
    active: [StartFailing]
    completed: [{operation: Starting, outcome: Failed}]
- name: a restart is in flight even while the VM reads Stopped
  steps:
  - patch: {status: {printableStatus: Stopping, stateChangeRequests: [{action: Stop}, {action: Start}]}}
    active: [Stopping]
  - patch: {status: {printableStatus: Stopped}}
    active: [Starting]
    completed: [{operation: Stopping, outcome: Succeeded}]
  - patch: {status: {printableStatus: Starting, stateChangeRequests: null}}
    active: [Starting]
  - patch: {status: {printableStatus: Running}}
    active: []
    completed: [{operation: Starting, outcome: Succeeded}]
- name: a migration ends with no outcome, because the VM does not give one
  steps:
  - patch: {status: {printableStatus: Migrating}}
    active: [Migrating]
  - patch: {status: {printableStatus: Running}}
    active: [Migrating]
  - wait: 31s
    active: []
    completed: [{operation: Migrating, outcome: Ended}]
- name: a VM arrives from another cluster
  steps:
  - patch: {status: {printableStatus: WaitingForReceiver}}
    active: [{operation: WaitingForReceiver, class: Waiting}]
  - patch: {status: {printableStatus: Migrating}}
    active: [Migrating]
    completed: [{operation: WaitingForReceiver, outcome: Succeeded}]
- name: a start is cut short by a stop, and the stop by a deletion
  steps:
  - patch: {status: {printableStatus: Starting}}
    active: [Starting]
  - patch: {status: {printableStatus: Stopping}}
    active: [Stopping]
    completed: [{operation: Starting, outcome: Superseded, supersededBy: Stopping}]
  - patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}
    active: [Terminating]
    completed: [{operation: Stopping, outcome: Superseded, supersededBy: Terminating}]
  - delete: true
    active: []
    completed: [{operation: Terminating, outcome: SubjectDeleted}]
