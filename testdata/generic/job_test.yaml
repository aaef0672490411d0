apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: job-rules
file: job.yaml
cases:
- name: a new Job has no status and is running
  expect:
  - {operation: Running, class: Working, progress: 0, nodes: null}
- name: a Job between retries has no active pod and is still running
  patch: {status: {failed: 2, startTime: "2025-12-31T23:00:00Z"}}
  expect:
  - {operation: Running, message: "Pods: 0 active, 0 succeeded, 2 failed", started: "2025-12-31T23:00:00Z"}
- name: a work queue has no completion count and no progress
  patch: {spec: {completions: null}, status: {succeeded: 1}}
  expect:
  - {operation: Running, progress: null}
- name: a suspended Job waits
  patch: {spec: {suspend: true}}
  expect:
  - {operation: Suspended, class: Waiting}
- name: a suspended Job runs until its pods are told to stop
  patch: {spec: {suspend: true}, status: {active: 1}}
  expect: [Running]
- name: a suspended Job runs until its pods have stopped
  patch: {spec: {suspend: true}, status: {terminating: 1}}
  expect: [Running]
- name: a finished Job is idle, even if suspended afterwards
  patch:
    spec: {suspend: true}
    status:
      conditions: [{type: Complete, status: "True"}]
  expect: []
- name: a Job blocks the nodes of the pods that are still at work
  patch: {spec: {selector: {matchLabels: {run: a}}}}
  pods:
  - {node: n1, labels: {run: a}}
  - {node: n2, labels: {run: a}, state: Terminating}
  - {node: n3, labels: {run: a}, state: Succeeded}
  - {node: n4, labels: {run: b}}
  expect: [{operation: Running, nodes: [n1, n2]}]
- name: a Job whose image never pulls blocks no node, and says why
  pods: [{node: n1, owner: Job/report, state: ImagePullBackOff}]
  expect: [{operation: Running, nodes: [], cause: "pod pod-1: ImagePullBackOff"}]
timelines:
- name: a Job runs to completion
  steps:
  - patch: {status: {active: 2, succeeded: 1}}
    active: [{operation: Running, progress: 25}]
  - patch:
      status: {active: null, succeeded: 4, conditions: [{type: Complete, status: "True"}]}
    active: []
    completed: [{operation: Running, outcome: Succeeded}]
- name: a Job fails only once its pods have stopped
  steps:
  - patch:
      status:
        conditions: [{type: FailureTarget, status: "True", reason: BackoffLimitExceeded}]
    active: [Running]
  - patch:
      status:
        conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]
    active: []
    completed: [{operation: Running, outcome: Failed}]
