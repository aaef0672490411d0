apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: machine-rules
spec:
  component: openshift
  target: {group: machine.openshift.io, version: v1beta1, resource: machines}
  optional: true
  variables:
  - name: phase
    expression: "has(object.metadata.deletionTimestamp) ? 'Deleting' : object.?status.?phase.orValue('Provisioning')"
  # These conditions are False whenever a hook exists. A pre-terminate hook delays nothing until the drain is over.
  - name: heldByHook
    expression: >-
      condition(object, 'Drainable').status == 'False' ||
      condition(object, 'Terminable').status == 'False' && condition(object, 'Drained').status == 'True'
  - name: outcome
    expression: "variables.phase == 'Running' ? 'Succeeded' : variables.phase == 'Failed' ? 'Failed' : ''"
  # A Machine blocks no node until its node joins.
  nodesExpression: "has(object.status.nodeRef.name) ? [object.status.nodeRef.name] : []"
  messageExpression: object.?status.?errorMessage
  rules:
  - operation: Provisioning
    class: Working
    drains: true
    expression: variables.phase == 'Provisioning'
    stallAfter: 30m
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: "variables.phase == 'Provisioned' ? 'Succeeded' : variables.outcome"
  - operation: Provisioned
    class: Working
    drains: true
    expression: variables.phase == 'Provisioned'
    stallAfter: 30m
    messageExpression: "'The instance exists; its node has not joined yet'"
    outcomeExpression: variables.outcome
  - operation: Deleting
    class: Waiting
    expression: variables.phase == 'Deleting' && variables.heldByHook
    messageExpression: "'Waiting for a lifecycle hook to be removed'"
    startedExpression: object.metadata.?deletionTimestamp
  - operation: Deleting
    class: Working
    drains: true
    expression: variables.phase == 'Deleting'
    supersedes: [Provisioning, Provisioned]
    stallAfter: 1h
    messageExpression: condition(object, 'Drained').message
    startedExpression: object.metadata.?deletionTimestamp
    outcomeExpression: "variables.phase == 'Deleting' ? 'Succeeded' : ''"
  - operation: Failed
    class: Failing
    expression: variables.phase == 'Failed'
