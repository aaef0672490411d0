apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: vm-restore-rules
file: vm-restore.yaml

cases:
- name: a new restore is in progress, and its parent is its VM
  expect:
  - operation: InProgress
    class: Working
    nodes: []
    parent: {group: kubevirt.io, kind: VirtualMachine, name: web, namespace: default}
- name: a complete restore is idle
  patch: {status: {complete: true, conditions: [{type: Progressing, status: "False", reason: Operation complete}]}}
  expect: []

timelines:
- name: a restore waits for the VM to stop, then succeeds
  steps:
  - patch:
      status:
        complete: false
        conditions: [{type: Progressing, status: "False", reason: Waiting for the VM to stop}]
    active: [{operation: InProgress, class: Waiting, message: Waiting for the VM to stop}]
  - patch: {status: {conditions: [{type: Progressing, status: "True", reason: Creating new PVCs}]}}
    active: [{operation: InProgress, class: Working, message: Creating new PVCs}]
  - patch: {status: {complete: true}}
    active: []
    completed: [{operation: InProgress, outcome: Succeeded}]
- name: a restore fails
  steps:
  - patch: {status: {complete: false}}
    active: [InProgress]
  - patch:
      status:
        conditions:
        - {type: Progressing, status: "False"}
        - {type: Failure, status: "True", reason: The VM did not stop}
    active: [{operation: Failed, class: Failing, message: The VM did not stop}]
    completed: [{operation: InProgress, outcome: Failed}]
