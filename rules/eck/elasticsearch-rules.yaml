# Any pod may hold the last copy of a shard. So `keep` is larger than any cluster, which blocks the node of every Ready pod,
# but not the node of a pod that is down.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: elasticsearch-rules
spec:
  component: eck
  target: {group: elasticsearch.k8s.elastic.co, version: v1, resource: elasticsearches}
  optional: true
  variables:
  - {name: phase, expression: "object.?status.?phase.orValue('')"}
  - {name: health, expression: "object.?status.?health.orValue('')"}
  - {name: stuck, expression: "variables.phase in ['Stalled', 'Invalid']"}
  - {name: wanted, expression: "object.?spec.?nodeSets.orValue([]).map(set, set.?count.orValue(0)).sum()"}
  - {name: outcome, expression: "variables.phase == 'Ready' ? 'Succeeded' : variables.stuck ? 'Failed' : ''"}
  podsExpression: >-
    {'selector': {'matchLabels': {'elasticsearch.k8s.elastic.co/cluster-name': object.metadata.name}}, 'keep': 100000}
  messageExpression: condition(object, 'ReconciliationComplete').message
  rules:
  # This phase is any unfinished reconciliation: a rolling restart, a pod that is down, or an error that repeats. A missing
  # phase, or one from a later release, matches too.
  - operation: ApplyingChanges
    expression: variables.phase != 'Ready' && !variables.stuck
    stallAfter: 2h
    outcomeExpression: variables.outcome

  - operation: MigratingData
    expression: variables.phase == 'MigratingData'
    supersedes: [ApplyingChanges]
    stallAfter: 4h
    outcomeExpression: "variables.phase == 'ApplyingChanges' ? 'Succeeded' : variables.outcome"

  # Red is worse than yellow, so it blocks maintenance too.
  - operation: Recovering
    expression: variables.health in ['yellow', 'red'] && variables.wanted != 1
    stallAfter: 4h
    messageExpression: >-
      object.?status.?health.optMap(health, 'Health is %s, with %d of %d pods ready'.format(
      [health, object.?status.?availableNodes.orValue(0), variables.wanted]))
    outcomeExpression: "variables.health == 'green' ? 'Succeeded' : ''"

  # A cluster of one pod has nowhere to put replica shards, so it is always yellow.
  - operation: Unreplicated
    class: Steady
    expression: variables.health == 'yellow' && variables.wanted == 1
    messageExpression: "'Health is yellow: a single pod cannot hold replicas'"

  - operation: Failing
    class: Failing
    expression: variables.stuck
  - operation: Failing
    class: Failing
    expression: variables.health == 'red'
    messageExpression: "'Health is red: some primary shards are not assigned'"
