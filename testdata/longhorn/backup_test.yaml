apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: longhorn-backup-rules
file: backup.yaml
podDefaults: {labels: {longhorn.io/component: instance-manager}}

cases:
- name: a new backup waits, and its parent is its volume
  expect:
  - operation: Pending
    class: Waiting
    parent: {group: longhorn.io, kind: Volume, name: pvc-4f1c, namespace: longhorn-system}
- name: a backup that was found in the store is not being made
  patch: {spec: {snapshotName: ""}}
  expect: []
- name: a backup that another cluster is writing is not reported
  patch: {spec: null, status: {state: InProgress}}
  expect: []
- name: a backup blocks the nodes that may have its replica
  patch: {status: {state: InProgress, progress: 35}}
  pods: [{node: n1}, {node: n2}, {node: n3, labels: {longhorn.io/component: share-manager}}]
  expect: [{operation: BackingUp, class: Working, progress: 35, nodes: [n1, n2]}]

timelines:
- name: a backup is made, and later deleted
  steps:
  - patch: {status: {state: Pending}}
    active: [Pending]
  - patch: {status: {state: InProgress}}
    active: [BackingUp]
    completed: [{operation: Pending, outcome: Succeeded}]
  - patch: {status: {state: Completed}}
    active: []
    completed: [{operation: BackingUp, outcome: Succeeded}]
  - patch: {status: {state: Deleting}}
    active: []
- name: a backup fails
  steps:
  - patch: {status: {state: InProgress}}
    active: [BackingUp]
  - patch: {status: {state: Error, error: the store is full}}
    active: []
    completed: [{operation: BackingUp, outcome: Failed}]
- name: Longhorn loses track of a backup
  steps:
  - patch: {status: {state: InProgress}}
    active: [BackingUp]
  - patch: {status: {state: Unknown}}
    active: []
    completed: [{operation: BackingUp, outcome: Failed}]
- name: a backup that vanishes has no outcome
  steps:
  - patch: {status: {state: InProgress}}
    active: [BackingUp]
  - delete: true
    active: []
    completed: [{operation: BackingUp, outcome: SubjectDeleted}]
