apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: vm-export-rules
file: vm-export.yaml

cases:
- name: a new export is in flight, and its parent is its source
  expect:
  - operation: Pending
    class: Working
    parent: {group: kubevirt.io, kind: VirtualMachine, name: web, namespace: default}
- name: an export that is initializing is work
  patch: {status: {phase: Pending, conditions: [{type: Ready, status: "False", reason: Initializing}]}}
  expect: [{operation: Pending, class: Working}]
- name: older releases write reasons in lower case
  patch: {status: {phase: Pending, conditions: [{type: Ready, status: "False", reason: podPending}]}}
  expect: [{operation: Pending, class: Working}]
- name: an export with no volumes is over
  patch: {status: {phase: Skipped}}
  expect: []

- name: an export blocks the node of its server
  pods: [{node: n1, owner: VirtualMachineExport/download-web}, {node: n2, owner: VirtualMachineInstance/web}]
  expect: [{operation: Pending, nodes: [n1]}]
timelines:
- name: an export waits for its VM to stop, serves and expires
  steps:
  - patch:
      status:
        phase: Pending
        conditions: [{type: Ready, status: "False", reason: InUse, message: The VM is running}]
    active: [{operation: Pending, class: Waiting, message: The VM is running}]
  - patch: {status: {conditions: [{type: Ready, status: "False", reason: PodPending}]}}
    active: [{operation: Pending, class: Working, message: PodPending}]
  - patch: {status: {phase: Ready, conditions: [{type: Ready, status: "True", reason: PodReady}]}}
    active: [{operation: Serving, class: Steady}]
    completed: [{operation: Pending, outcome: Succeeded}]
  - patch: {status: {phase: Terminated}}
    active: [Serving]
  - wait: 31s
    active: []
    completed: [{operation: Serving, outcome: Ended}]
