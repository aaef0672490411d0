apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: deployment-rules
spec:
  component: kubernetes
  target: {group: apps, version: v1, resource: deployments}
  variables:
  # A counter that is zero is left out of the status.
  - {name: wanted, expression: "object.?spec.?replicas.orValue(1)"}
  - {name: pods, expression: "object.?status.?replicas.orValue(0)"}
  - {name: updated, expression: "object.?status.?updatedReplicas.orValue(0)"}
  - {name: available, expression: "object.?status.?availableReplicas.orValue(0)"}
  # `keep` counts Ready pods, so it must allow for those that have yet to be Ready for minReadySeconds.
  - name: keep
    expression: >-
      variables.wanted / 2 + 1 + (object.?spec.?minReadySeconds.orValue(0) > 0 ? object.?status.?readyReplicas.orValue(variables.available) - variables.available : 0)
  - {name: paused, expression: "object.?spec.?paused.orValue(false)"}
  - {name: progressing, expression: "condition(object, 'Progressing')"}
  - {name: replicaFailure, expression: "condition(object, 'ReplicaFailure')"}
  # Deleting an object that has a finalizer also raises its generation. From then on, the controller neither rolls nor scales.
  - {name: deleting, expression: has(object.metadata.deletionTimestamp)}
  # Until the controller has seen the spec, counters and conditions describe the previous one.
  - name: lagging
    expression: object.?status.?observedGeneration.orValue(0) < object.metadata.?generation.orValue(0) && !variables.deleting
  - {name: created, expression: "variables.lagging && !has(object.status.observedGeneration)"}
  - name: stalled
    expression: "!variables.lagging && variables.progressing.status == 'False'"
  # Progressing stays True after a rollout. Only its reason says that the rollout is over. With the progress deadline turned
  # off there is no such condition, and only old pods show a rollout.
  - name: replacing
    expression: variables.progressing.status == 'True' && variables.progressing.reason != 'NewReplicaSetAvailable'
  - {name: old, expression: "variables.pods - variables.updated"}
  - {name: unfinished, expression: "variables.replacing || variables.old > 0"}
  # Recreate makes no new ReplicaSet until the old pods have stopped. Meanwhile they are not counted, and Progressing
  # still describes the previous rollout.
  - name: recreating
    expression: >-
      object.?spec.?strategy.?type.orValue('') == 'Recreate' && variables.pods == 0 && variables.wanted > 0 &&
      !variables.replacing && variables.replicaFailure.status != 'True'
  # Once the controller has seen a scale-up, a pod that has not been created yet looks like one that was lost.
  - name: scaling
    expression: >-
      !variables.deleting && !variables.unfinished &&
      (variables.pods > variables.wanted || variables.lagging && has(object.status.conditions) && variables.pods < variables.wanted)
  - name: rolling
    expression: >-
      !variables.deleting && !variables.paused && !variables.stalled && !variables.scaling &&
      (variables.lagging || variables.unfinished || variables.recreating)
  # After a deletion, the counters may still describe the spec before the last edit.
  - name: settled
    expression: >-
      !variables.lagging && !variables.deleting && !variables.unfinished &&
      variables.pods == variables.wanted && variables.available >= variables.wanted
  # A quota or an admission policy refuses the next step. While a pod is still starting, the rollout may yet make room.
  - {name: refused, expression: "!variables.lagging && variables.replicaFailure.status == 'True'"}
  - {name: halted, expression: "variables.refused && variables.available >= variables.pods"}
  # No counter says which pods are available, so this assumes that all the old ones are.
  - {name: newAvailable, expression: "variables.available - variables.old"}
  # The status names the new ReplicaSet only here, as in: ReplicaSet "web-5d8" is progressing.
  - name: newReplicaSet
    expression: >-
      variables.replacing ? variables.progressing.message.find('(ReplicaSet|replica set) "[^"]+').find('[^"]+$') : ''
  # status.cause cannot explain a pod that was never created, so the message includes the refusal.
  - name: shortfall
    expression: >-
      string(variables.available) + ' of ' + string(variables.wanted) + ' pods are available' +
      (variables.refused ? ': ' + variables.replicaFailure.message : '')
  messageExpression: >-
    variables.lagging ? 'Waiting for the controller to see the new spec'
    : variables.recreating ? 'Waiting for the old pods to stop'
    : variables.replicaFailure.status == 'True' ? variables.replicaFailure.message
    : variables.progressing.message
  progressExpression: >-
    variables.lagging || variables.wanted == 0 ? optional.none() : optional.of(100 * variables.newAvailable / variables.wanted)
  podsExpression: "{'selector': object.?spec.?selector}"
  rules:
  - operation: Rollout
    class: Working
    expression: variables.rolling && !variables.halted
    stallAfter: 30m
    # A rollout cannot continue until a new pod is available, which may never happen. Until then it does not block the old
    # pods' nodes. Unavailable blocks those that the majority needs. Without a progress deadline, the status does not name
    # the new ReplicaSet, so the rollout blocks no node.
    podsExpression: >-
      variables.lagging || variables.updated == 0 || variables.newAvailable > 0 ? {'selector': object.?spec.?selector}
      : variables.newReplicaSet != '' ? {'owner': {'kind': 'ReplicaSet', 'name': variables.newReplicaSet}}
      : object.?spec.?progressDeadlineSeconds == optional.of(2147483647) ? {'selector': object.?spec.?selector, 'keep': 0}
      : {'selector': object.?spec.?selector}
    outcomeExpression: "variables.rolling ? '' : variables.stalled ? 'Failed' : variables.settled ? 'Succeeded' : 'Superseded'"
  - operation: Rollout
    class: Failing
    expression: variables.rolling && variables.halted
    stallAfter: 30m
  - operation: RolloutPaused
    class: Waiting
    expression: variables.paused && variables.old > 0
    supersedes: [Rollout]
  - operation: RolloutStalled
    class: Failing
    expression: variables.stalled
  - operation: Scaling
    class: Working
    expression: variables.scaling && !variables.halted
    stallAfter: 30m
    messageExpression: "'Going from ' + string(variables.pods) + ' pods to ' + string(variables.wanted)"
    progressExpression: optional.none()
    outcomeExpression: "variables.scaling ? '' : variables.settled ? 'Succeeded' : 'Superseded'"
  - operation: Scaling
    class: Failing
    expression: variables.scaling && variables.halted
    stallAfter: 30m
    progressExpression: optional.none()
  # A crashed pod, an evicted pod and a scale-up look alike. A majority of the replicas must stay on other nodes.
  - operation: Unavailable
    class: Working
    expression: variables.available > 0 && variables.available < variables.wanted
    stallAfter: 15m
    messageExpression: variables.shortfall
    progressExpression: optional.none()
    # Other workloads often share the selector, and their pods are not replicas. The first map counts only the Deployment's
    # own pods. The second covers an adopted ReplicaSet, whose pods the first misses.
    podsExpression: >-
      [{'owner': {'kind': 'Deployment', 'name': object.metadata.name}, 'keep': variables.keep},
       {'selector': object.?spec.?selector, 'keep': variables.keep}]
    outcomeExpression: "variables.available >= variables.wanted ? 'Succeeded' : ''"
  - operation: Unavailable
    class: Failing
    expression: variables.available == 0 && variables.wanted > 0 && !variables.created && !variables.deleting
    stallAfter: 15m
    messageExpression: variables.shortfall
    progressExpression: optional.none()
