apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: daemonset-rules
file: daemonset.yaml
podDefaults: {labels: {app: agent, pod-template-generation: "1"}}
cases:
- name: a settled DaemonSet is idle
  expect: []
- name: a DaemonSet that matches no node is idle
  patch: {status: {desiredNumberScheduled: 0, updatedNumberScheduled: null, numberAvailable: null}}
  expect: []
- name: a dump without generations or counters is idle
  patch: {metadata: {generation: null}, status: null}
  expect: []
- name: a new DaemonSet has no status and is rolling out
  patch: {status: null}
  expect:
  - {operation: Rollout, class: Working, progress: null, nodes: null}
- name: a rebooting node is not a rollout
  patch: {status: {numberAvailable: 3}}
  expect:
  - {operation: Unavailable, class: Steady, message: 3 of 4 pods are available, progress: null, nodes: []}
- name: with every pod down, the available count is left out
  patch: {status: {numberAvailable: null}}
  pods: [{node: n1, state: CrashLoopBackOff}, {node: n2, state: NotReady}]
  expect:
  - {operation: Unavailable, class: Failing, message: 0 of 4 pods are available, progress: null, nodes: [], cause: "pod pod-1: CrashLoopBackOff"}
- name: under OnDelete, the rollout waits until someone deletes the pods
  patch:
    spec: {updateStrategy: {type: OnDelete}}
    status: {updatedNumberScheduled: null}
  expect:
  - {operation: RolloutHeld, class: Waiting, progress: 0}
- name: OnDelete with every pod replaced is idle
  patch: {spec: {updateStrategy: {type: OnDelete}}}
  expect: []
- name: a node that has no pod yet is not a rollout
  patch: {status: {desiredNumberScheduled: 2, currentNumberScheduled: 1, updatedNumberScheduled: 1, numberAvailable: 1}}
  expect: [{operation: Unavailable, class: Steady}]
- name: a DaemonSet whose only pod is down is failing
  patch: {status: {desiredNumberScheduled: 1, updatedNumberScheduled: 1, numberAvailable: null}}
  expect: [{operation: Unavailable, class: Failing}]
- name: a rollout whose first new pod is not available blocks only that pod's node
  patch:
    metadata: &second {annotations: {deprecated.daemonset.template.generation: "2"}}
    status: &first {currentNumberScheduled: 4, updatedNumberScheduled: 1, numberAvailable: 3}
  pods: &starting
  - {node: n1}
  - {node: n2, labels: {app: agent, pod-template-generation: "2"}, state: NotReady}
  - {node: n3, labels: {app: other, pod-template-generation: "2"}}
  expect: [{operation: Rollout, progress: 0, nodes: [n2]}]
- name: without the template annotation, a rollout blocks every pod's node
  patch: {status: *first}
  pods: *starting
  expect: [{operation: Rollout, nodes: [n1, n2]}]
- name: a further edit blocks every pod's node
  patch: {metadata: {<<: *second, generation: 2}, status: *first}
  pods: *starting
  expect: [{operation: Rollout, nodes: [n1, n2]}]
- name: a rollout that is about to delete its first pod blocks every pod's node
  patch: {metadata: *second, status: {updatedNumberScheduled: null}}
  pods: *starting
  expect: [{operation: Rollout, nodes: [n1, n2]}]
- name: a rollout that is under way blocks every pod's node
  patch: {metadata: *second, status: {updatedNumberScheduled: 1}}
  pods: *starting
  expect: [{operation: Rollout, progress: 25, nodes: [n1, n2]}]
- name: one old pod is still a rollout
  patch: {status: {updatedNumberScheduled: 3}}
  expect: [{operation: Rollout, progress: 75}]
- name: a rollout that has left no pod available is failing as well
  patch: {status: {updatedNumberScheduled: 1, numberAvailable: null}}
  expect: [Rollout, {operation: Unavailable, class: Failing}]
- name: a deletion that waits for its pods is neither a rollout nor a failure
  patch: {metadata: {generation: 2, deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {numberAvailable: null}}
  expect: []
- name: a deletion ends a rollout, since no pod will be replaced
  patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {updatedNumberScheduled: 2}}
  expect: []
timelines:
- name: a rollout succeeds when its last pod is available
  steps:
  - patch: {metadata: {generation: 2}}
    active: [Rollout]
  - patch: {status: {observedGeneration: 2, updatedNumberScheduled: 1, numberAvailable: 3}}
    active: [{operation: Rollout, message: 1 of 4 pods are updated, progress: 0}]
  - patch: {status: {updatedNumberScheduled: 4}}
    active: [Rollout, Unavailable]
  - patch: {status: {numberAvailable: 4}}
    active: []
    completed: [{operation: Rollout, outcome: Succeeded}, {operation: Unavailable, outcome: Succeeded}]
- name: a rollout whose last pod never becomes available blocks no node through its grace period
  steps:
  - patch: {status: {updatedNumberScheduled: 3}}
    pods: [{node: n1}, {node: n2}]
    active: [{operation: Rollout, nodes: [n1, n2]}]
  - patch: {status: {updatedNumberScheduled: 4, numberAvailable: 3}}
    active: [{operation: Rollout, nodes: []}, {operation: Unavailable, nodes: []}]
  - wait: 31s
    active: [Unavailable]
    completed: [{operation: Rollout, outcome: Ended}]
- name: a rollout that a deletion cuts short has not succeeded
  steps:
  - patch: {status: {updatedNumberScheduled: 2}}
    pods: [{node: n1}, {node: n2}]
    active: [{operation: Rollout, nodes: [n1, n2]}]
  - patch: {metadata: {generation: 2, deletionTimestamp: "2026-01-01T00:00:00Z"}}
    active: [{operation: Rollout, nodes: []}]
  - delete: true
    active: []
    completed: [{operation: Rollout, outcome: SubjectDeleted}]
- name: a rollout takes over from a shortfall
  steps:
  - patch: {status: {numberAvailable: 3}}
    active: [Unavailable]
  - patch: {status: {updatedNumberScheduled: null}}
    active: [Rollout]
    completed: [{operation: Unavailable, outcome: Superseded}]
- name: an edit that a deletion overtakes has not succeeded
  steps:
  - patch: {metadata: {generation: 2}}
    active: [Rollout]
  - patch: {metadata: {generation: 3, deletionTimestamp: "2026-01-01T00:00:00Z"}}
    active: [Rollout]
  - delete: true
    active: []
    completed: [{operation: Rollout, outcome: SubjectDeleted}]
- name: a rollout has not succeeded if its DaemonSet vanishes while an old pod is left
  steps:
  - patch: {status: {updatedNumberScheduled: 3}}
    active: [Rollout]
  - delete: true
    active: []
    completed: [{operation: Rollout, outcome: SubjectDeleted}]
