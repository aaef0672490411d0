apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: namespace-rules
file: namespace.yaml
cases:
- name: an active namespace is idle
  expect: []
- name: a namespace with no status is idle
  patch: {status: null}
  expect: []
- name: remaining finalizers are part of an ordinary deletion
  patch:
    status:
      phase: Terminating
      conditions:
      - {type: NamespaceDeletionContentFailure, status: "False"}
      - {type: NamespaceFinalizersRemaining, status: "True", message: 1 finalizer remains}
  expect:
  - {operation: Terminating, class: Working, message: 1 finalizer remains}
- name: content that cannot be deleted blocks the termination
  patch:
    status: {phase: Terminating, conditions: [{type: NamespaceDeletionContentFailure, status: "True"}]}
  expect: [TerminationBlocked]
- name: an API version that cannot be parsed blocks the termination
  patch:
    status: {phase: Terminating, conditions: [{type: NamespaceDeletionGroupVersionParsingFailure, status: "True"}]}
  expect: [TerminationBlocked]
- name: a deleted namespace is terminating, whatever its status
  patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: null}
  expect: [Terminating]
- name: a deletion blocks no node
  patch: {status: {phase: Terminating}}
  expect: [{operation: Terminating, nodes: []}]
timelines:
- name: a termination succeeds when the namespace vanishes
  steps:
  - patch:
      metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}
      status: {phase: Terminating, conditions: [{type: NamespaceContentRemaining, status: "True", message: 3 pods remain}]}
    active: [{operation: Terminating, message: 3 pods remain}]
  - delete: true
    active: []
    completed: [{operation: Terminating, outcome: Succeeded}]
- name: an unreachable aggregated API blocks the termination
  steps:
  - patch: {status: {phase: Terminating}}
    active: [Terminating]
  - patch:
      status:
        conditions: [{type: NamespaceDeletionDiscoveryFailure, status: "True", message: metrics API is down}]
    active: [{operation: TerminationBlocked, class: Failing, message: metrics API is down}]
    completed: [{operation: Terminating, outcome: Superseded, supersededBy: TerminationBlocked}]
