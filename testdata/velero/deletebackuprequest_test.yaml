apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: velero-deletebackuprequest-rules
file: deletebackuprequest.yaml

cases:
- name: a new request is queued, and its parent is its backup
  expect:
  - {operation: Queued, class: Waiting, parent: {group: velero.io, kind: Backup, name: nightly, namespace: velero}}
- name: a deletion blocks the server's node, however Velero was installed
  patch: {status: {phase: InProgress}}
  pods:
  - {node: n1, labels: {component: velero, deploy: velero}}
  - {node: n2, labels: {name: velero}}
  - {node: n3, labels: {app.kubernetes.io/name: velero}}
  - {node: n4, labels: {app.kubernetes.io/name: velero, name: node-agent}}
  - {node: n5, labels: {component: velero, name: node-agent}}
  expect: [{operation: Deleting, nodes: [n1, n2, n3]}]
- name: a deletion that has failed is over
  patch: {status: {phase: Processed, errors: [a snapshot is in use]}}
  expect: []

timelines:
- name: a backup is deleted
  steps:
  - patch: {status: {phase: New}}
    active: [Queued]
  - patch: {status: {phase: InProgress}}
    active: [{operation: Deleting, class: Working, message: Deleting backup nightly}]
    completed: [{operation: Queued, outcome: Succeeded}]
  - patch: {status: {phase: Processed}}
    active: []
    completed: [{operation: Deleting, outcome: Succeeded}]
- name: a request that is processed with errors has failed
  steps:
  - patch: {status: {phase: InProgress}}
    active: [Deleting]
  - patch: {status: {phase: Processed, errors: [storage location is read-only]}}
    active: []
    completed: [{operation: Deleting, outcome: Failed}]
- name: a request that vanishes has no outcome
  steps:
  - patch: {status: {phase: InProgress}}
    active: [Deleting]
  - delete: true
    active: []
    completed: [{operation: Deleting, outcome: SubjectDeleted}]
