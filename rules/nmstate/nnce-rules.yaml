# An enactment is one policy on one node.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: nnce-rules
spec:
  component: nmstate
  target: {group: nmstate.io, version: v1beta1, resource: nodenetworkconfigurationenactments}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: network-config
    ifo.kubevirt.io/correlation-role: child
  variables:
  - name: progressing
    expression: condition(object, 'Progressing').status == 'True'
  - name: outcome
    expression: >-
      condition(object, 'Failing').status == 'True' || condition(object, 'Aborted').status == 'True' ? 'Failed' :
      condition(object, 'Available').status == 'True' ? 'Succeeded' : ''
  nodesExpression: object.metadata.?labels[?'nmstate.io/node'].optMap(node, [node])
  # The ownerReference is to the Node.
  parentExpression: >-
    object.metadata.?labels[?'nmstate.io/policy'].optMap(name,
    {'group': 'nmstate.io', 'kind': 'NodeNetworkConfigurationPolicy', 'name': name, 'namespace': ''})
  rules:
  # The enactment is waiting because of the policy's maxUnavailable.
  - operation: Pending
    class: Waiting
    expression: condition(object, 'Pending').status == 'True'
    messageExpression: condition(object, 'Pending').message
    startedExpression: condition(object, 'Pending').?lastTransitionTime
    outcomeExpression: >-
      condition(object, 'Pending').status == 'True' ? '' : variables.progressing ? 'Succeeded' : variables.outcome

  - operation: Configuring
    expression: variables.progressing
    stallAfter: 15m
    messageExpression: condition(object, 'Progressing').message
    startedExpression: condition(object, 'Progressing').?lastTransitionTime
    outcomeExpression: "variables.progressing ? '' : variables.outcome"

  # With reason Retrying the enactment is Configuring as well. FailedToConfigure is final.
  - operation: Failing
    class: Failing
    expression: condition(object, 'Failing').status == 'True'
    messageExpression: condition(object, 'Failing').message
    startedExpression: condition(object, 'Failing').?lastTransitionTime
