apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: velero-backup-rules
file: backup.yaml

cases:
- name: a backup with no status is queued
  expect:
  - operation: Queued
    class: Waiting
    labels: {ifo.kubevirt.io/correlation-group: data-protection, ifo.kubevirt.io/correlation-role: root}
- name: there is no progress until the items are counted
  patch: {status: {phase: InProgress, startTimestamp: "2026-01-01T00:00:00Z"}}
  expect: [{operation: InProgress, class: Working, progress: null, nodes: null, started: "2026-01-01T00:00:00Z"}]
- name: a backup waits in the queue
  patch: {status: {phase: Queued}}
  expect: [{operation: Queued, class: Waiting}]
- name: a backup that is ready to start is work
  patch: {status: {phase: ReadyToStart}}
  expect: [{operation: Queued, class: Working}]
- name: deleting a backup is work
  patch: {status: {phase: Deleting}}
  expect: [{operation: Deleting, class: Working}]
- name: a backup blocks the server's node, however Velero was installed
  patch: {status: {phase: InProgress}}
  pods:
  - {node: n1, labels: {component: velero, deploy: velero}}
  - {node: n2, labels: {name: velero}}
  - {node: n3, labels: {app.kubernetes.io/name: velero}}
  - {node: n4, labels: {app.kubernetes.io/name: velero, name: node-agent}}
  - {node: n5, labels: {component: velero, name: node-agent}}
  expect: [{operation: InProgress, nodes: [n1, n2, n3]}]
- name: a backup that a failed deletion has left behind blocks no node
  patch: {status: {phase: Deleting}}
  pods: [{node: n1, labels: {deploy: velero}}]
  expect: [{operation: Deleting, nodes: []}]

timelines:
- name: a backup is work at every stage
  steps:
  - patch: {status: {phase: New}}
    active: [Queued]
  - patch: {status: {phase: InProgress, progress: {itemsBackedUp: 10, totalItems: 40}}}
    active: [{operation: InProgress, progress: 25, message: 10 of 40 items}]
    completed: [{operation: Queued, outcome: Succeeded}]
  - patch:
      status: {phase: WaitingForPluginOperations, backupItemOperationsAttempted: 2, backupItemOperationsCompleted: 1}
    active: [{operation: WaitingForPluginOperations, class: Working, progress: 50}]
    completed: [{operation: InProgress, outcome: Succeeded}]
  - patch: {status: {phase: Finalizing}}
    active: [{operation: Finalizing, class: Working}]
    completed: [{operation: WaitingForPluginOperations, outcome: Succeeded}]
  - patch: {status: {phase: Completed}}
    active: []
    completed: [{operation: Finalizing, outcome: Succeeded}]
- name: a backup with errors carries on to its end
  steps:
  - patch: {status: {phase: InProgress}}
    active: [InProgress]
  - patch: {status: {phase: WaitingForPluginOperationsPartiallyFailed}}
    active: [WaitingForPluginOperations]
    completed: [{operation: InProgress, outcome: Failed}]
  - patch: {status: {phase: FinalizingPartiallyFailed}}
    active: [Finalizing]
    completed: [{operation: WaitingForPluginOperations, outcome: Failed}]
  - patch: {status: {phase: PartiallyFailed}}
    active: []
    completed: [{operation: Finalizing, outcome: Failed}]
- name: a backup fails
  steps:
  - patch: {status: {phase: InProgress}}
    active: [InProgress]
  - patch: {status: {phase: Failed}}
    active: []
    completed: [{operation: InProgress, outcome: Failed}]
- name: an invalid backup never starts
  steps:
  - patch: {status: {phase: New}}
    active: [Queued]
  - patch: {status: {phase: FailedValidation}}
    active: []
    completed: [{operation: Queued, outcome: Failed}]
- name: a backup that vanishes has no outcome
  steps:
  - patch: {status: {phase: InProgress}}
    active: [InProgress]
  - delete: true
    active: []
    completed: [{operation: InProgress, outcome: SubjectDeleted}]
