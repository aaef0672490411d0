apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: kafkarebalance-rules
file: kafkarebalance.yaml
podDefaults: {labels: {strimzi.io/cluster: events, strimzi.io/kind: Kafka}}

cases:
- name: a new rebalance has no status
  expect: []
- name: a rebalance blocks the nodes of its cluster's pods
  patch: {status: {conditions: [{type: Rebalancing, status: "True"}]}}
  pods: [{node: n1}, {node: n2}, {node: n3, labels: {strimzi.io/cluster: other}}]
  expect:
  - operation: Rebalancing
    class: Working
    nodes: [n1, n2]
    parent: {group: kafka.strimzi.io, kind: Kafka, name: events, namespace: kafka}

timelines:
- name: a proposal is approved and carried out
  steps:
  - patch: {status: {conditions: [{type: PendingProposal, status: "True"}]}}
    active: [{operation: Proposing, class: Waiting}]
  - patch: {status: {conditions: [{type: ProposalReady, status: "True"}]}}
    active: [{operation: AwaitingApproval, class: Waiting}]
    completed: [{operation: Proposing, outcome: Succeeded}]
  - patch: {status: {conditions: [{type: Rebalancing, status: "True"}]}}
    active: [Rebalancing]
    completed: [{operation: AwaitingApproval, outcome: Succeeded}]
  - patch: {status: {conditions: [{type: Ready, status: "True"}]}}
    active: []
    completed: [{operation: Rebalancing, outcome: Succeeded}]
- name: Cruise Control restarts under a rebalance
  steps:
  - patch: {status: {conditions: [{type: Rebalancing, status: "True"}]}}
    active: [Rebalancing]
  - patch: {status: {conditions: [{type: NotReady, status: "True", message: the task is unknown}]}}
    active: [{operation: Failing, class: Failing, message: the task is unknown}]
    completed: [{operation: Rebalancing, outcome: Failed}]
- name: someone stops a rebalance
  steps:
  - patch: {status: {conditions: [{type: Rebalancing, status: "True"}]}}
    active: [Rebalancing]
  - patch: {status: {conditions: [{type: Stopped, status: "True"}]}}
    active: []
    completed: [{operation: Rebalancing, outcome: Failed}]
- name: a rebalance that is refreshed has no outcome
  steps:
  - patch: {status: {conditions: [{type: Rebalancing, status: "True"}]}}
    active: [Rebalancing]
  - patch: {status: {conditions: [{type: PendingProposal, status: "True"}]}}
    active: [Proposing, Rebalancing]
