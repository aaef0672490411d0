apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: vmop-rules
file: vmop.yaml

cases:
- name: a new operation is in flight, and its parent is its VM
  expect:
  - operation: Pending
    class: Working
    nodes: null
    parent: {group: virtualization.deckhouse.io, kind: VirtualMachine, name: web, namespace: default}
    labels: {deckhouse.ifo.kubevirt.io/type: Start, deckhouse.ifo.kubevirt.io/force: "false"}
- name: an operation waits for quota
  patch: {status: {phase: Pending, conditions: [{type: Completed, status: "False", reason: QuotaExceeded}]}}
  expect: [{operation: Pending, class: Waiting, message: QuotaExceeded}]
- name: a migration waits for its VM
  patch:
    spec: {type: Migrate}
    status:
      phase: Pending
      conditions: [{type: Completed, status: "False", reason: WaitingForVirtualMachineToBeReadyToMigrate}]
  expect: [{operation: Pending, class: Waiting}]
- name: a quota does not hide an operation that has begun
  patch: {status: {phase: InProgress, conditions: [{type: Completed, status: "False", reason: QuotaExceeded}]}}
  expect: [{operation: Starting, class: Working}]
- name: an operation of no known type is still work
  patch: {spec: {type: null}, status: {phase: InProgress}}
  expect: [{operation: InProgress, class: Working, labels: {deckhouse.ifo.kubevirt.io/type: null}}]
- name: an operation of no known type is idle once it has failed
  patch: {spec: {type: null}, status: {phase: Failed}}
  expect: []
- name: a forced stop is labelled as such
  patch: {spec: {type: Stop, force: true}, status: {phase: InProgress}}
  expect:
  - {operation: Stopping, labels: {deckhouse.ifo.kubevirt.io/type: Stop, deckhouse.ifo.kubevirt.io/force: "true"}}
- name: a restart in progress is Restarting
  patch: {spec: {type: Restart}, status: {phase: InProgress}}
  expect: [Restarting]
- name: a restart that has completed is idle
  patch: {spec: {type: Restart}, status: {phase: Completed}}
  expect: []
- name: an eviction in progress is Evicting
  patch: {spec: {type: Evict}, status: {phase: InProgress}}
  expect: [Evicting]
- name: an eviction that has completed is idle
  patch: {spec: {type: Evict}, status: {phase: Completed}}
  expect: []
- name: a restore in progress is Restoring
  patch: {spec: {type: Restore}, status: {phase: InProgress}}
  expect: [Restoring]
- name: a restore that has completed is idle
  patch: {spec: {type: Restore}, status: {phase: Completed}}
  expect: []
- name: a clone in progress is Cloning
  patch: {spec: {type: Clone}, status: {phase: InProgress}}
  expect: [Cloning]
- name: a clone that has completed is idle
  patch: {spec: {type: Clone}, status: {phase: Completed}}
  expect: []
- name: a migration blocks the nodes of its VM's two pods
  patch: {spec: {type: Migrate}, status: {phase: InProgress}}
  pods:
  - {node: n1, owner: InternalVirtualizationVirtualMachineInstance/web}
  - {node: n2, owner: InternalVirtualizationVirtualMachineInstance/web, state: ContainerCreating}
  - {node: n3, owner: InternalVirtualizationVirtualMachineInstance/other}
  expect: [{operation: Migrating, class: Working, nodes: [n1, n2]}]
- name: a start that never gets a pod blocks no node
  patch: {status: {phase: InProgress}}
  pods: [{node: n3, owner: InternalVirtualizationVirtualMachineInstance/other}]
  expect: [{operation: Starting, nodes: []}]
- name: a migration whose target fits no node is failing
  patch:
    spec: {type: Migrate}
    status: {phase: InProgress, conditions: [{type: Completed, status: "False", reason: TargetUnschedulable}]}
  expect: [{operation: Migrating, class: Failing, message: TargetUnschedulable}]
- name: an eviction whose target cannot get the disks is failing
  patch:
    spec: {type: Evict}
    status: {phase: InProgress, conditions: [{type: Completed, status: "False", reason: TargetDiskError}]}
  expect: [{operation: Evicting, class: Failing}]
- name: a migration that does not converge is still copying
  patch:
    spec: {type: Migrate}
    status: {phase: InProgress, conditions: [{type: Completed, status: "False", reason: NotConverging}]}
  expect: [{operation: Migrating, class: Working}]
- name: a migration that has given up on its target is over
  patch:
    spec: {type: Migrate}
    status: {phase: Failed, conditions: [{type: Completed, status: "False", reason: TargetUnschedulable}]}
  expect: []

timelines:
- name: a start succeeds
  steps:
  - patch: {status: {phase: Pending}}
    active: [Pending]
  - patch:
      status:
        phase: InProgress
        conditions:
        - {type: Completed, status: "False", reason: StartInProgress, message: Waiting for the VM to start}
    active: [{operation: Starting, message: Waiting for the VM to start, progress: null}]
    completed: [{operation: Pending, outcome: Succeeded}]
  - patch: {status: {phase: Completed, conditions: [{type: Completed, status: "True", reason: OperationCompleted}]}}
    active: []
    completed: [{operation: Starting, outcome: Succeeded}]
- name: a migration that does not converge fails
  steps:
  - patch: {spec: {type: Migrate}, status: {phase: InProgress, progress: 42%}}
    active: [{operation: Migrating, class: Working, progress: 42}]
  - patch: {status: {phase: Failed, conditions: [{type: Completed, status: "False", reason: NotConverging}]}}
    active: []
    completed: [{operation: Migrating, outcome: Failed}]
- name: a migration that returns to Pending is still work
  steps:
  - patch: {spec: {type: Migrate}, status: {phase: InProgress}}
    active: [Migrating]
  - patch: {status: {phase: Pending, conditions: [{type: Completed, status: "False", reason: MigrationPending}]}}
    active: [Migrating, {operation: Pending, class: Working}]
  - wait: 31s
    active: [{operation: Pending, class: Working}]
    completed: [{operation: Migrating, outcome: Ended}]
- name: version 1.9 marks a superseded start as Completed
  steps:
  - patch: {status: {phase: InProgress}}
    active: [Starting]
  - patch: {status: {phase: Completed, conditions: [{type: Completed, status: "True", reason: Superseded}]}}
    active: []
    completed: [{operation: Starting, outcome: Superseded}]
- name: version 1.10 gives a superseded stop a phase of its own
  steps:
  - patch: {spec: {type: Stop}, status: {phase: InProgress}}
    active: [Stopping]
  - patch: {status: {phase: Superseded, conditions: [{type: Completed, status: "True", reason: Superseded}]}}
    active: []
    completed: [{operation: Stopping, outcome: Superseded}]
- name: an operation is deleted while it runs
  steps:
  - patch: {status: {phase: InProgress}}
    active: [Starting]
  - patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {phase: Terminating}}
    active: [Terminating]
    completed: [{operation: Starting, outcome: Superseded, supersededBy: Terminating}]
  - delete: true
    active: []
    completed: [{operation: Terminating, outcome: SubjectDeleted}]
