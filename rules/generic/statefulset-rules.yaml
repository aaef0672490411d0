apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: statefulset-rules
spec:
  component: kubernetes
  target: {group: apps, version: v1, resource: statefulsets}
  variables:
  - {name: wanted, expression: "object.?spec.?replicas.orValue(1)"}
  - {name: pods, expression: "object.?status.?replicas.orValue(0)"}
  - {name: updated, expression: "object.?status.?updatedReplicas.orValue(0)"}
  # The two counters differ only under minReadySeconds, and older servers have only the second.
  - name: available
    expression: >-
      object.?spec.?minReadySeconds.orValue(0) > 0 ? object.?status.?availableReplicas.orValue(0) : object.?status.?readyReplicas.orValue(0)
  # `keep` counts Ready pods, so it must allow for those that have yet to be Ready for minReadySeconds.
  - {name: keep, expression: "variables.wanted / 2 + 1 + object.?status.?readyReplicas.orValue(variables.available) - variables.available"}
  - {name: onDelete, expression: "object.?spec.?updateStrategy.?type.orValue('') == 'OnDelete'"}
  - {name: partition, expression: "object.?spec.?updateStrategy.?rollingUpdate.?partition.orValue(0)"}
  # Deleting an object that has a finalizer also raises its generation. From then on, the controller neither rolls nor scales.
  - {name: deleting, expression: has(object.metadata.deletionTimestamp)}
  - name: lagging
    expression: object.?status.?observedGeneration.orValue(0) < object.metadata.?generation.orValue(0) && !variables.deleting
  - {name: created, expression: "variables.lagging && !has(object.status.observedGeneration)"}
  # The revisions differ until the last pod is ready, or indefinitely under a partition or OnDelete.
  - name: newRevision
    expression: object.?status.?currentRevision != object.?status.?updateRevision
  # Once the controller has seen a scale-up, a pod that has not been created yet looks like one that was lost.
  - name: scaling
    expression: variables.pods > variables.wanted && !variables.deleting || variables.lagging && variables.pods < variables.wanted
  # Under OnDelete, an operator or a person deletes the pods. That counts as a rollout while some old pods are gone and a
  # replica is down. currentRevision never advances, so in later rollouts an old pod shows only as a ready pod that is not
  # updated.
  - {name: current, expression: "object.?status.?currentReplicas.orValue(0)"}
  - name: partlyReplaced
    expression: "variables.current > 0 ? variables.current < variables.wanted : variables.updated > 0 && variables.updated < variables.available"
  - name: rolling
    expression: >-
      variables.deleting ? false : variables.onDelete
      ? variables.newRevision && variables.partlyReplaced && variables.available < variables.wanted
      : variables.created || variables.lagging && !variables.scaling || variables.newRevision &&
        (variables.partition == 0 || variables.updated < variables.wanted - variables.partition)
  # After a deletion, the counters may still describe the spec before the last edit.
  - name: settled
    expression: "!variables.lagging && !variables.deleting && variables.pods == variables.wanted && variables.available >= variables.wanted"
  # No counter says which pods are available, so this assumes that all the old ones are.
  - {name: newAvailable, expression: "variables.available - (variables.pods - variables.updated)"}
  # A terminating pod counts as ready until its probe fails, but not as updated. So a low updated count reveals it, except
  # under OnDelete or a partition, where outdated pods can remain.
  - name: terminating
    expression: >-
      !variables.onDelete && variables.partition == 0 && !variables.newRevision && variables.updated > 0 && variables.updated < variables.wanted
  # Under OnDelete or a partition, a pod that neither revision counts is terminating or of a third revision. Only the pods show which.
  - {name: counted, expression: "variables.updated + (variables.newRevision ? variables.current : 0)"}
  - {name: readiness, expression: "string(variables.available) + ' of ' + string(variables.wanted) + ' pods are ready'"}
  # A StatefulSet has no deadline and reports no failure: only its age shows that a rollout is stuck.
  messageExpression: variables.readiness
  podsExpression: "{'selector': object.?spec.?selector}"
  rules:
  - operation: Rollout
    class: Working
    expression: variables.rolling
    supersedes: [Scaling]
    stallAfter: 1h
    progressExpression: >-
      variables.lagging || variables.wanted == 0 ? optional.none() : optional.of(100 * variables.newAvailable / variables.wanted)
    # A rollout cannot continue until a new pod is available, which may never happen. Until then it does not block the old
    # pods' nodes. Unavailable blocks those that the majority needs.
    podsExpression: >-
      variables.lagging || variables.updated == 0 || variables.newAvailable > 0 ? {'selector': object.?spec.?selector}
      : {'selector': object.?spec.?selector.optMap(s, {
        'matchLabels': s.?matchLabels.orValue({}),
        'matchExpressions': s.?matchExpressions.orValue([]) +
          [{'key': 'controller-revision-hash', 'operator': 'NotIn', 'values': [object.?status.?currentRevision.orValue('')]}]})}
    # Under OnDelete, the grace period spans the pause between one pod and the next.
    outcomeExpression: >-
      variables.rolling ? ''
      : variables.onDelete ? (variables.settled && variables.updated >= variables.wanted ? 'Succeeded' : '')
      : variables.settled && !variables.newRevision ? 'Succeeded' : 'Superseded'
  - operation: RolloutHeld
    class: Waiting
    expression: "!variables.rolling && !variables.deleting && variables.newRevision && variables.updated < variables.pods"
    messageExpression: >-
      string(variables.updated) + ' of ' + string(variables.pods) + ' pods are updated; the rest wait for ' +
      (variables.onDelete ? 'someone to delete them' : 'a lower partition')
  - operation: Scaling
    class: Working
    expression: variables.scaling
    stallAfter: 30m
    outcomeExpression: "variables.scaling ? '' : variables.settled ? 'Succeeded' : 'Superseded'"
  # A pod that is starting, one that has crashed and one on a rebooting node look alike.
  # A majority of the replicas must stay on other nodes, unless the StatefulSet is being deleted: it then replaces no pod.
  - operation: Unavailable
    class: Working
    expression: variables.available > 0 && (variables.available < variables.wanted || variables.terminating) && !variables.deleting
    stallAfter: 15m
    messageExpression: "variables.available < variables.wanted ? variables.readiness : 'A pod is terminating'"
    # Other workloads often share the selector, and their pods are not replicas. The first map counts only the StatefulSet's
    # own pods. The second covers pods that it has not adopted yet.
    podsExpression: >-
      [{'owner': {'kind': 'StatefulSet', 'name': object.metadata.name}, 'keep': variables.keep},
       {'selector': object.?spec.?selector, 'keep': variables.keep}]
    outcomeExpression: "variables.available >= variables.wanted ? 'Succeeded' : ''"
  - operation: Unavailable
    class: Working
    expression: >-
      (variables.onDelete || variables.partition > 0) && variables.wanted > 1 && !variables.deleting &&
      variables.available >= variables.wanted && variables.counted < variables.wanted
    stallAfter: 15m
    messageExpression: "'A pod may be terminating'"
    podsExpression: "{'owner': {'kind': 'StatefulSet', 'name': object.metadata.name}, 'keep': variables.keep, 'wanted': variables.wanted}"
  - operation: Unavailable
    class: Failing
    expression: variables.available == 0 && variables.wanted > 0 && !variables.created && !variables.deleting
    stallAfter: 15m
