# Unplaced: A rollout replaces every node of its pool, and does not say which comes next. In a cluster that only manages
# others, give RollingOut `nodesExpression: "[]"` with an override.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: capi-machinedeployment-rules
spec:
  component: cluster-api
  target: {group: cluster.x-k8s.io, version: v1beta2, resource: machinedeployments}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: capi-rollout
    ifo.kubevirt.io/correlation-role: root
  variables:
  - {name: rollingOut, expression: "condition(object, 'RollingOut').status == 'True'"}
  - {name: remediating, expression: "condition(object, 'Remediating').status == 'True'"}
  - name: deleting
    expression: has(object.metadata.deletionTimestamp) || condition(object, 'Deleting').status == 'True'
  # The phase only compares counts and can read Running during a rollout. It is used only where older APIs lack the condition.
  - {name: phase, expression: "object.?status.?phase.orValue('')"}
  - name: scalingUp
    expression: >-
      condition(object, 'ScalingUp').status == 'True' || condition(object, 'ScalingUp').status == '' && variables.phase == 'ScalingUp'
  - name: scalingDown
    expression: >-
      condition(object, 'ScalingDown').status == 'True' || condition(object, 'ScalingDown').status == '' && variables.phase == 'ScalingDown'
  - name: pending
    expression: variables.rollingOut || variables.scalingUp || variables.scalingDown || variables.remediating || variables.deleting
  # The Paused condition stops the controller completely. spec.paused stops only a rollout, and scaling continues.
  - {name: frozen, expression: "condition(object, 'Paused').status == 'True'"}
  - {name: rolloutPaused, expression: "object.?spec.?paused.orValue(false)"}
  - {name: onDelete, expression: "object.?spec.?rollout.?strategy.?type.orValue('') == 'OnDelete'"}
  # When a template is missing, no Machine can be created. Only the condition's message shows that.
  - {name: blocked, expression: "variables.scalingUp && condition(object, 'ScalingUp').message.contains(' is blocked ')"}
  - {name: wanted, expression: "object.?spec.?replicas.orValue(0)"}
  - name: outcome
    expression: "!variables.pending && condition(object, 'Available').status == 'True' ? 'Succeeded' : ''"
  rules:
  - operation: RollingOut
    class: Failing
    expression: variables.rollingOut && variables.blocked
    messageExpression: condition(object, 'ScalingUp').message
  # Nothing is replaced until a person deletes a Machine, which then has an operation of its own.
  - operation: RollingOut
    class: Waiting
    expression: variables.rollingOut && variables.onDelete
    messageExpression: "'The outdated Machines wait for someone to delete them'"
    startedExpression: condition(object, 'RollingOut').?lastTransitionTime
  # A rollout adds and removes Machines, which also turns the scaling conditions on.
  # ifoctl:ignore unplaced
  - operation: RollingOut
    class: Working
    drains: true
    expression: variables.rollingOut && !variables.rolloutPaused && !variables.onDelete
    supersedes: [ScalingUp, ScalingDown]
    stallAfter: 4h
    messageExpression: condition(object, 'RollingOut').message
    startedExpression: condition(object, 'RollingOut').?lastTransitionTime
    progressExpression: >-
      variables.wanted == 0 ? optional.none() : optional.of(100 * object.?status.?upToDateReplicas.orValue(0) / variables.wanted)
    outcomeExpression: variables.outcome
  - operation: ScalingUp
    class: Failing
    expression: variables.blocked
    messageExpression: condition(object, 'ScalingUp').message
  # This rule and the next three block no node. Each Machine that is created or deleted blocks its own.
  - operation: ScalingUp
    class: Working
    drains: true
    expression: variables.scalingUp
    nodesExpression: "[]"
    startedExpression: condition(object, 'ScalingUp').?lastTransitionTime
    stallAfter: 30m
    messageExpression: condition(object, 'ScalingUp').message
    outcomeExpression: variables.outcome
  - operation: ScalingDown
    class: Working
    drains: true
    expression: variables.scalingDown
    nodesExpression: "[]"
    startedExpression: condition(object, 'ScalingDown').?lastTransitionTime
    stallAfter: 1h
    messageExpression: condition(object, 'ScalingDown').message
    outcomeExpression: variables.outcome
  - operation: Remediating
    class: Working
    drains: true
    expression: variables.remediating
    nodesExpression: "[]"
    startedExpression: condition(object, 'Remediating').?lastTransitionTime
    stallAfter: 1h
    messageExpression: condition(object, 'Remediating').message
    outcomeExpression: variables.outcome
  - operation: Deleting
    class: Working
    drains: true
    expression: variables.deleting
    nodesExpression: "[]"
    supersedes: [ScalingDown]
    stallAfter: 2h
    messageExpression: condition(object, 'Deleting').message
    startedExpression: object.metadata.?deletionTimestamp
    outcomeExpression: "variables.deleting && !variables.frozen ? 'Succeeded' : ''"
  - operation: Paused
    class: Waiting
    expression: variables.frozen && variables.pending
    supersedes: [RollingOut, ScalingUp, ScalingDown, Remediating, Deleting]
    messageExpression: condition(object, 'Paused').message
  - operation: Paused
    class: Waiting
    expression: variables.rolloutPaused && variables.rollingOut
    supersedes: [RollingOut]
    messageExpression: condition(object, 'RollingOut').message
  - operation: Paused
    class: Steady
    expression: variables.frozen || variables.rolloutPaused
