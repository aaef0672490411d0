apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: volumesnapshot-rules
file: volumesnapshot.yaml

cases:
- name: a new snapshot has its claim as parent, and blocks the nodes that mount it
  pods: [{node: n1, claims: [data]}, {node: n2, claims: [other]}]
  expect:
  - operation: Provisioning
    class: Working
    nodes: [n1]
    parent: {group: "", kind: PersistentVolumeClaim, name: data, namespace: default}
- name: a snapshot of existing content has no parent
  patch: {spec: {source: {persistentVolumeClaimName: null, volumeSnapshotContentName: imported}}}
  expect: [{operation: Provisioning, parent: null, nodes: []}]
- name: a snapshot in error is not provisioning
  patch: {status: {readyToUse: false, error: {message: Backend is full}}}
  expect: [{operation: Failing, class: Failing, message: Backend is full}]
- name: an error on a ready snapshot is no failure
  patch: {status: {readyToUse: true, error: {message: Backend is full}}}
  expect: []
- name: a deleted snapshot is not provisioning
  patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {readyToUse: false}}
  expect: []
- name: a snapshot that outlasts the call to its driver is still being taken
  patch: {status: {error: {message: "rpc error: code = DeadlineExceeded desc = context deadline exceeded"}}}
  expect: [{operation: Provisioning, class: Working}, Failing]
- name: a snapshot whose driver dropped the connection may still be in progress
  patch: {status: {error: {message: "rpc error: code = Unavailable desc = error reading from server: EOF"}}}
  expect: [{operation: Provisioning, class: Working}, Failing]
- name: a snapshot whose call was cancelled may still be in progress
  patch: {status: {error: {message: "rpc error: code = Canceled desc = context canceled"}}}
  expect: [{operation: Provisioning, class: Working}, Failing]
- name: a snapshot that the backend has no room for is only Failing
  patch: {status: {error: {message: "rpc error: code = ResourceExhausted desc = no space left"}}}
  expect: [Failing]
- name: a snapshot is still being taken after a write conflict
  patch: {status: {error: {message: "cannot update the content: the object has been modified"}}}
  expect: [Provisioning, Failing]

timelines:
- name: a snapshot becomes ready
  steps:
  - patch: {status: {readyToUse: false}}
    active: [Provisioning]
  - patch: {status: {readyToUse: true}}
    active: []
    completed: [{operation: Provisioning, outcome: Succeeded}]
- name: an error is never final
  steps:
  - patch: {status: {readyToUse: false}}
    active: [Provisioning]
  - patch: {status: {error: {message: Backend is full}}}
    active: [Provisioning, Failing]
  - wait: 31s
    active: [Failing]
    completed: [{operation: Provisioning, outcome: Ended}]
  - patch: {status: {readyToUse: true, error: null}}
    active: [Failing]
  - wait: 31s
    active: []
    completed: [{operation: Failing, outcome: Ended}]
