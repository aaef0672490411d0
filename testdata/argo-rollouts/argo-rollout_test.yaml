apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: argo-rollout-rules
file: argo-rollout.yaml
podDefaults: {labels: {app: web}}
cases:
- name: a healthy Rollout is idle
  expect: []
- name: a new Rollout has no status and is rolling out
  patch: {spec: {replicas: null}, status: null}
  expect:
  - {operation: Rollout, class: Working, progress: 0, nodes: null}
- name: a new Rollout of no pods is idle
  patch: {spec: {replicas: 0}, status: null}
  expect: []
- name: Progressing on the stable revision is not a rollout
  patch: {status: {phase: Progressing}}
  expect: []
- name: a promoted revision rolls until the old pods are gone
  patch: {status: {phase: Progressing, replicas: 5}}
  expect: [Rollout]
- name: a blue-green rollout has no steps and no progress
  patch: {spec: {strategy: {canary: null, blueGreen: {activeService: web}}}, status: {phase: Progressing, currentPodHash: bbb}}
  expect:
  - {operation: Rollout, progress: null}
- name: spec.paused pauses even a timed step
  patch: {spec: {paused: true}, status: {phase: Paused, currentPodHash: bbb, currentStepIndex: 1}}
  expect: [Paused]
- name: without a phase, full counters are idle
  patch: {spec: {replicas: null}, status: {phase: null, stableRS: null, replicas: 1, updatedReplicas: 1, availableReplicas: 1}}
  expect: []
- name: without a phase, old pods are a rollout
  patch: {status: {phase: null, replicas: 5}}
  expect: [Rollout]
- name: without a phase, a pause condition is a pause
  patch: {status: {phase: null, pauseConditions: [{reason: BlueGreenPause, startTime: "2025-12-31T23:00:00Z"}]}}
  expect:
  - {operation: Paused, started: "2025-12-31T23:00:00Z"}
- name: without a phase, an abort is degraded
  patch: {status: {phase: null, conditions: [{type: Progressing, status: "False", reason: RolloutAborted}]}}
  expect: [Degraded]
- name: without a phase, an invalid spec is degraded
  patch: {status: {phase: null, conditions: [{type: InvalidSpec, status: "True"}]}}
  expect: [Degraded]
- name: without a phase, a first revision rolls until its pods are available
  patch: {spec: {replicas: 1}, status: {phase: null, stableRS: null, replicas: 1, updatedReplicas: 1, availableReplicas: null}}
  expect: [Rollout]
- name: a spec that the controller has not seen is a rollout, though the phase is Healthy
  patch: {metadata: {generation: 10}, status: {observedGeneration: "9"}}
  expect: [{operation: Rollout, class: Working, progress: null}]
- name: a spec that the controller has seen is idle
  patch: {metadata: {generation: 10}, status: {observedGeneration: "10"}}
  expect: []
- name: a hash in observedGeneration does not mean that the status is out of date
  patch: {metadata: {generation: 10}, status: {observedGeneration: 7f9b}}
  expect: []
- name: an edit of a paused Rollout is not a rollout
  patch: {metadata: {generation: 2}, spec: {paused: true}, status: {phase: Paused, observedGeneration: "1"}}
  expect: [Paused]
- name: an edit of the workload that it refers to is a rollout
  patch: {metadata: {annotations: {rollout.argoproj.io/workload-generation: "2"}}, status: {workloadObservedGeneration: "1"}}
  expect: [Rollout]
- name: a workload that the controller has seen is idle
  patch: {metadata: {annotations: {rollout.argoproj.io/workload-generation: "2"}}, status: {workloadObservedGeneration: "2"}}
  expect: []
- name: a release that does not report the workload's generation is idle
  patch: {metadata: {annotations: {rollout.argoproj.io/workload-generation: "2"}}}
  expect: []
- name: a Rollout that no longer refers to a workload is idle
  patch: {status: {workloadObservedGeneration: "2"}}
  expect: []
- name: a rollout blocks the nodes of its own pods
  patch: {status: {phase: Progressing, currentPodHash: bbb}}
  pods: [{node: n1}, {node: n2, state: ImagePullBackOff}, {node: n3, labels: {app: other}}]
  expect: [{operation: Rollout, nodes: [n1]}]
- name: without a selector, it finds the pods of both revisions
  patch: {spec: {selector: null}, status: {phase: Progressing, currentPodHash: bbb}}
  pods:
  - {node: n1, labels: {rollouts-pod-template-hash: aaa}}
  - {node: n2, labels: {rollouts-pod-template-hash: bbb}}
  - {node: n3, labels: {rollouts-pod-template-hash: other}}
  expect: [{operation: Rollout, nodes: [n1, n2]}]
- name: a promotion that the controller has not seen is work
  patch: {status: {phase: Paused, currentPodHash: bbb, currentStepIndex: 3, controllerPause: true}}
  expect: [Rollout, Paused]
- name: a pause that still has its condition has not been promoted
  patch: {status: {phase: Paused, currentStepIndex: 3, controllerPause: true, pauseConditions: [{reason: CanaryPauseStep}]}}
  expect: [Paused]
- name: a restart evicts the pods in turn, with no new revision
  patch: {spec: {restartAt: "2025-12-31T23:55:00Z"}, status: {phase: Progressing, availableReplicas: 3}}
  pods: [{node: n1}, {node: n2}, {node: n3}, {node: n4, state: NotReady}]
  expect:
  - {operation: Restarting, class: Working, drains: true, nodes: [n1, n2, n3, n4], started: "2025-12-31T23:55:00Z"}
  - {operation: Unavailable, drains: false, nodes: [n1, n2, n3]}
- name: a finished restart is idle, whatever the time zone of restartAt
  patch: {spec: {restartAt: "2025-12-31T12:00:00.5+01:00"}, status: {restartedAt: "2025-12-31T11:00:00Z"}}
  expect: []
- name: a restart that was withdrawn is idle
  patch: {status: {restartedAt: "2025-12-31T11:00:00Z"}}
  expect: []
- name: a restart that has run out of time is not work
  patch: {spec: {restartAt: "2025-12-31T11:00:00Z"}, status: {phase: Degraded}}
  expect: [Degraded]
- name: a lost pod blocks the nodes that the majority needs, but not its own
  patch: {spec: {replicas: 2}, status: {phase: Progressing, replicas: 2, updatedReplicas: 2, availableReplicas: 1}}
  pods: [{node: n1}, {node: n2, state: NotReady}]
  expect: [{operation: Unavailable, class: Working, nodes: [n1], message: 1 of 2 pods are available}]
- name: preview pods do not count towards the majority
  patch: {status: {availableReplicas: 3, blueGreen: {activeSelector: aaa}}}
  pods:
  - {node: n1, labels: &active {app: web, rollouts-pod-template-hash: aaa}}
  - {node: n2, labels: *active}
  - {node: n3, labels: *active}
  - {node: n4, labels: {app: web, rollouts-pod-template-hash: bbb}}
  expect: [{operation: Unavailable, nodes: [n1, n2, n3]}]
- name: the pods of another Rollout or a Deployment with the same labels do not count towards the majority
  patch: {status: {availableReplicas: 3}}
  pods:
  - {node: n1, labels: *active, owner: ReplicaSet/web-aaa}
  - {node: n2, labels: *active, owner: ReplicaSet/web-aaa}
  - {node: n3, labels: *active, owner: ReplicaSet/web-aaa}
  - {node: n4, labels: *active, owner: ReplicaSet/web-worker-aaa}
  - {node: n5, labels: {app: web, pod-template-hash: ccc}, owner: ReplicaSet/web-ccc}
  expect: [{operation: Unavailable, nodes: [n1, n2, n3]}]
- name: four available replicas of five can spare one, while the fifth waits for minReadySeconds
  patch: {spec: {replicas: 5, minReadySeconds: 1}, status: {replicas: 5, updatedReplicas: 5, readyReplicas: 5}}
  pods: [{node: n1}, {node: n2}, {node: n3}, {node: n4}, {node: n5}]
  expect: [{operation: Unavailable, nodes: []}]
- name: under minReadySeconds, a pod that is ready does not yet make up a majority
  patch: {spec: {minReadySeconds: 1}, status: {readyReplicas: 4, availableReplicas: 3}}
  pods: [{node: n1}, {node: n2}, {node: n3}, {node: n4}]
  expect: [{operation: Unavailable, nodes: [n1, n2, n3, n4]}]
timelines:
- name: a canary is work through a timed pause, and waits at one that needs a person
  steps:
  - patch: {status: {phase: Progressing, currentPodHash: bbb, currentStepIndex: 0}}
    active: [Rollout]
  - patch: {status: {phase: Paused, currentStepIndex: 1}}
    active: [Rollout, Paused]
  - wait: 5m
    active: [{operation: Rollout, class: Working, progress: 25}, Paused]
  - patch: {status: {currentStepIndex: 3}}
    active: [Rollout, Paused]
  - wait: 1h
    active: [{operation: Paused, class: Waiting}]
    completed: [{operation: Rollout, outcome: Ended}]
  - patch: {status: {phase: Progressing, currentStepIndex: 4}}
    active: [{operation: Rollout, progress: 100}, Paused]
  - patch: {status: {phase: Healthy, stableRS: bbb}}
    active: [Paused]
    completed: [{operation: Rollout, outcome: Succeeded}]
- name: a rollout is aborted
  steps:
  - patch: {status: {phase: Progressing, currentPodHash: bbb}}
    active: [Rollout]
  - patch: {status: {phase: Degraded, currentStepIndex: 1, message: the analysis failed}}
    active: [{operation: Degraded, class: Failing, message: the analysis failed}]
    completed: [{operation: Rollout, outcome: Failed}]
- name: a second restart replaces a pod, and ends
  steps:
  - patch:
      spec: {restartAt: "2026-01-01T00:00:00Z"}
      status: {phase: Progressing, restartedAt: "2025-12-01T00:00:00Z", availableReplicas: 3}
    active: [Restarting, Unavailable]
  - patch: {status: {phase: Healthy, restartedAt: "2026-01-01T00:00:00Z", availableReplicas: 4}}
    active: []
    completed: [{operation: Restarting, outcome: Succeeded}, {operation: Unavailable, outcome: Succeeded}]
