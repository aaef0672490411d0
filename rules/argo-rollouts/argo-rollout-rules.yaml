apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: argo-rollout-rules
spec:
  component: argo-rollouts
  target: {group: argoproj.io, version: v1alpha1, resource: rollouts}
  optional: true
  variables:
  - {name: wanted, expression: "object.?spec.?replicas.orValue(1)"}
  - {name: available, expression: "object.?status.?availableReplicas.orValue(0)"}
  # `keep` counts Ready pods, so it must allow for those that have yet to be Ready for minReadySeconds.
  - name: keep
    expression: >-
      variables.wanted / 2 + 1 + (object.?spec.?minReadySeconds.orValue(0) > 0 ? object.?status.?readyReplicas.orValue(variables.available) - variables.available : 0)
  - {name: updated, expression: "object.?status.?updatedReplicas.orValue(0)"}
  - {name: oldPods, expression: "object.?status.?replicas.orValue(0) > variables.updated"}
  - {name: pausedByUser, expression: "object.?spec.?paused.orValue(false)"}
  - {name: pauses, expression: "object.?status.?pauseConditions.orValue([])"}
  # The status is out of date until the controller has observed the Rollout's spec, and that of its workloadRef. Both
  # observed generations are strings, and early releases wrote a hash instead of a number.
  - {name: observed, expression: "object.?status.?observedGeneration.orValue('')"}
  - {name: workload, expression: "object.metadata.?annotations[?'rollout.argoproj.io/workload-generation']"}
  - name: lagging
    expression: >-
      variables.observed.matches('^[0-9]{1,9}$') && int(variables.observed) < object.metadata.?generation.orValue(0) ||
      variables.workload.hasValue() && has(object.status.workloadObservedGeneration) &&
      variables.workload != object.?status.?workloadObservedGeneration
  # A new Rollout has no phase, and releases before Argo Rollouts 1.0 never set one. It is then computed as the controller does.
  - name: phase
    expression: >-
      variables.lagging && !variables.pausedByUser ? 'Progressing'
      : has(object.status.phase) ? object.status.phase
      : condition(object, 'InvalidSpec').status != '' || condition(object, 'Progressing').status == 'False' ? 'Degraded'
      : variables.pausedByUser || size(variables.pauses) > 0 ? 'Paused'
      : variables.oldPods || variables.updated < variables.wanted || variables.available < variables.updated ? 'Progressing'
      : ''
  # Progressing on the stable revision with no old pods left is not a rollout: it means scaling, a restart or a crashed pod.
  - name: newRevision
    expression: >-
      variables.lagging || variables.oldPods ||
      !has(object.status.stableRS) || object.?status.?stableRS != object.?status.?currentPodHash
  - {name: steps, expression: "object.?spec.?strategy.?canary.?steps.orValue([])"}
  - {name: step, expression: "object.?status.?currentStepIndex.orValue(0)"}
  # A pause step with a duration ends by itself, so the rollout is still under way.
  - name: timedPause
    expression: >-
      variables.phase == 'Paused' && !variables.pausedByUser && variables.steps[?variables.step].?pause.?duration.hasValue()
  # A promotion clears the pause conditions. The phase follows once the controller has seen that.
  - name: promoted
    expression: >-
      variables.phase == 'Paused' && !variables.pausedByUser && size(variables.pauses) == 0 && object.?status.?controllerPause.orValue(false)
  # When the last pod has been replaced, the controller copies restartAt to restartedAt, in UTC and whole seconds.
  - name: restarting
    expression: >-
      has(object.spec.restartAt) && variables.phase != 'Degraded' &&
      object.?spec.?restartAt.optMap(at, int(timestamp(at))) != object.?status.?restartedAt.optMap(at, int(timestamp(at)))
  # A Rollout with a workloadRef may have no selector. Its pods can still be found by their revision hash.
  - name: selector
    expression: >-
      has(object.spec.selector) ? dyn(object.?spec.?selector)
      : dyn(object.?status.?currentPodHash.optMap(hash, {'matchExpressions': [
        {'key': 'rollouts-pod-template-hash', 'operator': 'In', 'values': [hash, object.?status.?stableRS.orValue(hash)]}]}))
  messageExpression: object.?status.?message
  podsExpression: "{'selector': variables.selector}"
  rules:
  - operation: Rollout
    class: Working
    expression: variables.phase == 'Progressing' && variables.newRevision || variables.timedPause || variables.promoted
    stallAfter: 2h
    progressExpression: >-
      variables.lagging || size(variables.steps) == 0 ? optional.none() : optional.of(100 * variables.step / size(variables.steps))
    outcomeExpression: "variables.phase == 'Healthy' ? 'Succeeded' : variables.phase == 'Degraded' ? 'Failed' : ''"
  # This also matches a restart that is scheduled for later, or that a PodDisruptionBudget delays. A restart evicts its own
  # pods, so it needs `drains`: the eviction gate would deadlock it on a cordoned node. Unavailable still protects the
  # replicas.
  - operation: Restarting
    class: Working
    drains: true
    expression: variables.restarting
    stallAfter: 1h
    startedExpression: object.?spec.?restartAt
    outcomeExpression: "variables.phase == 'Degraded' ? 'Failed' : variables.restarting ? '' : 'Succeeded'"
  # As for a Deployment, a majority of the replicas must stay on other nodes. Blue-green preview pods get no traffic, so they
  # do not count.
  - operation: Unavailable
    class: Working
    expression: variables.available > 0 && variables.available < variables.wanted
    stallAfter: 15m
    messageExpression: string(variables.available) + ' of ' + string(variables.wanted) + ' pods are available'
    # Pods of another workload may match the selector too. The second map counts only the Rollout's own.
    podsExpression: >-
      [{'keep': variables.keep, 'selector': has(object.status.blueGreen.activeSelector)
      ? dyn({'matchLabels': {'rollouts-pod-template-hash': object.?status.?blueGreen.?activeSelector}}) : variables.selector},
       {'keep': variables.keep, 'owner': {'kind': 'Rollout', 'name': object.metadata.name}}]
    outcomeExpression: "variables.available >= variables.wanted ? 'Succeeded' : ''"
  - operation: Paused
    class: Waiting
    expression: variables.phase == 'Paused'
    startedExpression: variables.pauses[?0].?startTime
  - operation: Degraded
    class: Failing
    expression: variables.phase == 'Degraded'
