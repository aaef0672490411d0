apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: cnpg-backup-rules
file: cnpg-backup.yaml
podDefaults: {labels: {cnpg.io/cluster: db, cnpg.io/podRole: instance}}

cases:
- name: a new backup waits, and its parent is its cluster
  expect:
  - {operation: Pending, class: Waiting, parent: {group: postgresql.cnpg.io, kind: Cluster, name: db, namespace: shop}}
- name: a backup blocks only the node of the instance that it runs in
  patch: {status: {phase: running, instanceID: {podName: db-2}}}
  pods: &instances
  - {name: db-1, node: n1}
  - {name: db-2, node: n2}
  - {name: db-pooler, node: n3, labels: {cnpg.io/cluster: db, cnpg.io/podRole: pooler}}
  expect: [{operation: BackingUp, class: Working, nodes: [n2]}]
- name: a backup that names no instance yet blocks the nodes of all instances
  patch: {status: {phase: started}}
  pods: *instances
  expect: [{operation: BackingUp, nodes: [n1, n2]}]
- name: a phase from a later release is work
  patch: {status: {phase: verifying}}
  expect: [{operation: BackingUp, class: Working}]
- name: an invalid backup is not work
  patch: {status: {phase: invalid backup definition, error: no such plugin}}
  expect: [{operation: Failing, class: Failing, message: no such plugin}]

timelines:
- name: a backup is made from snapshots
  steps:
  - patch: {status: {phase: pending}}
    active: [Pending]
  - patch: {status: {phase: started, instanceID: {podName: db-2}}}
    active: [BackingUp]
    completed: [{operation: Pending, outcome: Succeeded}]
  - patch: {status: {phase: finalizing}}
    active: [{operation: Finalizing, class: Waiting}]
    completed: [{operation: BackingUp, outcome: Succeeded}]
  - patch: {status: {phase: completed}}
    active: []
    completed: [{operation: Finalizing, outcome: Succeeded}]
- name: a backup fails
  steps:
  - patch: {status: {phase: running}}
    active: [BackingUp]
  - patch: {status: {phase: failed, error: the store is full}}
    active: []
    completed: [{operation: BackingUp, outcome: Failed}]
- name: a backup is stuck behind the WAL archive
  steps:
  - patch: {status: {phase: started}}
    active: [BackingUp]
  - patch: {status: {phase: walArchivingFailing}}
    active: [{operation: Failing, message: walArchivingFailing}]
    completed: [{operation: BackingUp, outcome: Superseded, supersededBy: Failing}]
- name: a backup loses its pod, and starts again
  steps:
  - patch: {status: {phase: running}}
    active: [BackingUp]
  - patch: {status: {phase: pending}}
    active: [Pending]
    completed: [{operation: BackingUp, outcome: Superseded, supersededBy: Pending}]
