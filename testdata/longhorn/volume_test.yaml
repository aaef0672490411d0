apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: longhorn-volume-rules
file: volume.yaml
podDefaults: {labels: {longhorn.io/component: instance-manager}}

cases:
- name: a healthy volume is idle
  expect: []
- name: a new volume has no status
  patch: {spec: null, status: null}
  expect: []
- name: a detached volume is idle, whatever it was before
  patch: {spec: {nodeID: ""}, status: {state: detached, robustness: degraded, currentNodeID: ""}}
  expect: []
- name: a degraded volume blocks every node
  patch: {status: {robustness: degraded, lastDegradedAt: "2025-12-31T23:00:00Z"}}
  expect:
  - operation: Degraded
    class: Working
    clusterWide: true
    nodes: []
    started: "2025-12-31T23:00:00Z"
    message: Fewer than 3 replicas are healthy
    parent: {group: "", kind: PersistentVolumeClaim, name: data, namespace: shop}
- name: a degraded volume with no room for a new replica still blocks every node
  patch:
    status:
      robustness: degraded
      conditions: [{type: Scheduled, status: "False", message: no disk has room}]
  expect:
  - {operation: Degraded, class: Working, clusterWide: true}
  - {operation: Unschedulable, class: Failing, message: no disk has room}
- name: a healthy volume that cannot place an extra replica has lost nothing
  patch: {status: {conditions: [{type: Scheduled, status: "False"}]}}
  expect: []
- name: a volume with no claim has no parent
  patch: {status: {robustness: degraded, kubernetesStatus: {namespace: "", pvcName: ""}}}
  expect: [{operation: Degraded, parent: null}]
- name: a faulted volume that keeps trying to attach is not work
  patch: {status: {state: attaching, robustness: faulted, expansionRequired: true, cloneStatus: {state: initiated}}}
  expect: [{operation: Faulted, class: Failing}]
- name: a migration blocks both nodes
  patch: {spec: {migrationNodeID: n2}}
  expect: [{operation: Migrating, class: Working, nodes: [n1, n2]}]
- name: a restore blocks the nodes that may have its replicas
  patch: {status: {restoreRequired: true}}
  pods: [{node: n2}, {node: n3}, {node: n4, labels: {longhorn.io/component: share-manager}}]
  expect: [{operation: Restoring, class: Working, nodes: [n1, n2, n3]}]
- name: a standby restores for ever
  patch: {status: {restoreRequired: true, isStandby: true}}
  expect: [{operation: Standby, class: Steady}]
- name: a clone blocks the nodes that may have its replicas
  patch: {status: {cloneStatus: {state: copy-completed-awaiting-healthy}}}
  pods: [{node: n2}]
  expect: [{operation: Cloning, class: Working, nodes: [n1, n2]}]
- name: a clone that is not attached copies nothing
  patch: {status: {state: detached, robustness: unknown, cloneStatus: {state: initiated}}}
  expect: [{operation: Cloning, class: Waiting}]

timelines:
- name: a volume follows its pod to another node while a replica is missing
  steps:
  - patch: {status: {robustness: degraded}}
    active: [Degraded]
  - patch: {spec: {nodeID: ""}, status: {state: detaching}}
    active: [Degraded, {operation: Detaching, class: Working, nodes: [n1]}]
  - patch: {status: {state: detached, robustness: unknown, currentNodeID: ""}}
    active: [{operation: Degraded, clusterWide: true}]
    completed: [{operation: Detaching, outcome: Succeeded}]
  - patch: {spec: {nodeID: n2}, status: {state: attaching}}
    active: [Degraded, {operation: Attaching, class: Working, nodes: [n2]}]
  - patch: {status: {state: attached, robustness: degraded, currentNodeID: n2}}
    active: [Degraded]
    completed: [{operation: Attaching, outcome: Succeeded}]
  - patch: {status: {robustness: healthy}}
    active: []
    completed: [{operation: Degraded, outcome: Succeeded}]
- name: a volume stays degraded, and then loses its last replica
  steps:
  - patch: {status: {robustness: degraded}}
    active: [{operation: Degraded, stalled: false}]
  - wait: 5h
    active: [{operation: Degraded, stalled: true}]
  - patch: {status: {state: detaching, robustness: faulted}}
    active: [Faulted]
    completed: [{operation: Degraded, outcome: Failed}]
- name: a volume is restored, and then expanded
  steps:
  - patch: {status: {state: detached, robustness: unknown, restoreRequired: true}}
    active: [{operation: Restoring, class: Waiting}]
  - patch: {status: {state: attached, robustness: healthy}}
    active: [{operation: Restoring, class: Working}]
  - patch: {status: {restoreRequired: false, expansionRequired: true}}
    active: [{operation: Expanding, class: Working, nodes: [n1]}]
    completed: [{operation: Restoring, outcome: Succeeded}]
  - patch: {status: {expansionRequired: false}}
    active: []
    completed: [{operation: Expanding, outcome: Succeeded}]
- name: a restore fails
  steps:
  - patch: {status: {restoreRequired: true}}
    active: [Restoring]
  - patch: {status: {state: detached, robustness: faulted}}
    active: [Faulted]
    completed: [{operation: Restoring, outcome: Failed}]
- name: a clone fails, and succeeds when it is tried again
  steps:
  - patch: {status: {cloneStatus: {state: initiated}}}
    active: [Cloning]
  - patch: {status: {cloneStatus: {state: failed}}}
    active: []
    completed: [{operation: Cloning, outcome: Failed}]
  - patch: {status: {cloneStatus: {state: initiated}}}
    active: [Cloning]
  - patch: {status: {cloneStatus: {state: completed}}}
    active: []
    completed: [{operation: Cloning, outcome: Succeeded}]
