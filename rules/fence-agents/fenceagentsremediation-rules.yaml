# A remediation fences one unhealthy node. The node stays tainted until the object is deleted.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: fenceagentsremediation-rules
spec:
  component: far
  target: {group: fence-agents-remediation.medik8s.io, version: v1alpha1, resource: fenceagentsremediations}
  optional: true
  variables:
  - name: agentFailure
    expression: >-
      condition(object, 'FenceAgentActionSucceeded').status == 'False' ?
      condition(object, 'FenceAgentActionSucceeded').reason : ''
  nodesExpression: >-
    [object.metadata.?annotations[?'remediation.medik8s.io/node-name'].or(object.metadata.?name).orValue('')]
  messageExpression: condition(object, 'FenceAgentActionSucceeded').message
  rules:
  # Fencing begins as soon as the controller sees the object.
  - operation: Remediating
    expression: condition(object, 'Processing').status == 'True' || !has(object.status.conditions)
    stallAfter: 15m
    messageExpression: condition(object, 'Processing').message
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: >-
      condition(object, 'Succeeded').status == 'True' ? 'Succeeded' :
      condition(object, 'Succeeded').status == 'False' ? 'Failed' : ''

  # Neither Failing nor TimingOut is retried.
  - operation: Failing
    class: Failing
    expression: variables.agentFailure == 'FenceAgentFailed'

  - operation: TimingOut
    class: Failing
    expression: variables.agentFailure == 'FenceAgentTimedOut'
