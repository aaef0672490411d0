# Unplaced: A policy selects its nodes by label, and any of them may be next to lose its network for a moment. One that
# selects a single `kubernetes.io/hostname` blocks only that node.

# A policy is not cluster-wide, because it is applied again whenever a node reboots. If the hostname label differs from the
# node's name, the enactment blocks the right node.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: nncp-rules
spec:
  component: nmstate
  target: {group: nmstate.io, version: v1, resource: nodenetworkconfigurationpolicies}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: network-config
    ifo.kubevirt.io/correlation-role: root
  variables:
  - name: degraded
    expression: condition(object, 'Degraded').status == 'True'
  # For a moment before it is Progressing, a new or edited policy is neither Available nor Degraded.
  - name: configuring
    expression: >-
      condition(object, 'Progressing').status == 'True' ||
      (condition(object, 'Available').status in ['', 'Unknown'] && !variables.degraded &&
      condition(object, 'Ignored').status != 'True')
  # Progress appears only in the message, as in "2/5 nodes finished".
  - name: nodeCounts
    expression: condition(object, 'Progressing').message.find('[0-9]+/[1-9][0-9]*').split('/')
  nodesExpression: object.?spec.?nodeSelector[?'kubernetes.io/hostname'].optMap(host, [host])
  rules:
  - operation: Configuring
    expression: variables.configuring
    stallAfter: 30m
    startedExpression: condition(object, 'Progressing').?lastTransitionTime
    messageExpression: condition(object, 'Progressing').message
    progressExpression: >-
      variables.nodeCounts.size() == 2 ?
      optional.of(100 * int(variables.nodeCounts[0]) / int(variables.nodeCounts[1])) : optional.none()
    outcomeExpression: >-
      variables.configuring ? '' : variables.degraded ? 'Failed' :
      condition(object, 'Available').status == 'True' ? 'Succeeded' : ''

  # One failed node turns Progressing off, even while others are still applying. Their enactments show that.
  - operation: ConfiguringDegraded
    class: Failing
    expression: variables.degraded
    messageExpression: condition(object, 'Degraded').message
    startedExpression: condition(object, 'Degraded').?lastTransitionTime
