apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: build-rules
file: build.yaml
cases:
- name: a Build with no status is pending
  patch: {status: null}
  expect:
  - {operation: Pending, class: Waiting, parent: null}
- name: a finished Build is kept and is idle
  patch: {status: {phase: Complete}}
  expect: []
- name: a Build blocks its pod's node from the moment that the pod is bound
  patch: {status: {phase: Pending}}
  pods: [{node: n1, owner: Build/web-1, state: ContainerCreating}, {node: n2, owner: Build/web-2}]
  expect: [{operation: Pending, class: Working, nodes: [n1]}]
- name: a Build whose image cannot be pulled blocks no node
  patch: {status: {phase: Pending}}
  pods: [{node: n1, owner: Build/web-1, state: ImagePullBackOff}]
  expect: [{operation: Pending, nodes: []}]
timelines:
- name: a Build is queued, runs and completes
  steps:
  - file: build.yaml
    active: [{operation: Pending, parent: {group: build.openshift.io, kind: BuildConfig, name: web, namespace: shop}}]
  - patch: {status: {phase: Pending}}
    active: [Pending]
  - patch: {status: {phase: Running, startTimestamp: "2026-01-01T00:00:00Z"}}
    active: [{operation: Running, class: Working, nodes: null}]
    completed: [{operation: Pending, outcome: Succeeded}]
  - patch: {status: {phase: Complete}}
    active: []
    completed: [{operation: Running, outcome: Succeeded}]
- name: a Build fails
  steps:
  - patch: {status: {phase: Running}}
    active: [Running]
  - patch: {status: {phase: Failed}}
    active: []
    completed: [{operation: Running, outcome: Failed}]
- name: a queued Build is cancelled
  steps:
  - patch: {status: {phase: Pending}}
    active: [Pending]
  - patch: {status: {phase: Cancelled}}
    active: []
    completed: [{operation: Pending, outcome: Failed}]
- name: a Build loses its pod
  steps:
  - patch: {status: {phase: Running}}
    active: [Running]
  - patch: {status: {phase: Error}}
    active: []
    completed: [{operation: Running, outcome: Failed}]
- name: a Build that is deleted while it runs has no outcome
  steps:
  - patch: {status: {phase: Running}}
    active: [Running]
  - delete: true
    active: []
    completed: [{operation: Running, outcome: SubjectDeleted}]
