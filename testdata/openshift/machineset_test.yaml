apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: machineset-rules
file: machineset.yaml
cases:
- name: a full MachineSet is idle
  expect: []
- name: a MachineSet of no machines is idle
  patch: {spec: {replicas: 0}, status: null}
  expect: []
- name: scaling up from zero has no ready count
  patch: {spec: {replicas: null}, status: null}
  expect:
  - {operation: ScalingUp, class: Working, progress: 0, message: 0 of 1 machines have a ready node, nodes: []}
- name: a rebooting node is not work
  patch: {status: {readyReplicas: 1}}
  expect:
  - {operation: ScalingUp, class: Waiting, clusterWide: false}
- name: a MachineSet that cannot make its Machines is stuck on a fault
  patch: {spec: {replicas: 3}, status: {errorReason: InvalidConfiguration, errorMessage: the template is invalid}}
  expect: [{operation: ScalingUp, class: Failing, message: the template is invalid}]
- name: an old error on a full MachineSet is ignored
  patch: {status: {errorReason: InvalidConfiguration}}
  expect: []
timelines:
- name: a scale-up creates its Machines and waits for their nodes
  steps:
  - patch: {spec: {replicas: 4}}
    active: [{operation: ScalingUp, class: Working, progress: 50}]
  - patch: {status: {replicas: 4, readyReplicas: 3}}
    active: [{operation: ScalingUp, class: Waiting, progress: 75}]
  - patch: {status: {readyReplicas: 4}}
    active: []
    completed: [{operation: ScalingUp, outcome: Succeeded}]
- name: a scale-down ends before the drain does, and claims no success
  steps:
  - patch: {spec: {replicas: 1}}
    active: [{operation: ScalingDown, class: Working, message: Going from 2 machines to 1}]
  - patch: {status: {replicas: 1, readyReplicas: 1}}
    active: [ScalingDown]
  - wait: 31s
    active: []
    completed: [{operation: ScalingDown, outcome: Ended}]
