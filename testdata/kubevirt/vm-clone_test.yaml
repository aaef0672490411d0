apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: vm-clone-rules
file: vm-clone.yaml

cases:
- name: a new clone is in flight, and its parent is its source
  expect:
  - operation: Pending
    class: Working
    parent: {group: kubevirt.io, kind: VirtualMachine, name: web, namespace: default}
- name: a clone waits for its source
  patch:
    status:
      conditions:
      - {type: Progressing, status: "False", reason: Pending}
      - {type: Ready, status: "False", reason: Source does not exist}
  expect: [{operation: Pending, class: Waiting, message: Source does not exist}]
- name: a finished clone is idle
  patch: {status: {phase: Succeeded, conditions: [{type: Progressing, status: "False"}]}}
  expect: []

- name: the snapshot blocks the node of the source
  patch: {status: {phase: SnapshotInProgress}}
  pods: [{node: n1, owner: VirtualMachineInstance/web}, {node: n3, owner: VirtualMachineInstance/other}]
  expect: [{operation: SnapshotInProgress, nodes: [n1]}]
- name: the restore blocks no node
  patch: {status: {phase: RestoreInProgress}}
  expect: [{operation: RestoreInProgress, nodes: []}]
timelines:
- name: a clone is in flight at every step
  steps:
  - patch: {status: {}}
    active: [Pending]
  - patch: {status: {phase: SnapshotInProgress}}
    active: [SnapshotInProgress]
    completed: [{operation: Pending, outcome: Succeeded}]
  - patch: {status: {phase: RestoreInProgress}}
    active: [RestoreInProgress]
    completed: [{operation: SnapshotInProgress, outcome: Succeeded}]
  - patch: {status: {phase: CreatingTargetVM}}
    active: [CreatingTargetVM]
    completed: [{operation: RestoreInProgress, outcome: Succeeded}]
  - patch: {status: {phase: Succeeded}}
    active: []
    completed: [{operation: CreatingTargetVM, outcome: Succeeded}]
- name: a clone fails
  steps:
  - patch: {status: {phase: RestoreInProgress}}
    active: [RestoreInProgress]
  - patch: {status: {phase: Failed}}
    active: [{operation: Failed, class: Failing}]
    completed: [{operation: RestoreInProgress, outcome: Failed}]
