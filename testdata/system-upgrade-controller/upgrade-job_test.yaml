apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: upgrade-job-rules
file: upgrade-job.yaml

cases:
- name: a Plan's Job drains the node that it runs on
  pods: [{node: n1, owner: Job/apply-agents-on-n1}, {node: n2, owner: Job/apply-agents-on-n2}]
  expect:
  - operation: Running
    class: Working
    drains: true
    nodes: [n1]
    parent: {group: upgrade.cattle.io, kind: Plan, name: agents, namespace: system-upgrade}
- name: a suspended Job drains nothing
  patch: {spec: {suspend: true}}
  expect: []
- name: a suspended Job whose pod still runs is still draining
  patch: {spec: {suspend: true}, status: {active: 1}}
  expect: [Running]

timelines:
- name: a node is upgraded
  steps:
  - patch: {status: {active: 1}}
    active: [Running]
  - patch: {status: {active: null, succeeded: 1, conditions: [{type: Complete, status: "True"}]}}
    active: []
    completed: [{operation: Running, outcome: Succeeded}]
- name: the drain outlasts the Job's deadline
  steps:
  - patch: {status: {active: 1}}
    active: [Running]
  - patch: {status: {active: null, conditions: [{type: Failed, status: "True", reason: DeadlineExceeded}]}}
    active: []
    completed: [{operation: Running, outcome: Failed}]
