apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: velero-podvolumebackup-rules
file: podvolumebackup.yaml

cases:
- name: a queued copy whose pod is gone blocks no node
  patch: {status: {phase: New}}
  pods: []
  expect: [{operation: Queued, nodes: []}]
- name: a copy with no status is queued, and blocks the node of its pod
  pods: [{name: db-0, namespace: default, node: n1}]
  expect:
  - operation: Queued
    class: Working
    nodes: [n1]
    labels: {ifo.kubevirt.io/correlation-group: data-protection, ifo.kubevirt.io/correlation-role: child}

timelines:
- name: a copy is one operation from acceptance to its end
  steps:
  - patch: {status: {phase: New}}
    active: [Queued]
  - patch: {status: {phase: Accepted}}
    active: [{operation: InProgress, class: Working, nodes: [n1], progress: null}]
    completed: [{operation: Queued, outcome: Succeeded}]
  - patch: {status: {phase: Prepared}}
    active: [{operation: InProgress, nodes: [n1]}]
  - wait: 1m
    active: [InProgress]
  - patch: {status: {phase: InProgress, progress: {bytesDone: 5368709120, totalBytes: 21474836480}}}
    active: [{operation: InProgress, progress: 25}]
  - patch: {status: {phase: Completed}}
    active: []
    completed: [{operation: InProgress, outcome: Succeeded}]
- name: a copy fails
  steps:
  - patch: {status: {phase: InProgress}}
    active: [InProgress]
  - patch: {status: {phase: Failed}}
    active: []
    completed: [{operation: InProgress, outcome: Failed}]
- name: a copy is cancelled
  steps:
  - patch: {status: {phase: InProgress}}
    active: [InProgress]
  - patch: {status: {phase: Canceling, message: Timed out}}
    active: [{operation: Canceling, class: Working, message: Timed out}]
    completed: [{operation: InProgress, outcome: Superseded, supersededBy: Canceling}]
  - patch: {status: {phase: Canceled}}
    active: []
    completed: [{operation: Canceling, outcome: Succeeded}]
- name: a copy that is cancelled before it begins has failed
  steps:
  - patch: {status: {phase: New}}
    active: [Queued]
  - patch: {status: {phase: Canceled}}
    active: []
    completed: [{operation: Queued, outcome: Failed}]
- name: a copy that vanishes has no outcome
  steps:
  - patch: {status: {phase: InProgress}}
    active: [InProgress]
  - delete: true
    active: []
    completed: [{operation: InProgress, outcome: SubjectDeleted}]
