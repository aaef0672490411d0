# Strimzi writes a Kafka's status only after each reconciliation, so Ready stays True during a rolling restart.
# The StrimziPodSets show restarts and missing brokers.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: kafka-rules
spec:
  component: strimzi
  target: {group: kafka.strimzi.io, version: v1, resource: kafkas}
  optional: true
  variables:
  - {name: paused, expression: "condition(object, 'ReconciliationPaused').status == 'True'"}
  - {name: notReady, expression: "condition(object, 'NotReady').status == 'True'"}
  - name: creating
    expression: "!has(object.status) || variables.notReady && condition(object, 'NotReady').reason == 'Creating'"
  - {name: failing, expression: "variables.notReady && !variables.creating"}
  - name: lagging
    expression: object.?status.?observedGeneration.orValue(0) < object.metadata.?generation.orValue(0)
  - name: newVersion
    expression: >-
      has(object.spec.kafka.version) && has(object.status.kafkaVersion) &&
      object.?spec.?kafka.?version != object.?status.?kafkaVersion
  - name: outcome
    expression: "variables.failing ? 'Failed' : condition(object, 'Ready').status == 'True' ? 'Succeeded' : ''"
  podsExpression: >-
    {'selector': {'matchLabels': {'strimzi.io/cluster': object.metadata.name, 'strimzi.io/kind': 'Kafka'}}}
  rules:
  - operation: Provisioning
    expression: variables.creating
    stallAfter: 30m
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: variables.outcome

  - operation: Reconciling
    expression: variables.lagging && !variables.creating
    stallAfter: 1h
    outcomeExpression: "variables.lagging ? '' : variables.outcome"

  # If Strimzi refuses a version, the spec and the status differ indefinitely. That is Failing, not Upgrading.
  - operation: Upgrading
    expression: variables.newVersion && !variables.failing
    stallAfter: 2h
    messageExpression: >-
      object.?status.?kafkaVersion.orValue('') + ' to ' + object.?spec.?kafka.?version.orValue('')
    outcomeExpression: "variables.newVersion && !variables.failing ? '' : variables.outcome"

  - operation: AutoRebalancing
    expression: >-
      object.?status.?autoRebalance.?state.orValue('') in ['RebalanceOnScaleUp', 'RebalanceOnScaleDown']
    stallAfter: 4h
    outcomeExpression: "object.?status.?autoRebalance.?state.orValue('') == 'Idle' ? variables.outcome : ''"

  - operation: Failing
    class: Failing
    expression: variables.failing
    messageExpression: condition(object, 'NotReady').message

  - operation: Paused
    class: Steady
    expression: variables.paused
    supersedes: [Provisioning, Reconciling, Upgrading, AutoRebalancing]
