# A Replica names its node, so it shows where a rebuild writes, even while that waits for its turn on the node.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: longhorn-replica-rules
spec:
  component: longhorn
  target: {group: longhorn.io, version: v1beta2, resource: replicas}
  optional: true
  variables:
  - {name: healthy, expression: "object.?spec.?healthyAt.orValue('') != ''"}
  - {name: failed, expression: "object.?spec.?failedAt.orValue('') != ''"}
  # The replicas of a new volume have never been healthy either, but their rebuildRetryCount is 0.
  - name: rebuilding
    expression: object.?spec.?rebuildRetryCount.orValue(0) != 0 && !variables.healthy && !variables.failed
  - name: nodes
    expression: "[object.?spec.?nodeID.orValue('')].filter(node, node != '')"
  nodesExpression: variables.nodes
  outcomeExpression: "variables.failed ? 'Failed' : variables.healthy ? 'Succeeded' : ''"
  rules:
  - operation: Rebuilding
    expression: >-
      variables.rebuilding && variables.nodes.size() > 0 && object.?spec.?desireState.orValue('') != 'stopped'
    stallAfter: 4h
  # It has no node yet, or its volume is detached.
  - operation: Rebuilding
    class: Waiting
    expression: variables.rebuilding
