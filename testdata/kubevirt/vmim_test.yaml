apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: vmim-rules
file: vmim.yaml

cases:
- name: a new migration is in flight, and its parent is its instance
  expect:
  - operation: Pending
    class: Working
    nodes: null
    parent: {group: kubevirt.io, kind: VirtualMachineInstance, name: web, namespace: default}
- name: a migration waits for quota
  patch: {status: {phase: Pending, conditions: [{type: migrationRejectedByResourceQuota, status: "True"}]}}
  expect: [{operation: Pending, class: Waiting, message: migrationRejectedByResourceQuota}]
- name: a migration waits for utility volumes
  patch: {status: {phase: Pending, conditions: [{type: migrationBlockedByUtilityVolumes, status: "True"}]}}
  expect: [{operation: Pending, class: Waiting}]
- name: a migration waits for a backup
  patch:
    status:
      phase: Pending
      conditions: [{type: migrationBlockedByBackup, status: "True", message: A backup is running}]
  expect: [{operation: Pending, class: Waiting, message: A backup is running}]
- name: a migration waits for the other cluster
  patch: {status: {phase: Pending, conditions: [{type: decentralizedMigrationBlocked, status: "True"}]}}
  expect: [{operation: Pending, class: Waiting}]
- name: a blocking condition that is False does not make a migration wait
  patch: {status: {phase: Pending, conditions: [{type: migrationBlockedByBackup, status: "False"}]}}
  expect: [{operation: Pending, class: Working}]
- name: an unrelated condition does not make a migration wait
  patch: {status: {phase: Pending, conditions: [{type: Other, status: "True"}]}}
  expect: [{operation: Pending, class: Working}]
- name: a stale blocking condition does not hide the transfer
  patch: {status: {phase: Running, conditions: [{type: migrationBlockedByBackup, status: "True"}]}}
  expect: [{operation: Running, class: Working}]
- name: a drain is named as the cause
  patch: {metadata: {annotations: {kubevirt.io/evacuationMigration: n1}}}
  expect: [{operation: Pending, message: Requested by a node drain}]
- name: a workload update is named as the cause
  patch: {metadata: {annotations: {kubevirt.io/workloadUpdateMigration: ""}}}
  expect: [{operation: Pending, message: Requested by a workload update}]
- name: a step starts when its phase was entered
  patch:
    status:
      phase: Running
      phaseTransitionTimestamps:
      - {phase: Pending, phaseTransitionTimestamp: "2026-01-01T00:00:00Z"}
      - {phase: Running, phaseTransitionTimestamp: "2026-01-01T00:02:00Z"}
  expect: [{operation: Running, started: "2026-01-01T00:02:00Z"}]
- name: the nodes are given when the migration has both
  patch: {status: {phase: Running, migrationState: {sourceNode: n1, targetNode: n2}}}
  expect: [{operation: Running, nodes: [n1, n2]}]
- name: the source alone leaves the nodes unknown
  patch: {status: {phase: Scheduling, migrationState: {sourceNode: n1}}}
  expect: [{operation: Scheduling, nodes: null}]
- name: a phase from a later release is still in flight
  patch: {status: {phase: Switching}}
  expect: [Running]
- name: deleting a migration aborts it
  patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {phase: Running}}
  expect: [Aborting]
- name: deleting a finished migration aborts nothing
  patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {phase: Succeeded}}
  expect: []

- name: the pods show the source and the target before the migration does
  patch: {status: {phase: Scheduling}}
  pods: [{node: n1, owner: VirtualMachineInstance/web}, {node: n2, owner: VirtualMachineInstance/web, state: ContainerCreating}, {node: n3, owner: VirtualMachineInstance/other}]
  expect: [{operation: Scheduling, nodes: [n1, n2]}]

timelines:
- name: a migration is in flight at every step
  steps:
  - patch: {status: {phase: Pending}}
    active: [Pending]
  - patch: {status: {phase: Scheduling}}
    active: [Scheduling]
    completed: [{operation: Pending, outcome: Succeeded}]
  - patch: {status: {phase: Scheduled}}
    active: [Scheduled]
    completed: [{operation: Scheduling, outcome: Succeeded}]
  - patch: {status: {phase: PreparingTarget}}
    active: [PreparingTarget]
    completed: [{operation: Scheduled, outcome: Succeeded}]
  - patch: {status: {phase: TargetReady}}
    active: [TargetReady]
    completed: [{operation: PreparingTarget, outcome: Succeeded}]
  - patch: {status: {phase: Running}}
    active: [Running]
    completed: [{operation: TargetReady, outcome: Succeeded}]
  - patch: {status: {phase: Succeeded}}
    active: []
    completed: [{operation: Running, outcome: Succeeded}]
- name: a migration between clusters synchronizes first
  steps:
  - patch: {status: {phase: WaitingForSync}}
    active: [{operation: WaitingForSync, class: Waiting}]
  - patch: {status: {phase: Synchronizing}}
    active: [{operation: Synchronizing, class: Working}]
    completed: [{operation: WaitingForSync, outcome: Succeeded}]
  - patch: {status: {phase: Scheduling}}
    active: [Scheduling]
    completed: [{operation: Synchronizing, outcome: Succeeded}]
- name: a migration finds no target
  steps:
  - patch: {status: {phase: Scheduling}}
    active: [Scheduling]
  - patch: {status: {phase: Failed}}
    active: []
    completed: [{operation: Scheduling, outcome: Failed}]
- name: a transfer fails
  steps:
  - patch: {status: {phase: Running}}
    active: [Running]
  - patch: {status: {phase: Failed}}
    active: []
    completed: [{operation: Running, outcome: Failed}]
- name: a migration is cancelled
  steps:
  - patch: {status: {phase: Running}}
    active: [Running]
  - patch: {status: {conditions: [{type: migrationAbortRequested, status: "True"}]}}
    active: [Aborting]
    completed: [{operation: Running, outcome: Superseded, supersededBy: Aborting}]
  - patch: {status: {phase: Failed, migrationState: {abortStatus: Succeeded}}}
    active: []
    completed: [{operation: Aborting, outcome: Succeeded}]
- name: a migration that vanishes has no outcome
  steps:
  - patch: {status: {phase: Scheduled}}
    active: [Scheduled]
  - delete: true
    active: []
    completed: [{operation: Scheduled, outcome: SubjectDeleted}]
