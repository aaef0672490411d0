# A NodeMaintenance cordons and drains one node, and keeps it cordoned until the object is deleted.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: nodemaintenance-rules
spec:
  component: nodemaintenance
  target: {group: nodemaintenance.medik8s.io, version: v1beta1, resource: nodemaintenances}
  optional: true
  variables:
  # The drain begins as soon as the controller sees the object.
  - name: phase
    expression: object.?status.?phase.orValue('Running')
  nodesExpression: object.?spec.?nodeName.optMap(node, [node])
  messageExpression: object.?status.?lastError.or(object.?spec.?reason)
  rules:
  # A drain that a disruption budget blocks stays Running, and lastError says why.
  - operation: Draining
    drains: true
    expression: variables.phase == 'Running'
    stallAfter: 1h
    startedExpression: object.metadata.?creationTimestamp
    progressExpression: object.?status.?drainProgress.orValue(0)
    outcomeExpression: "variables.phase in ['Succeeded', 'Failed'] ? variables.phase : ''"

  # lastError is not cleared when the drain succeeds.
  - operation: InMaintenance
    class: Waiting
    expression: variables.phase == 'Succeeded'
    messageExpression: object.?spec.?reason

  # There is no such node, or its lease was lost.
  - operation: Failed
    class: Failing
    expression: variables.phase == 'Failed'
