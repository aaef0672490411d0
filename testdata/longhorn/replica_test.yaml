apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: longhorn-replica-rules
file: replica.yaml

cases:
- name: a replica of a new volume is not rebuilding
  patch: {spec: {rebuildRetryCount: 0}}
  expect: []
- name: an empty replica is idle
  patch: {spec: null}
  expect: []
- name: the replica of a detached volume waits
  patch: {spec: {desireState: stopped}}
  expect: [{operation: Rebuilding, class: Waiting}]
- name: a replica with a retry count but no node waits
  patch: {spec: {nodeID: null, healthyAt: null, failedAt: null}}
  expect: [{operation: Rebuilding, class: Waiting, nodes: []}]

timelines:
- name: a replica gets a node and is rebuilt
  steps:
  - patch: {spec: {nodeID: ""}}
    active: [{operation: Rebuilding, class: Waiting, nodes: []}]
  - patch: {spec: {nodeID: n3}}
    active: [{operation: Rebuilding, class: Working, nodes: [n3], clusterWide: false}]
  - patch: {spec: {healthyAt: "2026-01-01T00:00:00Z"}}
    active: []
    completed: [{operation: Rebuilding, outcome: Succeeded}]
- name: a rebuild fails
  steps:
  - patch: {}
    active: [Rebuilding]
  - patch: {spec: {failedAt: "2026-01-01T00:00:00Z"}}
    active: []
    completed: [{operation: Rebuilding, outcome: Failed}]
