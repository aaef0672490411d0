apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: statefulset-rules
file: statefulset.yaml
podDefaults: {labels: {app: db, controller-revision-hash: db-1}}
cases:
- name: a settled StatefulSet is idle
  expect: []
- name: a StatefulSet scaled to zero is idle
  patch:
    spec: {replicas: 0}
    status: {replicas: null, updatedReplicas: null, readyReplicas: null}
  expect: []
- name: a dump without generations is judged by its counters
  patch: {metadata: {generation: null}, status: {observedGeneration: null}}
  expect: []
- name: a new StatefulSet has no status and is rolling out
  patch: {spec: {replicas: null}, status: null}
  expect:
  - {operation: Rollout, class: Working, message: 0 of 1 pods are ready, progress: null, nodes: null}
- name: a pod that crashes later is not a rollout
  patch: {status: {readyReplicas: 3}}
  expect:
  - {operation: Unavailable, class: Working}
- name: surplus pods are scaling, although enough are ready
  patch: {spec: {replicas: 2}}
  expect: [Scaling]
- name: outdated pods above the partition are a rollout
  patch:
    spec: {updateStrategy: {rollingUpdate: {partition: 2}}}
    status: {updateRevision: db-2, currentReplicas: 3, updatedReplicas: 1}
  expect:
  - {operation: Rollout, progress: 25}
- name: the rollout waits once the pods above the partition are updated
  patch:
    spec: {updateStrategy: {rollingUpdate: {partition: 2}}}
    status: {updateRevision: db-2, currentReplicas: 2, updatedReplicas: 2}
  expect:
  - {operation: RolloutHeld, class: Waiting, message: 2 of 4 pods are updated; the rest wait for a lower partition}
- name: under OnDelete, the rollout waits until someone deletes the pods
  patch:
    spec: {updateStrategy: {type: OnDelete}}
    status: {updateRevision: db-2, currentReplicas: 4, updatedReplicas: null}
  expect:
  - {operation: RolloutHeld, message: 0 of 4 pods are updated; the rest wait for someone to delete them}
- name: OnDelete keeps the old current revision after every pod is replaced
  patch:
    spec: {updateStrategy: {type: OnDelete}}
    status: {updateRevision: db-2}
  expect: []
- name: an operator that has replaced some pods, and is waiting for one, is rolling out
  patch:
    spec: &onDelete {updateStrategy: {type: OnDelete}}
    status: {updateRevision: db-2, currentReplicas: 2, updatedReplicas: 2, readyReplicas: 3}
  pods: [{node: n1}, {node: n2, labels: {app: db, controller-revision-hash: db-2}, state: NotReady}]
  expect: [{operation: Rollout, class: Working, progress: 25, nodes: [n1, n2]}, Unavailable]
- name: in later rollouts under OnDelete, no pod has the current revision
  patch: {spec: *onDelete, status: {updateRevision: db-3, updatedReplicas: 1, readyReplicas: 3}}
  expect: [{operation: Rollout, class: Working}, Unavailable]
- name: under OnDelete, a crash before any pod is replaced is not a rollout
  patch: {spec: *onDelete, status: {updateRevision: db-3, updatedReplicas: null, readyReplicas: 3}}
  expect: [RolloutHeld, Unavailable]
- name: under OnDelete, an old pod that crashes is no rollout
  patch: {spec: *onDelete, status: {updateRevision: db-2, currentReplicas: 4, updatedReplicas: null, readyReplicas: 3}}
  expect: [RolloutHeld, Unavailable]
- name: under OnDelete, a pod that is lost after all were replaced is no rollout
  patch: {spec: *onDelete, status: {updateRevision: db-2, replicas: 3, updatedReplicas: 3, readyReplicas: 3}}
  expect: [Unavailable]
- name: under OnDelete, a pod that is lost with no update pending is no rollout
  patch: {spec: *onDelete, status: {replicas: 3, currentReplicas: 3, updatedReplicas: 3, readyReplicas: 3}}
  expect: [Unavailable]
- name: four of five replicas can spare any node but one that has two
  patch: {spec: {replicas: 5}}
  pods: [{node: n1}, {node: n1}, {node: n2}, {node: n3}]
  expect: [{operation: Unavailable, nodes: [n1]}]
- name: a backup's pod with the same labels is not a replica
  patch: {status: {readyReplicas: 3}}
  pods: [{node: n1, owner: StatefulSet/db}, {node: n2, owner: StatefulSet/db}, {node: n3, owner: StatefulSet/db}, {node: n4, owner: Job/backup}]
  expect: [{operation: Unavailable, nodes: [n1, n2, n3]}]
- name: a pod that is terminating is lost, although it still counts as ready
  patch: {status: {updatedReplicas: 3}}
  pods: [{node: n1}, {node: n2}, {node: n3}, {node: n4, state: Terminating}]
  expect: [{operation: Unavailable, class: Working, message: A pod is terminating, nodes: [n1, n2, n3]}]
- name: a terminating pod is lost in a StatefulSet of two as well
  patch: {spec: {replicas: 2}, status: {replicas: 2, updatedReplicas: 1, readyReplicas: 2}}
  expect: [Unavailable]
- name: a status that counts no revisions shows no terminating pod
  patch: {status: {updatedReplicas: null}}
  expect: []
- name: under OnDelete, a pod of an abandoned revision may stay indefinitely
  patch: &uncounted {spec: *onDelete, status: {currentReplicas: 3, updatedReplicas: 3}}
  pods: &whole
  - &first-pod {node: n1, owner: StatefulSet/db}
  - &second-pod {node: n2, owner: StatefulSet/db}
  - &third-pod {node: n3, owner: StatefulSet/db}
  - {node: n4, owner: StatefulSet/db}
  expect: []
- name: under OnDelete, a pod that no revision counts may be terminating
  patch: *uncounted
  pods: &oneTerminating [*first-pod, *second-pod, *third-pod, {node: n4, owner: StatefulSet/db, state: Terminating}]
  expect: [{operation: Unavailable, class: Working, message: A pod may be terminating, nodes: [n1, n2, n3]}]
- name: a pod that may be terminating blocks while the pods are unknown
  patch: {spec: {<<: *onDelete, replicas: 2}, status: {replicas: 2, updatedReplicas: 1, readyReplicas: 2}}
  expect: [{operation: Unavailable, nodes: null}]
- name: a pod that may be terminating blocks nothing if there is no other replica
  patch: {spec: {<<: *onDelete, replicas: 1}, status: {replicas: 1, updatedReplicas: null, readyReplicas: 1}}
  expect: []
- name: a pod of an abandoned revision may stay below a partition too
  patch: {spec: {updateStrategy: {rollingUpdate: {partition: 4}}}, status: {updatedReplicas: 3}}
  pods: *whole
  expect: []
- name: a pod that is terminating under a partition is lost
  patch: {spec: {updateStrategy: {rollingUpdate: {partition: 1}}}, status: {updatedReplicas: 3}}
  pods: *oneTerminating
  expect: [{operation: Unavailable, nodes: [n1, n2, n3]}]
- name: one replica of four is still work
  patch: {status: {readyReplicas: 1}}
  expect: [{operation: Unavailable, class: Working}]
- name: with no pod available it is failing
  patch: {spec: {replicas: 1}, status: {replicas: 1, updatedReplicas: 1, readyReplicas: null}}
  pods: [{node: n1, state: CrashLoopBackOff}]
  expect: [{operation: Unavailable, class: Failing, nodes: [], cause: "pod pod-1: CrashLoopBackOff"}]
- name: under minReadySeconds, a ready pod may not be available yet
  patch: {spec: {minReadySeconds: 1}, status: {availableReplicas: 3}}
  pods: *whole
  expect: [{operation: Unavailable, message: 3 of 4 pods are ready, nodes: [n1, n2, n3, n4]}]
- name: four available replicas of five can still spare one
  patch: {spec: {replicas: 5, minReadySeconds: 1}, status: {replicas: 5, updatedReplicas: 5, readyReplicas: 5, availableReplicas: 4}}
  pods: [{node: n1}, {node: n2}, {node: n3}, {node: n4}, {node: n5}]
  expect: [{operation: Unavailable, nodes: []}]
- name: under minReadySeconds, it is possible that no ready pod is available
  patch: {spec: {minReadySeconds: 1}}
  expect: [{operation: Unavailable, class: Failing}]
- name: a rollout whose first new pod is not ready blocks only that pod's node
  patch: &first {status: {updateRevision: db-2, updatedReplicas: 1, readyReplicas: 3}}
  pods: &starting
  - {node: n1}
  - {node: n2, labels: {app: db, controller-revision-hash: db-2}, state: NotReady}
  - {node: n3, labels: {app: other}}
  expect: [{operation: Rollout, progress: 0, nodes: [n2]}, {operation: Unavailable, nodes: [n1]}]
- name: a further edit blocks every pod's node
  patch: {<<: *first, metadata: {generation: 2}}
  pods: *starting
  expect: [{operation: Rollout, nodes: [n1, n2]}, Unavailable]
- name: a rollout that is about to delete its first pod blocks every pod's node
  patch: {status: {updateRevision: db-2, updatedReplicas: null}}
  pods: *starting
  expect: [{operation: Rollout, nodes: [n1, n2]}]
- name: a rollout that is under way blocks every pod's node
  patch: {status: {updateRevision: db-2, updatedReplicas: 1}}
  pods: *starting
  expect: [{operation: Rollout, nodes: [n1, n2]}]
- name: a deletion that waits for its pods is neither a rollout nor a failure
  patch: {metadata: {generation: 2, deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {readyReplicas: null}}
  expect: []
- name: a deletion ends a rollout and a recovery, since no pod will be replaced
  patch: {metadata: &deleted {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {updateRevision: db-2, updatedReplicas: 1, readyReplicas: 3}}
  expect: []
- name: a deletion ends a scale-down
  patch: {metadata: *deleted, spec: {replicas: 2}}
  expect: []
- name: under OnDelete, the terminating pods of a deleted StatefulSet are not a shortfall
  patch: {<<: *uncounted, metadata: *deleted}
  pods: *oneTerminating
  expect: []
timelines:
- name: a rollout lasts until the last updated pod is ready
  steps:
  - patch: {metadata: {generation: 2}}
    active: [Rollout]
  - patch: {status: {observedGeneration: 2, updateRevision: db-2, replicas: 3, readyReplicas: 3, updatedReplicas: null}}
    active: [{operation: Rollout, progress: 0}, Unavailable]
  - patch: {status: {replicas: 4, updatedReplicas: 4}}
    active: [{operation: Rollout, progress: 75}, Unavailable]
  - wait: 61m
    active: [{operation: Rollout, stalled: true}, {operation: Unavailable, stalled: true}]
  - patch: {status: {readyReplicas: 4, currentRevision: db-2}}
    active: []
    completed: [{operation: Rollout, outcome: Succeeded}, {operation: Unavailable, outcome: Succeeded}]
- name: a scale-up gives way to Unavailable once the controller has seen it
  steps:
  - patch: {metadata: {generation: 2}, spec: {replicas: 5}}
    pods: [{node: n1}]
    active: [{operation: Scaling, class: Working, message: 4 of 5 pods are ready, nodes: [n1]}, Unavailable]
  - patch: {status: {observedGeneration: 2, replicas: 5, updatedReplicas: 5}}
    active: [Unavailable]
    completed: [{operation: Scaling, outcome: Superseded}]
- name: a scale-down succeeds when the last surplus pod has gone
  steps:
  - patch: {metadata: {generation: 2}, spec: {replicas: 3}}
    active: [Scaling]
  - patch: {status: {observedGeneration: 2, replicas: 3, updatedReplicas: 3, readyReplicas: 3}}
    active: []
    completed: [{operation: Scaling, outcome: Succeeded}]
- name: a rollout that reaches its partition ends at once
  steps:
  - patch: {metadata: {generation: 2}, spec: {updateStrategy: {rollingUpdate: {partition: 2}}}}
    active: [Rollout]
  - patch: {status: {observedGeneration: 2, updateRevision: db-2, currentReplicas: 2, updatedReplicas: 2}}
    active: [RolloutHeld]
    completed: [{operation: Rollout, outcome: Superseded}]
- name: a recovering database blocks the nodes of its remaining replicas, but not the node that it waits for
  steps:
  - patch: {spec: {replicas: 3}, status: {replicas: 2, updatedReplicas: 2, readyReplicas: 2}}
    pods: [{node: n1}, {node: n2}]
    active: [{operation: Unavailable, class: Working, nodes: [n1, n2]}]
  - patch: {status: {replicas: 3, updatedReplicas: 3}}
    pods: [{node: n1}, {node: n2}, {node: n3, state: NotReady}]
    active: [{operation: Unavailable, nodes: [n1, n2]}]
  - patch: {status: {readyReplicas: 3}}
    active: []
    completed: [{operation: Unavailable, outcome: Succeeded}]
- name: an operator's rollout under OnDelete lasts through the pauses between pods
  steps:
  - patch: {spec: {replicas: 2, updateStrategy: {type: OnDelete}}, status: {updateRevision: db-2, replicas: 2, currentReplicas: 1, updatedReplicas: 1, readyReplicas: 1}}
    pods: [{node: n1}, {node: n2, labels: {app: db, controller-revision-hash: db-2}}]
    active: [{operation: Rollout, nodes: [n2]}, Unavailable]
  - patch: {status: {readyReplicas: 2}}
    active: [{operation: Rollout, nodes: [n1, n2]}, RolloutHeld]
    completed: [{operation: Unavailable, outcome: Succeeded}]
  - patch: {status: {currentReplicas: null, updatedReplicas: 2, readyReplicas: 1}}
    active: [Rollout, RolloutHeld, Unavailable]
  - patch: {status: {readyReplicas: 2}}
    active: [RolloutHeld]
    completed: [{operation: Rollout, outcome: Succeeded}, {operation: Unavailable, outcome: Succeeded}]
- name: under OnDelete, the status may not change at all when a pod is deleted
  steps:
  - patch: {spec: *onDelete, status: {updateRevision: db-3, updatedReplicas: null}}
    pods: *whole
    active: [RolloutHeld]
  - pods: *oneTerminating
    active: [RolloutHeld, {operation: Unavailable, nodes: [n1, n2, n3]}]
  - wait: 16m
    active: [RolloutHeld, {operation: Unavailable, stalled: true}]
  - pods: *whole
    active: [RolloutHeld]
    completed: [{operation: Unavailable, outcome: Succeeded}]
- name: an edit that a deletion overtakes has not succeeded
  steps:
  - patch: {metadata: {generation: 2}}
    active: [Rollout]
  - patch: {metadata: {generation: 3, deletionTimestamp: "2026-01-01T00:00:00Z"}}
    active: []
    completed: [{operation: Rollout, outcome: Superseded}]
