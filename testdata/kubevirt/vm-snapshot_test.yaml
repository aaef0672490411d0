apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: vm-snapshot-rules
file: vm-snapshot.yaml

cases:
- name: a new snapshot is in progress, and its parent is its VM
  expect:
  - operation: InProgress
    class: Working
    nodes: null
    parent: {group: kubevirt.io, kind: VirtualMachine, name: web, namespace: default}
- name: a snapshot waits for its source
  patch:
    status: {phase: InProgress, conditions: [{type: Progressing, status: "False", reason: Source does not exist}]}
  expect: [{operation: InProgress, class: Waiting, message: Source does not exist}]
- name: the message comes from the error, if there is one
  patch:
    status:
      phase: InProgress
      error: {message: Cannot freeze the guest}
      conditions: [{type: Progressing, status: "False", reason: In error state}]
  expect: [{operation: InProgress, message: Cannot freeze the guest}]
- name: a finished snapshot is idle
  patch: {status: {phase: Succeeded, conditions: [{type: Progressing, status: "False", reason: Operation complete}]}}
  expect: []
- name: a ready snapshot from a release without phases is idle
  patch: {status: {readyToUse: true}}
  expect: []
- name: a finished snapshot keeps its phase while it is deleted
  patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {phase: Succeeded}}
  pods: &guest [{node: n1, owner: VirtualMachineInstance/web}]
  expect: [{operation: Deleting, class: Working, nodes: []}]
- name: an unfinished snapshot changes phase when it is deleted
  patch: {status: {phase: Deleting}}
  pods: *guest
  expect: [{operation: Deleting, nodes: [n1]}]

- name: a snapshot blocks the node of the guest that it freezes
  pods: [{node: n1, owner: VirtualMachineInstance/web}, {node: n3, owner: VirtualMachineInstance/other}]
  expect: [{operation: InProgress, nodes: [n1]}]

timelines:
- name: a snapshot succeeds
  steps:
  - patch: {status: {phase: InProgress, conditions: [{type: Progressing, status: "True"}]}}
    active: [{operation: InProgress, class: Working}]
  - patch: {status: {phase: Succeeded}}
    active: []
    completed: [{operation: InProgress, outcome: Succeeded}]
- name: a snapshot from a release without phases succeeds by becoming ready
  steps:
  - patch: {status: {readyToUse: false}}
    active: [InProgress]
  - patch: {status: {readyToUse: true}}
    active: []
    completed: [{operation: InProgress, outcome: Succeeded}]
- name: a snapshot misses its deadline, and is deleted
  steps:
  - patch: {status: {phase: InProgress}}
    active: [InProgress]
  - patch: {status: {phase: Failed}}
    active: [{operation: Failed, class: Failing}]
    completed: [{operation: InProgress, outcome: Failed}]
  - patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}
    active: [Deleting]
    completed: [{operation: Failed, outcome: Superseded, supersededBy: Deleting}]
  - delete: true
    active: []
    completed: [{operation: Deleting, outcome: SubjectDeleted}]
- name: a snapshot that vanishes has no outcome
  steps:
  - patch: {status: {phase: InProgress}}
    active: [InProgress]
  - delete: true
    active: []
    completed: [{operation: InProgress, outcome: SubjectDeleted}]
