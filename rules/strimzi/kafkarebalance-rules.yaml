# A rebalance copies partitions between brokers, and is lost if Cruise Control restarts. Its state is the type of its condition.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: kafkarebalance-rules
spec:
  component: strimzi
  target: {group: kafka.strimzi.io, version: v1, resource: kafkarebalances}
  optional: true
  variables:
  - {name: proposed, expression: "condition(object, 'ProposalReady').status == 'True'"}
  - {name: rebalancing, expression: "condition(object, 'Rebalancing').status == 'True'"}
  - {name: failed, expression: "condition(object, 'NotReady').status == 'True'"}
  - name: outcome
    expression: >-
      condition(object, 'Ready').status == 'True' ? 'Succeeded' :
      variables.failed || condition(object, 'Stopped').status == 'True' ? 'Failed' : ''
  podsExpression: >-
    object.metadata.?labels[?'strimzi.io/cluster'].optMap(name,
    {'selector': {'matchLabels': {'strimzi.io/cluster': name, 'strimzi.io/kind': 'Kafka'}}})
  parentExpression: >-
    object.metadata.?labels[?'strimzi.io/cluster'].optMap(name, {'group': 'kafka.strimzi.io', 'kind': 'Kafka', 'name': name})
  rules:
  - operation: Proposing
    class: Waiting
    expression: condition(object, 'PendingProposal').status == 'True'
    outcomeExpression: "variables.proposed || variables.rebalancing ? 'Succeeded' : variables.outcome"

  - operation: AwaitingApproval
    class: Waiting
    expression: variables.proposed
    outcomeExpression: "variables.rebalancing ? 'Succeeded' : variables.outcome"

  - operation: Rebalancing
    expression: variables.rebalancing
    stallAfter: 4h
    outcomeExpression: variables.outcome

  - operation: Failing
    class: Failing
    expression: variables.failed
    messageExpression: condition(object, 'NotReady').message
