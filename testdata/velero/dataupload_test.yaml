apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: velero-dataupload-rules
file: dataupload.yaml

cases:
- name: an upload with no status is queued
  expect:
  - operation: Queued
    class: Waiting
    labels: {ifo.kubevirt.io/correlation-group: data-protection, ifo.kubevirt.io/correlation-role: child}
- name: the worker pod blocks its node before the status names it
  patch: {status: {phase: Accepted}}
  pods: [{node: n2, owner: DataUpload/nightly-data, state: ContainerCreating}, {node: n3, owner: DataUpload/other}]
  expect: [{operation: InProgress, nodes: [n2]}]
- name: a worker pod that cannot be scheduled blocks no node
  patch: {status: {phase: Accepted}}
  pods: [{name: nightly-data, owner: DataUpload/nightly-data, state: Unschedulable}]
  expect: [{operation: InProgress, nodes: []}]

timelines:
- name: an upload is one operation from acceptance to its end
  steps:
  - patch: {status: {phase: New}}
    active: [Queued]
  - patch: {status: {phase: Accepted}}
    active: [{operation: InProgress, class: Working, nodes: null, progress: null}]
    completed: [{operation: Queued, outcome: Succeeded}]
  - patch: {status: {phase: Prepared, node: n1}}
    active: [{operation: InProgress, nodes: [n1]}]
  - wait: 1m
    active: [InProgress]
  - patch: {status: {phase: InProgress, progress: {bytesDone: 5368709120, totalBytes: 21474836480}}}
    active: [{operation: InProgress, progress: 25}]
  - patch: {status: {phase: Completed}}
    active: []
    completed: [{operation: InProgress, outcome: Succeeded}]
- name: an upload fails
  steps:
  - patch: {status: {phase: InProgress}}
    active: [InProgress]
  - patch: {status: {phase: Failed}}
    active: []
    completed: [{operation: InProgress, outcome: Failed}]
- name: an upload is cancelled
  steps:
  - patch: {status: {phase: InProgress}}
    active: [InProgress]
  - patch: {status: {phase: Canceling, message: Timed out}}
    active: [{operation: Canceling, class: Working, message: Timed out}]
    completed: [{operation: InProgress, outcome: Superseded, supersededBy: Canceling}]
  - patch: {status: {phase: Canceled}}
    active: []
    completed: [{operation: Canceling, outcome: Succeeded}]
- name: an upload that is cancelled before it begins has failed
  steps:
  - patch: {status: {phase: New}}
    active: [Queued]
  - patch: {status: {phase: Canceled}}
    active: []
    completed: [{operation: Queued, outcome: Failed}]
- name: an upload that vanishes has no outcome
  steps:
  - patch: {status: {phase: InProgress}}
    active: [InProgress]
  - delete: true
    active: []
    completed: [{operation: InProgress, outcome: SubjectDeleted}]
