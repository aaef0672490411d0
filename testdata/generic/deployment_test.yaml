apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: deployment-rules
file: deployment.yaml
podDefaults: {labels: {app: web}, owner: ReplicaSet/web-1}
cases:
- name: a settled Deployment is idle, although Progressing is True
  expect: []
- name: a Deployment scaled to zero has no counters and is idle
  patch:
    spec: {replicas: 0}
    status: {replicas: null, updatedReplicas: null, readyReplicas: null, availableReplicas: null}
  expect: []
- name: a new Deployment has no status and is rolling out
  patch: {status: null}
  expect:
  - {operation: Rollout, class: Working, progress: null, nodes: null, clusterWide: false}
- name: a first spec that the controller has not seen is a rollout, even of no pods
  patch: {spec: {replicas: 0}, status: null}
  expect: [Rollout]
- name: a dump without generations is judged by its counters
  patch: {metadata: {generation: null}, status: {observedGeneration: null}}
  expect: []
- name: a surge pod beside the old ones is a rollout
  patch: {status: {replicas: 5, updatedReplicas: 1}}
  expect:
  - {operation: Rollout, progress: 0}
- name: a rollout of one replica, the default, shows only in the total pod count
  patch:
    spec: {replicas: null}
    status: {replicas: 2, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
  expect:
  - {operation: Rollout, progress: 0}
- name: a quota that refuses the new pods halts the rollout
  patch:
    status:
      conditions: &refused
      - {type: Progressing, status: "True", reason: NewReplicaSetCreated}
      - {type: ReplicaFailure, status: "True", reason: FailedCreate, message: exceeded quota}
  expect:
  - {operation: Rollout, class: Failing, message: exceeded quota}
- name: a rollout that a quota only slows down is still work
  patch: {status: {updatedReplicas: 1, availableReplicas: 3, conditions: *refused}}
  expect:
  - {operation: Rollout, class: Working, message: exceeded quota}
  - {operation: Unavailable, class: Working, message: "3 of 4 pods are available: exceeded quota"}
- name: an edit may get past the quota
  patch: {metadata: {generation: 2}, status: {conditions: *refused}}
  expect: [{operation: Rollout, class: Working}]
- name: surplus pods that may not be deleted halt a scale-down
  patch:
    spec: {replicas: 2}
    status: {conditions: [{type: ReplicaFailure, status: "True", reason: FailedDelete, message: a webhook denied the request}]}
  expect: [{operation: Scaling, class: Failing, message: a webhook denied the request, progress: null}]
- name: a pod that crashes after the rollout is not a rollout
  patch: {status: {readyReplicas: 3, availableReplicas: 3}}
  expect:
  - {operation: Unavailable, class: Working, message: 3 of 4 pods are available, progress: null}
- name: with every pod down, the available count is left out
  patch: {status: {readyReplicas: null, availableReplicas: null}}
  expect:
  - {operation: Unavailable, class: Failing, message: 0 of 4 pods are available, progress: null}
- name: a pause with nothing pending is idle
  patch:
    spec: {paused: true}
    status:
      conditions: [{type: Progressing, status: Unknown, reason: DeploymentPaused}]
  expect: []
- name: a template edited during a pause waits
  patch:
    spec: {paused: true}
    status:
      updatedReplicas: null
      conditions: [{type: Progressing, status: Unknown, reason: DeploymentPaused}]
  expect:
  - {operation: RolloutPaused, class: Waiting, progress: 0}
- name: a pause with one old pod left waits
  patch: {spec: {paused: true}, status: {updatedReplicas: 3}}
  expect: [RolloutPaused]
- name: a new spec after an exceeded deadline is a new rollout
  patch:
    metadata: {generation: 2}
    status:
      conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]
  expect: [Rollout]
- name: without a progress deadline, full counters are idle
  patch: {status: {conditions: null}}
  expect: []
- name: without a progress deadline, a missing pod is no rollout
  patch: {spec: {replicas: 5}, status: {conditions: null}}
  expect: [Unavailable]
- name: without a progress deadline, an unready pod is no rollout
  patch: {status: {availableReplicas: 3, conditions: null}}
  expect: [Unavailable]
- name: without a progress deadline, the crash of the only pod is no rollout
  patch:
    spec: {replicas: 1, progressDeadlineSeconds: 2147483647}
    status: {replicas: 1, updatedReplicas: 1, readyReplicas: null, availableReplicas: null, conditions: [{type: Available, status: "True"}]}
  expect: [{operation: Unavailable, class: Failing}]
- name: a crashed pod under Recreate is not a rollout
  patch: {spec: {strategy: {type: Recreate}}, status: {availableReplicas: 3}}
  expect: [Unavailable]
- name: Recreate scaled to zero is idle
  patch: {spec: {replicas: 0, strategy: {type: Recreate}}, status: {replicas: null, updatedReplicas: null, availableReplicas: null}}
  expect: []
- name: pods that cannot be created under Recreate are not a rollout
  patch:
    spec: {strategy: {type: Recreate}}
    status:
      replicas: null
      updatedReplicas: null
      availableReplicas: null
      conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable}, {type: ReplicaFailure, status: "True"}]
  expect: [Unavailable]
- name: a rolling Deployment that has lost every pod is not rolling out
  patch: {status: {replicas: null, updatedReplicas: null, availableReplicas: null}}
  expect: [Unavailable]
- name: three of four replicas are a bare majority, so none can be spared
  patch: {status: {availableReplicas: 3}}
  pods: [{node: n1}, {node: n2}, {node: n3}, {node: n4, state: NotReady}]
  expect: [{operation: Unavailable, nodes: [n1, n2, n3]}]
- name: four available replicas of five can spare one, while the fifth waits for minReadySeconds
  patch: {spec: {replicas: 5, minReadySeconds: 1}, status: {replicas: 5, updatedReplicas: 5, readyReplicas: 5}}
  pods: [{node: n1}, {node: n2}, {node: n3}, {node: n4}, {node: n5}]
  expect: [{operation: Unavailable, nodes: []}]
- name: under minReadySeconds, a pod that is ready does not yet make up a majority
  patch: {spec: {minReadySeconds: 1}, status: {readyReplicas: 4, availableReplicas: 3}}
  pods: [{node: n1}, {node: n2}, {node: n3}, {node: n4}]
  expect: [{operation: Unavailable, nodes: [n1, n2, n3, n4]}]
- name: the pods of another Deployment with the same selector are not replicas
  patch: {status: {availableReplicas: 3}}
  pods:
  - {node: n1, labels: &own {app: web, pod-template-hash: "1"}}
  - {node: n2, labels: *own}
  - {node: n3, labels: {app: web, pod-template-hash: "2"}, owner: ReplicaSet/web-2}
  - {node: n4, labels: *own, owner: ReplicaSet/web-worker-1}
  - {node: n5, labels: {app: web}, owner: ReplicaSet/web-3}
  expect: [{operation: Unavailable, nodes: [n1, n2, n3]}]
- name: four of five replicas can spare any node but one that has two
  patch: {spec: {replicas: 5}, status: {replicas: 5, updatedReplicas: 5}}
  pods: [{node: n1}, {node: n1}, {node: n2}, {node: n3}, {state: Unschedulable, message: no room}]
  expect: [{operation: Unavailable, nodes: [n1], cause: "pod pod-5: Unschedulable: no room"}]
- name: one replica of two is still work
  patch: {spec: {replicas: 2}, status: {replicas: 2, updatedReplicas: 2, availableReplicas: 1}}
  expect: [{operation: Unavailable, class: Working}]
- name: a new Deployment whose image never pulls blocks no node
  patch:
    status:
      availableReplicas: null
      conditions: [{type: Progressing, status: "True", reason: ReplicaSetUpdated, message: ReplicaSet "web-1" is progressing.}]
  pods: [{node: n1, state: ImagePullBackOff}]
  expect:
  - {operation: Rollout, progress: 0, nodes: [], cause: "pod pod-1: ImagePullBackOff"}
  - {operation: Unavailable, class: Failing, nodes: []}
- name: a rollout whose first new pod is starting blocks only that pod's node
  patch: &first
    status:
      replicas: 5
      updatedReplicas: 1
      conditions: [{type: Progressing, status: "True", reason: NewReplicaSetCreated, message: Created new replica set "web-2"}]
  pods: &starting [{node: n1}, {node: n2, owner: ReplicaSet/web-2, state: ContainerCreating}]
  expect: [{operation: Rollout, nodes: [n2]}]
- name: a rollout that has created no pod yet blocks the old pods' nodes
  patch:
    status:
      updatedReplicas: null
      conditions: [{type: Progressing, status: "True", reason: NewReplicaSetCreated, message: Created new replica set "web-2"}]
  pods: [{node: n1}]
  expect: [{operation: Rollout, nodes: [n1]}]
- name: a further edit makes the named ReplicaSet an old one
  patch: {<<: *first, metadata: {generation: 2}}
  pods: *starting
  expect: [{operation: Rollout, nodes: [n1, n2]}]
- name: a rollout that does not name its new ReplicaSet blocks every pod's node
  patch:
    status:
      replicas: 5
      updatedReplicas: 1
      conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable, message: ReplicaSet "web-1" has successfully progressed.}]
  pods: *starting
  expect: [{operation: Rollout, nodes: [n1, n2]}]
- name: without a progress deadline, a rollout that may never start blocks no node
  patch: {spec: {progressDeadlineSeconds: 2147483647}, status: {replicas: 5, updatedReplicas: 1, conditions: null}}
  pods: [{node: n1}, {node: n2, state: ImagePullBackOff}]
  expect: [{operation: Rollout, nodes: [], cause: "pod pod-2: ImagePullBackOff"}]
- name: a new replica count during a rollout is part of it
  patch: {metadata: {generation: 2}, spec: {replicas: 2}, status: {replicas: 5, updatedReplicas: 1}}
  expect: [Rollout]
- name: a scale-up from zero is scaling, with no pod available
  patch: {metadata: {generation: 2}, spec: {replicas: 1}, status: {replicas: null, updatedReplicas: null, availableReplicas: null}}
  expect: [Scaling, {operation: Unavailable, class: Failing}]
- name: a deletion that waits for its pods is neither a rollout nor a failure
  patch: {metadata: {generation: 2, deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {availableReplicas: null}}
  expect: []
- name: a deletion ends a rollout, since no pod will be replaced
  patch: {metadata: &deleted {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {updatedReplicas: 2}}
  expect: []
- name: a deletion ends a scale-down
  patch: {metadata: *deleted, spec: {replicas: 2}}
  expect: []
timelines:
- name: a rolling update runs from the edit to the last available pod
  steps:
  - patch: {metadata: {generation: 2}}
    active: [{operation: Rollout, message: Waiting for the controller to see the new spec, progress: null}]
  - patch:
      status:
        observedGeneration: 2
        replicas: 5
        updatedReplicas: 2
        conditions: [{type: Progressing, status: "True", reason: ReplicaSetUpdated, message: web-2 is progressing}]
    active: [{operation: Rollout, message: web-2 is progressing, progress: 25}]
  - patch: {status: {replicas: 4, updatedReplicas: 4, availableReplicas: 3}}
    active: [{operation: Rollout, progress: 75}, Unavailable]
  - patch:
      status:
        availableReplicas: 4
        conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable}]
    active: []
    completed: [{operation: Rollout, outcome: Succeeded}, {operation: Unavailable, outcome: Succeeded}]
- name: a rollout that exceeds its deadline fails
  steps:
  - patch:
      status:
        replicas: 5
        updatedReplicas: 1
        conditions: [{type: Progressing, status: "True", reason: ReplicaSetUpdated}]
    active: [Rollout]
  - patch:
      status:
        conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded, message: web-2 timed out}]
    active: [{operation: RolloutStalled, class: Failing, message: web-2 timed out}]
    completed: [{operation: Rollout, outcome: Failed}]
- name: a pause takes over from the rollout
  steps:
  - patch: {status: {replicas: 5, updatedReplicas: 1}}
    active: [Rollout]
  - patch: {spec: {paused: true}}
    active: [RolloutPaused]
    completed: [{operation: Rollout, outcome: Superseded, supersededBy: RolloutPaused}]
- name: a Recreate rollout is work while the old pod stops
  steps:
  - patch: {spec: {replicas: 1, strategy: {type: Recreate}}, status: {replicas: null, updatedReplicas: null, availableReplicas: null}}
    active: [{operation: Rollout, class: Working, message: Waiting for the old pods to stop}, {operation: Unavailable, class: Failing}]
  - wait: 5m
    active: [Rollout, Unavailable]
  - patch: {status: {conditions: [{type: Progressing, status: "True", reason: NewReplicaSetCreated, message: Created a replica set}]}}
    active: [{operation: Rollout, message: Created a replica set}, Unavailable]
  - patch:
      status:
        replicas: 1
        updatedReplicas: 1
        availableReplicas: 1
        conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable}]
    active: []
    completed: [{operation: Rollout, outcome: Succeeded}, {operation: Unavailable, outcome: Succeeded}]
- name: a rollout whose new pod is stuck leaves the old pods' nodes alone, until it gets going
  steps:
  - patch:
      status:
        replicas: 5
        updatedReplicas: 1
        conditions: [{type: Progressing, status: "True", reason: ReplicaSetUpdated, message: ReplicaSet "web-2" is progressing.}]
    pods: [{node: n1}, {node: n2, owner: ReplicaSet/web-2, state: ImagePullBackOff}]
    active: [{operation: Rollout, progress: 0, nodes: [], cause: "pod pod-2: ImagePullBackOff"}]
  - patch: {status: {availableReplicas: 5}}
    pods: [{node: n1}, {node: n2, owner: ReplicaSet/web-2}]
    active: [{operation: Rollout, progress: 25, nodes: [n1, n2], cause: null}]
  - delete: true
    active: []
    completed: [{operation: Rollout, outcome: SubjectDeleted}]
- name: a scale-down is never a rollout
  steps:
  - patch: {metadata: {generation: 2}, spec: {replicas: 2}}
    pods: [{node: n1}]
    active: [{operation: Scaling, class: Working, message: Going from 4 pods to 2, progress: null, nodes: [n1]}]
  - patch: {status: {observedGeneration: 2}}
    active: [{operation: Scaling, progress: null}]
  - patch: {status: {replicas: 2, updatedReplicas: 2, availableReplicas: 2}}
    active: []
    completed: [{operation: Scaling, outcome: Succeeded}]
- name: a scale-up gives way to Unavailable once the controller has seen it
  steps:
  - patch: {metadata: {generation: 2}, spec: {replicas: 5}}
    active: [Scaling, Unavailable]
  - patch: {status: {observedGeneration: 2, replicas: 5, updatedReplicas: 5}}
    active: [Unavailable]
    completed: [{operation: Scaling, outcome: Superseded}]
- name: a shortfall outlasts an edit, stalls, and ends the moment that the replicas are back
  steps:
  - patch: {status: {availableReplicas: 3}}
    active: [Unavailable]
  - patch: {metadata: {generation: 2}}
    active: [Rollout, Unavailable]
  - patch: {status: {observedGeneration: 2}}
    active: [Unavailable]
    completed: [{operation: Rollout, outcome: Superseded}]
  - wait: 16m
    active: [{operation: Unavailable, stalled: true}]
  - patch: {status: {availableReplicas: null}}
    active: [{operation: Unavailable, class: Failing, stalled: true}]
  - patch: {status: {availableReplicas: 4}}
    active: []
    completed: [{operation: Unavailable, outcome: Succeeded}]
- name: an edit that a deletion overtakes has not succeeded
  steps:
  - patch: {metadata: {generation: 2}}
    active: [Rollout]
  - patch: {metadata: {generation: 3, deletionTimestamp: "2026-01-01T00:00:00Z"}}
    active: []
    completed: [{operation: Rollout, outcome: Superseded}]
