apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: machine-rules
file: machine.yaml
cases:
- name: a running Machine is idle
  expect: []
- name: a hook on a running Machine is not an operation
  patch: {status: {conditions: [{type: Drainable, status: "False", reason: HookPresent}]}}
  expect: []
- name: the phase alone says that a Machine is being deleted
  patch: {status: {phase: Deleting}}
  expect: [Deleting]
timelines:
- name: a Machine is created and its node joins
  steps:
  - patch: {status: null}
    active: [{operation: Provisioning, class: Working, nodes: []}]
  - patch: {status: {phase: Provisioned}}
    active: [{operation: Provisioned, class: Working}]
    completed: [{operation: Provisioning, outcome: Succeeded}]
  - file: machine.yaml
    active: []
    completed: [{operation: Provisioned, outcome: Succeeded}]
- name: the cloud refuses the instance
  steps:
  - patch: {status: {phase: Provisioning, nodeRef: null}}
    active: [Provisioning]
  - patch: {status: {phase: Failed, errorMessage: no such instance type}}
    active: [{operation: Failed, class: Failing, message: no such instance type}]
    completed: [{operation: Provisioning, outcome: Failed}]
- name: a deletion waits for one hook, drains the node and waits for another
  steps:
  - patch:
      metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}
      status: {conditions: [{type: Drainable, status: "False"}, {type: Terminable, status: "False"}]}
    active: [{operation: Deleting, class: Waiting, nodes: [n1]}]
  - patch: {status: {conditions: [{type: Drainable, status: "True"}, {type: Terminable, status: "False"}]}}
    active: [{operation: Deleting, class: Working}]
  - patch: {status: {conditions: [{type: Drained, status: "True"}, {type: Terminable, status: "False"}]}}
    active: [{operation: Deleting, class: Waiting}]
  - patch: {status: {conditions: [{type: Drained, status: "True"}, {type: Terminable, status: "True"}]}}
    active: [{operation: Deleting, class: Working}]
  - delete: true
    active: []
    completed: [{operation: Deleting, outcome: Succeeded}]
