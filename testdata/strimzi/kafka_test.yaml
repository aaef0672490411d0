apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: kafka-rules
file: kafka.yaml
podDefaults: {labels: {strimzi.io/cluster: events, strimzi.io/kind: Kafka}}

cases:
- name: a ready cluster is idle
  expect: []
- name: a cluster on the default version is idle
  patch: {spec: {kafka: {version: null}}}
  expect: []
- name: a trimmed object is idle
  patch: {metadata: {generation: null}, status: {observedGeneration: null, kafkaVersion: null}}
  expect: []
- name: a change blocks the nodes of the cluster's pods
  patch: {status: {observedGeneration: null}}
  pods: [{node: n1}, {node: n2}, {node: n3, labels: {strimzi.io/cluster: other}}]
  expect: [{operation: Reconciling, class: Working, nodes: [n1, n2]}]
- name: a paused cluster changes nothing
  patch:
    metadata: {generation: 2}
    spec: {kafka: {version: 4.1.0}}
    status: {autoRebalance: {state: RebalanceOnScaleUp}, conditions: [{type: ReconciliationPaused, status: "True"}]}
  expect: [{operation: Paused, class: Steady}]
- name: partitions move to new brokers
  patch: {status: {autoRebalance: {state: RebalanceOnScaleUp}}}
  expect: [{operation: AutoRebalancing, class: Working}]

timelines:
- name: a cluster is created
  steps:
  - patch: {status: null}
    active: [{operation: Provisioning, class: Working}]
  - patch: {status: {conditions: [{type: NotReady, status: "True", reason: Creating}]}}
    active: [Provisioning]
  - patch: {status: {observedGeneration: 1, kafkaVersion: 4.0.0, conditions: [{type: Ready, status: "True"}]}}
    active: []
    completed: [{operation: Provisioning, outcome: Succeeded}]
- name: a cluster is upgraded, and then gives up a broker
  steps:
  - patch: {metadata: {generation: 2}, spec: {kafka: {version: 4.1.0}}}
    active: [Reconciling, {operation: Upgrading, class: Working, message: 4.0.0 to 4.1.0}]
  - patch: {status: {observedGeneration: 2, kafkaVersion: 4.1.0, autoRebalance: {state: RebalanceOnScaleDown}}}
    active: [AutoRebalancing]
    completed: [{operation: Reconciling, outcome: Succeeded}, {operation: Upgrading, outcome: Succeeded}]
  - patch: {status: {autoRebalance: {state: Idle}}}
    active: []
    completed: [{operation: AutoRebalancing, outcome: Succeeded}]
- name: a version is refused
  steps:
  - patch: {metadata: {generation: 2}, spec: {kafka: {version: 9.9.9}}}
    active: [Reconciling, Upgrading]
  - patch:
      status:
        observedGeneration: 2
        conditions: [{type: NotReady, status: "True", reason: KafkaUpgradeException, message: no such version}]
    active: [{operation: Failing, class: Failing, message: no such version}]
    completed: [{operation: Reconciling, outcome: Failed}, {operation: Upgrading, outcome: Failed}]
- name: a cluster that vanishes while it is created has no outcome
  steps:
  - patch: {status: null}
    active: [Provisioning]
  - delete: true
    active: []
    completed: [{operation: Provisioning, outcome: SubjectDeleted}]
