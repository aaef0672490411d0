apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: capi-machine-rules
file: capi-machine.yaml
cases:
- name: a running Machine is idle
  expect: []
- name: an update in place involves the Machine's node
  patch: {status: {phase: Updating}}
  expect:
  - {operation: Updating, class: Working, nodes: [n1]}
- name: a failed health check is a fault
  patch: {status: {conditions: [{type: HealthCheckSucceeded, status: "False", message: the node is not ready}]}}
  expect:
  - {operation: Unhealthy, class: Failing, message: the node is not ready}
- name: a paused Machine with nothing pending is a lasting state
  patch: {status: {conditions: &paused [{type: Paused, status: "True"}]}}
  expect:
  - {operation: Paused, class: Steady}
- name: a pause stops provisioning
  patch: {status: {phase: Provisioning, conditions: *paused}}
  expect:
  - {operation: Paused, class: Waiting, message: Paused in phase Provisioning}
- name: a pause stops an update
  patch: {status: {phase: Updating, conditions: *paused}}
  expect:
  - {operation: Paused, class: Waiting}
- name: a pause stops a deletion
  patch: {status: {phase: Deleting, conditions: *paused}}
  expect:
  - {operation: Paused, class: Waiting}
timelines:
- name: a Machine is provisioned until its node runs
  steps:
  - patch: {status: null}
    active:
    - operation: Provisioning
      class: Working
      nodes: []
      parent: {group: cluster.x-k8s.io, kind: MachineDeployment, name: workers, namespace: fleet}
  - patch: {status: {phase: Provisioned}}
    active: [Provisioning]
  - wait: 5m
    active: [Provisioning]
  - file: capi-machine.yaml
    active: []
    completed: [{operation: Provisioning, outcome: Succeeded}]
- name: an older controller gives up on a Machine
  steps:
  - patch: {status: {phase: Provisioning}}
    active: [Provisioning]
  - patch: {status: {phase: Failed}}
    active: [Unhealthy]
    completed: [{operation: Provisioning, outcome: Failed}]
- name: a deletion waits for one hook, drains the node and waits for another
  steps:
  - patch:
      metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}
      status: {conditions: [{type: Deleting, status: "True", reason: WaitingForPreDrainHook}]}
    active: [{operation: Deleting, class: Waiting}]
  - patch: {status: {conditions: [{type: Deleting, status: "True", reason: DrainingNode, message: 3 pods are left}]}}
    active: [{operation: Deleting, class: Working, message: 3 pods are left, nodes: [n1]}]
  - patch: {status: {conditions: [{type: Deleting, status: "True", reason: WaitingForPreTerminateHook}]}}
    active: [{operation: Deleting, class: Waiting}]
  - delete: true
    active: []
    completed: [{operation: Deleting, outcome: Succeeded}]
