apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: daemonset-rules
spec:
  component: kubernetes
  target: {group: apps, version: v1, resource: daemonsets}
  variables:
  # A counter that is zero is left out of the status.
  - {name: wanted, expression: "object.?status.?desiredNumberScheduled.orValue(0)"}
  - {name: updated, expression: "object.?status.?updatedNumberScheduled.orValue(0)"}
  - {name: available, expression: "object.?status.?numberAvailable.orValue(0)"}
  - {name: onDelete, expression: "object.?spec.?updateStrategy.?type.orValue('') == 'OnDelete'"}
  # Deleting an object that has a finalizer also raises its generation, and the controller never observes that. It also stops
  # replacing pods.
  - {name: deleting, expression: has(object.metadata.deletionTimestamp)}
  - name: lagging
    expression: object.?status.?observedGeneration.orValue(0) < object.metadata.?generation.orValue(0) && !variables.deleting
  # A node that has just joined, or whose pod was deleted, has no pod at all. Only an old pod shows a rollout.
  - {name: scheduled, expression: "object.?status.?currentNumberScheduled.orValue(0)"}
  - {name: old, expression: "(variables.scheduled > 0 ? variables.scheduled : variables.wanted) - variables.updated"}
  - {name: outdated, expression: "variables.old > 0 && !variables.deleting"}
  # No counter says which pods are available, so this assumes that all the old ones are.
  - {name: newAvailable, expression: "variables.available - variables.old"}
  # Each pod's label pod-template-generation has the value that this annotation had when the pod was created.
  - {name: templateGeneration, expression: "object.metadata.?annotations[?'deprecated.daemonset.template.generation'].orValue('')"}
  messageExpression: >-
    variables.lagging ? 'Waiting for the controller to see the new spec'
    : string(variables.updated) + ' of ' + string(variables.wanted) + ' pods are updated'
  progressExpression: >-
    variables.lagging || variables.wanted == 0 ? optional.none() : optional.of(100 * variables.newAvailable / variables.wanted)
  podsExpression: "{'selector': object.?spec.?selector}"
  rules:
  - operation: Rollout
    class: Working
    expression: "!variables.onDelete && (variables.lagging || variables.outdated)"
    stallAfter: 1h
    # A rollout cannot continue until a new pod is available, which may never happen. Until then it does not block the old
    # pods' nodes. Once no old pod is left it blocks no node. Its grace period only waits for the last pod to become
    # available.
    podsExpression: >-
      !variables.lagging && !variables.outdated ? {'selector': object.?spec.?selector, 'keep': 0}
      : variables.lagging || variables.updated == 0 || variables.newAvailable > 0 || variables.templateGeneration == ''
      ? {'selector': object.?spec.?selector}
      : {'selector': object.?spec.?selector.optMap(s, {
        'matchLabels': s.?matchLabels.orValue({}),
        'matchExpressions': s.?matchExpressions.orValue([]) +
          [{'key': 'pod-template-generation', 'operator': 'In', 'values': [variables.templateGeneration]}]})}
    outcomeExpression: >-
      !variables.lagging && !variables.deleting && variables.old <= 0 && variables.available >= variables.wanted ? 'Succeeded' : ''
  - operation: RolloutHeld
    class: Waiting
    expression: variables.onDelete && variables.outdated
  # The last pod of a rollout looks like a pod on a rebooting node. These pods are not replicas of each other, so missing
  # pods block no node.
  - operation: Unavailable
    class: Steady
    expression: "!variables.outdated && variables.available > 0 && variables.available < variables.wanted"
    messageExpression: string(variables.available) + ' of ' + string(variables.wanted) + ' pods are available'
    progressExpression: optional.none()
    podsExpression: "[]"
    outcomeExpression: "variables.available >= variables.wanted ? 'Succeeded' : variables.outdated ? 'Superseded' : ''"
  - operation: Unavailable
    class: Failing
    expression: variables.available == 0 && variables.wanted > 0 && !variables.deleting
    messageExpression: "'0 of ' + string(variables.wanted) + ' pods are available'"
    progressExpression: optional.none()
    # `keep: 0` blocks no node. The pods are selected only to fill in status.cause.
    podsExpression: "{'selector': object.?spec.?selector, 'keep': 0}"
