apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: strimzipodset-rules
file: strimzipodset.yaml
podDefaults: {labels: {strimzi.io/cluster: events, strimzi.io/pool-name: zone-a}}

cases:
- name: a pool with all its pods ready is idle
  expect: []
- name: a new pool has no status
  patch: {status: null}
  expect: []
- name: a count that is left out is zero
  patch: {status: {pods: 1, readyPods: null, currentPods: null}}
  expect: [{operation: Rolling, progress: 0}, {operation: Unavailable, message: 0 of 1 pods are ready}]
- name: a missing broker blocks the brokers' nodes in every pool, but not its own
  patch: {status: {readyPods: 2}}
  pods: &brokers
  - {node: n1, state: NotReady}
  - {node: n2}
  - {node: n3}
  - {node: n4, labels: {strimzi.io/cluster: events, strimzi.io/pool-name: zone-b}}
  - {node: n5, labels: {strimzi.io/cluster: other}}
  expect: [{operation: Unavailable, class: Working, nodes: [n2, n3, n4]}]
- name: a pool that does not say what it runs is taken for brokers
  patch: {metadata: {labels: null}, status: {readyPods: 2}}
  pods: *brokers
  expect: [{operation: Unavailable, nodes: [n2, n3, n4]}]
- name: a rolling restart blocks the brokers' nodes in every pool
  patch: {status: {currentPods: 1}}
  pods: *brokers
  expect: [{operation: Rolling, class: Working, progress: 33, nodes: [n1, n2, n3, n4]}]
- name: Connect workers can spare a node while a majority stays
  patch: {metadata: {labels: {strimzi.io/kind: KafkaConnect}}, status: {pods: 5, readyPods: 4, currentPods: 5}}
  pods: [{node: n1, state: NotReady}, {node: n2}, {node: n3}, {node: n4}, {node: n4}]
  expect: [{operation: Unavailable, nodes: [n4]}]

timelines:
- name: the brokers are restarted one by one
  steps:
  - patch: {status: {currentPods: 0}}
    active: [Rolling]
  - patch: {status: {currentPods: 3, readyPods: 2}}
    active: [Unavailable]
    completed: [{operation: Rolling, outcome: Succeeded}]
  - patch: {status: {readyPods: 3}}
    active: []
    completed: [{operation: Unavailable, outcome: Succeeded}]
