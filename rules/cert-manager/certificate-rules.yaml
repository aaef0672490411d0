apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: certificate-rules
spec:
  component: cert-manager
  target: {group: cert-manager.io, version: v1, resource: certificates}
  optional: true
  variables:
  # Ready stays True during a renewal. After a success, Issuing is either removed or left False.
  - {name: issuing, expression: "condition(object, 'Issuing')"}
  - {name: failed, expression: "variables.issuing.status == 'False' && has(object.status.lastFailureTime)"}
  # Issuing does not depend on any node.
  nodesExpression: "[]"
  messageExpression: variables.issuing.message
  startedExpression: variables.issuing.?lastTransitionTime
  rules:
  - operation: Issuing
    class: Working
    expression: variables.issuing.status == 'True'
    supersedes: [IssuanceFailed]
    stallAfter: 30m
    outcomeExpression: >-
      variables.failed ? 'Failed'
      : variables.issuing.status != 'True' && condition(object, 'Ready').status == 'True' ? 'Succeeded'
      : ''
  - operation: IssuanceFailed
    class: Failing
    expression: variables.failed
