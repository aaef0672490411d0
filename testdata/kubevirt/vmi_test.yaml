apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: vmi-rules
file: vmi.yaml

cases:
- name: a running instance is idle
  expect: []
- name: Running is a lasting state, reported only on request
  enable: [Running]
  expect: [{operation: Running, class: Steady, nodes: [n1]}]
- name: a finished instance is neither running nor starting
  patch: {status: {phase: Succeeded}}
  enable: [Running, Starting]
  expect: []
- name: an instance with no status is pending, on no known node
  patch: {status: null}
  expect: [{operation: Pending, class: Working, nodes: null}]
- name: Starting covers a pending instance
  patch: {status: {phase: Pending}}
  enable: [Starting]
  expect: [Pending, {operation: Starting, class: Working}]
- name: Starting covers a placed instance
  patch: {status: {phase: Scheduled}}
  enable: [Starting]
  expect: [Scheduled, Starting]
- name: an instance that fits no node waits
  patch:
    status:
      phase: Scheduling
      nodeName: null
      conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: No node has enough memory}]
  enable: [Starting]
  expect:
  - {operation: Scheduling, class: Waiting, message: No node has enough memory}
  - {operation: Starting, class: Waiting}
- name: an instance whose provisioning pod fits no node waits
  patch: {status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}}
  expect: [{operation: Pending, class: Waiting}]
- name: a pod that is unscheduled for another reason is still being worked on
  patch: {status: {phase: Scheduling, conditions: [{type: PodScheduled, status: "False", reason: SchedulerError}]}}
  enable: [Starting]
  expect: [{operation: Scheduling, class: Working}, {operation: Starting, class: Working}]
- name: a reason left on a scheduled pod is ignored
  patch: {status: {phase: Scheduling, conditions: [{type: PodScheduled, status: "True", reason: Unschedulable}]}}
  expect: [{operation: Scheduling, class: Working}]
- name: a failed instance no longer waits for a node
  patch: {status: {phase: Failed, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}}
  enable: [Starting]
  expect: []
- name: a volume is filled before the instance is scheduled
  patch: {status: {phase: Pending, conditions: [{type: Provisioning, status: "True"}]}}
  expect: [Pending, Provisioning]
- name: the receiving end of a migration waits for its source
  patch: {status: {phase: WaitingForSync}}
  expect: [{operation: WaitingForSync, class: Waiting}]
- name: an instance that was asked to leave waits for its migration
  patch: {status: {evacuationNodeName: n1}}
  expect: [{operation: Evacuating, class: Waiting, message: Asked to leave n1, nodes: [n1]}]
- name: a migration involves both nodes
  patch:
    status:
      migrationState: {migrationUid: m1, sourceNode: n1, targetNode: n2, startTimestamp: "2026-01-01T00:00:00Z"}
  expect:
  - operation: LiveMigrating
    class: Working
    message: Migrating to n2
    nodes: [n1, n2]
    started: "2026-01-01T00:00:00Z"
- name: a migration with no target yet may involve any node
  patch: {status: {migrationState: {migrationUid: m1}}}
  expect: [{operation: LiveMigrating, nodes: null}]
- name: the source of a migration defaults to the instance's node
  patch: {status: {migrationState: {targetNode: n2}}}
  expect: [{operation: LiveMigrating, nodes: [n1, n2]}]
- name: a start time is enough to show a migration
  patch: {status: {migrationState: {startTimestamp: "2026-01-01T00:00:00Z"}}}
  expect: [LiveMigrating]
- name: a migration policy alone is no migration
  patch: {status: {migrationState: {migrationPolicyName: fast}}}
  expect: []
- name: a completed migration is over, even with no end time
  patch: {status: {migrationState: {migrationUid: m1, sourceNode: n1, targetNode: n2, completed: true}}}
  expect: []
- name: a failed migration is over, even with no end time
  patch: {status: {migrationState: {migrationUid: m1, sourceNode: n1, targetNode: n2, failed: true}}}
  expect: []
- name: an old migration adds no node to later operations
  patch:
    status:
      nodeName: n2
      migrationState: {migrationUid: m1, sourceNode: n1, targetNode: n2, endTimestamp: "2026-01-01T00:01:00Z"}
      conditions: [{type: VolumesChange, status: "True"}]
  expect: [{operation: VolumeMigration, nodes: [n2]}]
- name: MemoryHotPlug is another name for MemoryChange
  patch: {status: {conditions: [{type: HotMemoryChange, status: "True"}]}}
  enable: [MemoryHotPlug]
  expect: [MemoryChange, MemoryHotPlug]
- name: a refused memory change is not in flight
  patch: {status: {conditions: [{type: HotMemoryChange, status: "False"}]}}
  enable: [MemoryHotPlug]
  expect: []
- name: a disk that is not hotplugged is ignored
  patch: {status: {volumeStatus: [{name: root, phase: Pending}]}}
  expect: []
- name: a disk is detaching while others stay attached
  patch:
    status:
      volumeStatus: [{name: logs, hotplugVolume: {}, phase: Ready}, {name: data, hotplugVolume: {}, phase: Detaching}]
  expect: [{operation: DiskHotplug, message: "data: Detaching"}]
- name: what a failed instance was last doing no longer counts
  patch:
    status:
      phase: Failed
      evacuationNodeName: n1
      migrationState: {migrationUid: m1, sourceNode: n1, targetNode: n2}
      changedBlockTracking: {state: Enabled, backupStatus: {backupName: weekly}}
      volumeStatus:
      - {name: data, hotplugVolume: {}, phase: Detaching}
      - {name: logs, hotplugVolume: {}, phase: Pending, reason: FailedPvcNotFound}
      - {name: core, hotplugVolume: {}, phase: MemoryDumpInProgress}
      conditions:
      - {type: LiveMigratable, status: "False"}
      - {type: Provisioning, status: "True"}
      - {type: HotVCPUChange, status: "True"}
      - {type: HotMemoryChange, status: "True"}
      - {type: VolumesChange, status: "True"}
  enable: [MemoryHotPlug]
  expect: []
- name: an instance whose claim does not exist is stuck
  patch: {status: {phase: Pending, conditions: [{type: Synchronized, status: "False", reason: FailedPvcNotFound, message: No such claim}]}}
  expect: [{operation: Pending, class: Failing, message: No such claim}]
- name: an instance whose image cannot be pulled is stuck
  patch: {status: {phase: Scheduling, conditions: [{type: Synchronized, status: "False", reason: ErrImagePull}]}}
  enable: [Starting]
  expect: [{operation: Scheduling, class: Failing}, {operation: Starting, class: Failing}]
- name: an instance stays stuck between image pulls
  patch: {status: {phase: Scheduling, conditions: [{type: Synchronized, status: "False", reason: ImagePullBackOff}]}}
  expect: [{operation: Scheduling, class: Failing}]
- name: a failed instance is no longer stuck starting
  patch: {status: {phase: Failed, conditions: [{type: Synchronized, status: "False", reason: ErrImagePull}]}}
  enable: [Starting]
  expect: []

- name: a migration with no target yet blocks its source, even while pods are unknown
  patch: &untargeted {status: {migrationState: {migrationUid: a}}}
  expect: [{operation: LiveMigrating, nodes: null, partialNodes: [n1]}]
- name: a migration that names only its target may come from any node
  patch: {status: {nodeName: null, migrationState: {targetNode: n2}}}
  expect: [{operation: LiveMigrating, nodes: null, partialNodes: [n2]}]
- name: the pods show the target before the instance does
  patch: *untargeted
  pods: [{node: n1, owner: VirtualMachineInstance/web}, {node: n2, owner: VirtualMachineInstance/web, state: ContainerCreating}, {node: n3, owner: VirtualMachineInstance/other}]
  expect: [{operation: LiveMigrating, nodes: [n1, n2]}]
- name: an instance whose pod is refused is stuck
  patch:
    status:
      phase: Pending
      nodeName: null
      conditions: [{type: Synchronized, status: "False", reason: FailedCreate, message: The pod exceeds a quota}]
  expect: [{operation: Pending, class: Failing, message: The pod exceeds a quota}]
- name: an instance whose guest cannot be defined is stuck
  patch:
    status:
      phase: Scheduled
      conditions: [{type: Synchronized, status: "False", reason: Synchronizing with the Domain failed., message: No such disk}]
  expect: [{operation: Scheduled, class: Failing, message: No such disk}]
- name: waiting for the claim that stores firmware state is not a fault
  patch: {status: {phase: Pending, conditions: [{type: Synchronized, status: "False", reason: BackendStorageNotReady}]}}
  expect: [{operation: Pending, class: Working}]
- name: a disk that was added again while it detached is stuck
  patch:
    spec: {volumes: [{name: root}, {name: data}]}
    status: {volumeStatus: [{name: data, hotplugVolume: {}, phase: Detaching}]}
  expect: [{operation: DiskHotplug, class: Failing, message: "data is stuck: Detaching"}]
- name: a backup's volume that was added again after it was unmounted is stuck
  patch:
    spec: {utilityVolumes: [{name: target, claimName: backups}]}
    status: {volumeStatus: [{name: target, hotplugVolume: {}, phase: UnMountedFromPod}]}
  expect: [{operation: DiskHotplug, class: Failing}]
- name: a disk whose claim does not exist is stuck
  patch:
    status: {volumeStatus: [{name: data, hotplugVolume: {}, phase: Pending, reason: FailedPvcNotFound, message: No such claim}]}
  expect: [{operation: DiskHotplug, class: Failing, message: "data is stuck: No such claim"}]
- name: a stuck disk does not hide one that is attaching
  patch:
    spec: {volumes: [{name: logs}, {name: data}]}
    status:
      volumeStatus: [{name: logs, hotplugVolume: {}, phase: Bound}, {name: data, hotplugVolume: {}, phase: Detaching}]
  expect: [{operation: DiskHotplug, class: Working, nodes: [n1]}]
- name: more CPU and memory wait while the instance cannot migrate
  patch:
    status:
      conditions: &unmovable
      - {type: LiveMigratable, status: "False"}
      - {type: HotVCPUChange, status: "True"}
      - {type: HotMemoryChange, status: "True"}
  enable: [MemoryHotPlug]
  expect:
  - {operation: VCPUChange, class: Waiting}
  - {operation: MemoryChange, class: Waiting}
  - {operation: MemoryHotPlug, class: Waiting}
- name: CPU and memory changes are work if the instance migrates anyway
  patch: {status: {conditions: *unmovable, migrationState: {sourceNode: n1, targetNode: n2}}}
  expect: [LiveMigrating, {operation: VCPUChange, class: Working}, {operation: MemoryChange, class: Working}]
- name: an instance that cannot migrate is otherwise idle
  patch: {status: {conditions: [{type: LiveMigratable, status: "False"}]}}
  enable: [MemoryHotPlug]
  expect: []
- name: tracking changed blocks is no backup
  patch: {status: {changedBlockTracking: {state: Enabled}}}
  expect: []
- name: a backup with an end time is over
  patch: {status: {changedBlockTracking: {state: Enabled, backupStatus: {endTimestamp: "2026-01-01T00:09:00Z"}}}}
  expect: []

timelines:
- name: an instance starts
  steps:
  - patch: {status: {phase: Pending, nodeName: null}}
    active: [Pending]
  - patch: {status: {phase: Scheduling}}
    active: [{operation: Scheduling, class: Working, nodes: null}]
    completed: [{operation: Pending, outcome: Succeeded}]
  - patch: {status: {phase: Scheduled, nodeName: n1}}
    active: [{operation: Scheduled, nodes: [n1]}]
    completed: [{operation: Scheduling, outcome: Succeeded}]
  - patch: {status: {phase: Running}}
    active: []
    completed: [{operation: Scheduled, outcome: Succeeded}]
- name: an instance fails to boot
  enable: [Starting]
  steps:
  - patch: {status: {phase: Scheduled}}
    active: [Scheduled, Starting]
  - patch: {status: {phase: Failed}}
    active: []
    completed: [{operation: Scheduled, outcome: Failed}, {operation: Starting, outcome: Failed}]
- name: a migration succeeds, and its end time comes before its outcome
  steps:
  - patch: {status: {migrationState: {migrationUid: m1, sourceNode: n1, targetNode: n2}}}
    active: [LiveMigrating]
  - patch: {status: {migrationState: {endTimestamp: "2026-01-01T00:01:00Z"}}}
    active: [LiveMigrating]
  - patch: {status: {nodeName: n2, migrationState: {completed: true}}}
    active: []
    completed: [{operation: LiveMigrating, outcome: Succeeded}]
- name: a failed migration is marked completed too
  steps:
  - patch: {status: {migrationState: {migrationUid: m1, sourceNode: n1, targetNode: n2}}}
    active: [LiveMigrating]
  - patch: {status: {migrationState: {completed: true, failed: true, endTimestamp: "2026-01-01T00:01:00Z"}}}
    active: []
    completed: [{operation: LiveMigrating, outcome: Failed}]
- name: a cancelled migration has not succeeded
  steps:
  - patch: {status: {migrationState: {migrationUid: m1, sourceNode: n1, targetNode: n2}}}
    active: [LiveMigrating]
  - patch: {status: {migrationState: {completed: true, abortStatus: Succeeded}}}
    active: []
    completed: [{operation: LiveMigrating, outcome: Failed}]
- name: a stop cuts a migration short
  steps:
  - patch: {status: {migrationState: {migrationUid: m1, sourceNode: n1, targetNode: n2}}}
    active: [LiveMigrating]
  - patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}
    active: [{operation: Stopping, nodes: [n1, n2]}]
    completed: [{operation: LiveMigrating, outcome: Superseded, supersededBy: Stopping}]
  - patch: {status: {phase: Succeeded}}
    active: []
    completed: [{operation: Stopping, outcome: Succeeded}]
- name: sockets are added
  steps:
  - patch: {status: {currentCPUTopology: {sockets: 2}, conditions: [{type: HotVCPUChange, status: "True"}]}}
    active: [VCPUChange]
  - patch: {status: {currentCPUTopology: {sockets: 4}, conditions: []}}
    active: []
    completed: [{operation: VCPUChange, outcome: Succeeded}]
- name: a CPU change that leaves the topology as it was has failed
  steps:
  - patch: {status: {currentCPUTopology: {sockets: 2}, conditions: [{type: HotVCPUChange, status: "True"}]}}
    active: [VCPUChange]
  - patch: {status: {conditions: []}}
    active: []
    completed: [{operation: VCPUChange, outcome: Failed}]
- name: memory is added
  steps:
  - patch: {status: {memory: {guestRequested: 2Gi}, conditions: [{type: HotMemoryChange, status: "True"}]}}
    active: [MemoryChange]
  - patch: {status: {memory: {guestRequested: 4096Mi}, conditions: []}}
    active: []
    completed: [{operation: MemoryChange, outcome: Succeeded}]
- name: a memory change is refused
  steps:
  - patch: {status: {conditions: [{type: HotMemoryChange, status: "True"}]}}
    active: [MemoryChange]
  - patch: {status: {conditions: [{type: HotMemoryChange, status: "False"}]}}
    active: []
    completed: [{operation: MemoryChange, outcome: Failed}]
- name: a memory change that does not fit the pod has failed
  steps:
  - patch: {status: {memory: {guestRequested: 2Gi}, conditions: [{type: HotMemoryChange, status: "True"}]}}
    active: [MemoryChange]
  - patch: {status: {conditions: []}}
    active: []
    completed: [{operation: MemoryChange, outcome: Failed}]
- name: a memory change has no outcome when the instance vanishes
  steps:
  - patch: {status: {memory: {guestRequested: 4Gi}, conditions: [{type: HotMemoryChange, status: "True"}]}}
    active: [MemoryChange]
  - delete: true
    active: []
    completed: [{operation: MemoryChange, outcome: SubjectDeleted}]
- name: a memory change has no outcome when the instance does not report its memory
  steps:
  - patch: {status: {conditions: [{type: HotMemoryChange, status: "True"}]}}
    active: [MemoryChange]
  - patch: {status: {conditions: []}}
    active: [MemoryChange]
  - wait: 31s
    active: []
    completed: [{operation: MemoryChange, outcome: Ended}]
- name: a disk is attached, then detached
  steps:
  - patch: {status: {volumeStatus: [{name: data, hotplugVolume: {}, phase: Pending}]}}
    active: [{operation: DiskHotplug, message: "data: Pending"}]
  - patch: {status: {volumeStatus: [{name: data, hotplugVolume: {}, phase: Bound}]}}
    active: [{operation: DiskHotplug, message: "data: Bound"}]
  - patch: {status: {volumeStatus: [{name: data, hotplugVolume: {}, phase: AttachedToNode}]}}
    active: [{operation: DiskHotplug, message: "data: AttachedToNode"}]
  - patch: {status: {volumeStatus: [{name: data, hotplugVolume: {}, phase: MountedToPod}]}}
    active: [{operation: DiskHotplug, message: "data: MountedToPod"}]
  - patch: {status: {volumeStatus: [{name: data, hotplugVolume: {}, phase: Ready}]}}
    active: []
    completed: [{operation: DiskHotplug, outcome: Succeeded}]
  - patch: {status: {volumeStatus: [{name: data, hotplugVolume: {}, phase: UnMountedFromPod}]}}
    active: [{operation: DiskHotplug, message: "data: UnMountedFromPod"}]
  - patch: {status: {volumeStatus: []}}
    active: []
    completed: [{operation: DiskHotplug, outcome: Succeeded}]
- name: memory is dumped to a claim
  steps:
  - patch: {status: {volumeStatus: [{name: core, hotplugVolume: {}, phase: MountedToPod}]}}
    active: [DiskHotplug]
  - patch:
      status:
        volumeStatus:
        - {name: core, hotplugVolume: {}, phase: MemoryDumpInProgress, memoryDumpVolume: {startTimestamp: "2026-01-01T00:00:00Z"}}
    active: [{operation: MemoryDump, class: Working, nodes: [n1], started: "2026-01-01T00:00:00Z"}]
    completed: [{operation: DiskHotplug, outcome: Succeeded}]
  - patch: {status: {volumeStatus: [{name: core, hotplugVolume: {}, phase: MemoryDumpCompleted}]}}
    active: []
    completed: [{operation: MemoryDump, outcome: Succeeded}]
- name: a memory dump fails
  steps:
  - patch: {status: {volumeStatus: [{name: core, hotplugVolume: {}, phase: MemoryDumpInProgress}]}}
    active: [MemoryDump]
  - patch: {status: {volumeStatus: [{name: core, hotplugVolume: {}, phase: MemoryDumpFailed}]}}
    active: []
    completed: [{operation: MemoryDump, outcome: Failed}]
- name: one backup succeeds in the launcher, and the next is aborted
  steps:
  - patch: {status: {changedBlockTracking: {state: Enabled, backupStatus: {backupName: weekly}}}}
    active: [{operation: BackingUp, class: Working, nodes: [n1], message: Taking backup weekly}]
  - patch: {status: {changedBlockTracking: {backupStatus: {completed: true}}}}
    active: []
    completed: [{operation: BackingUp, outcome: Succeeded}]
  - patch: {status: {changedBlockTracking: {backupStatus: {backupName: daily, completed: null}}}}
    active: [BackingUp]
  - patch: {status: {changedBlockTracking: {backupStatus: {failed: true}}}}
    active: []
    completed: [{operation: BackingUp, outcome: Failed}]
