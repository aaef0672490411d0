apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: elasticsearch-rules
file: elasticsearch.yaml
podDefaults: {labels: {elasticsearch.k8s.elastic.co/cluster-name: logs}}

cases:
- name: a green cluster is idle
  expect: []
- name: a new cluster has no status
  patch: {status: null}
  pods: []
  expect: [{operation: ApplyingChanges, class: Working, nodes: []}]
- name: a pod that is down blocks the nodes of the other pods, but not its own
  patch: {status: {phase: ApplyingChanges, health: yellow, availableNodes: 2}}
  pods:
  - {node: n1, state: NotReady}
  - {node: n2}
  - {node: n3}
  - {node: n4, labels: {elasticsearch.k8s.elastic.co/cluster-name: other}}
  expect:
  - {operation: ApplyingChanges, nodes: [n2, n3]}
  - {operation: Recovering, class: Working, nodes: [n2, n3], message: "Health is yellow, with 2 of 3 pods ready"}
- name: a red cluster blocks its nodes too
  patch: {status: {health: red}}
  pods: [{node: n1}, {node: n2}, {node: n3}]
  expect: [{operation: Recovering, class: Working, nodes: [n1, n2, n3]}, {operation: Failing, class: Failing}]
- name: a single pod that is yellow is a lasting state
  patch: {spec: {nodeSets: [{name: only, count: 1}, {name: unused}]}, status: {health: yellow, availableNodes: 1}}
  expect: [{operation: Unreplicated, class: Steady}]
- name: a single pod with no replicas is green
  patch: {spec: {nodeSets: [{name: only, count: 1}]}}
  expect: []
- name: an invalid spec is not work
  patch: {status: {phase: Invalid}}
  expect: [Failing]
- name: a phase from a later release is work
  patch: {status: {phase: Resharding}}
  expect: [{operation: ApplyingChanges, class: Working}]

timelines:
- name: the shards go on recovering after the pod is back
  steps:
  - patch: {status: {phase: ApplyingChanges, health: yellow, availableNodes: 2}}
    active: [ApplyingChanges, Recovering]
  - patch: {status: {health: unknown}}
    active: [ApplyingChanges, Recovering]
  - patch: {status: {phase: Ready, health: yellow, availableNodes: 3}}
    active: [Recovering]
    completed: [{operation: ApplyingChanges, outcome: Succeeded}]
  - patch: {status: {health: green}}
    active: []
    completed: [{operation: Recovering, outcome: Succeeded}]
- name: a pod cannot be removed, since its shards have nowhere to go
  steps:
  - patch: {status: {phase: ApplyingChanges}}
    active: [ApplyingChanges]
  - patch: {status: {phase: MigratingData}}
    active: [{operation: MigratingData, class: Working}]
    completed: [{operation: ApplyingChanges, outcome: Superseded, supersededBy: MigratingData}]
  - patch: {status: {phase: Stalled, conditions: [{type: ReconciliationComplete, status: "False", message: a shard cannot move}]}}
    active: [{operation: Failing, class: Failing, message: a shard cannot move}]
    completed: [{operation: MigratingData, outcome: Failed}]
- name: a cluster that is deleted while it changes has no outcome
  steps:
  - patch: {status: {phase: ApplyingChanges}}
    active: [ApplyingChanges]
  - delete: true
    active: []
    completed: [{operation: ApplyingChanges, outcome: SubjectDeleted}]
