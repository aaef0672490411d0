apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: namespace-rules
spec:
  component: kubernetes
  target: {group: "", version: v1, resource: namespaces}
  variables:
  - name: terminating
    expression: object.?status.?phase.orValue('') == 'Terminating' || has(object.metadata.deletionTimestamp)
  - name: faults
    expression: >-
      [condition(object, 'NamespaceDeletionDiscoveryFailure'), condition(object, 'NamespaceDeletionContentFailure'),
       condition(object, 'NamespaceDeletionGroupVersionParsingFailure')].filter(c, c.status == 'True')
  # These two are True during an ordinary deletion as well.
  - name: remaining
    expression: >-
      [condition(object, 'NamespaceContentRemaining'), condition(object, 'NamespaceFinalizersRemaining')].filter(c, c.status == 'True')
  # Controllers do the deleting, and a reboot cannot harm it.
  nodesExpression: "[]"
  rules:
  - operation: Terminating
    class: Working
    expression: variables.terminating
    stallAfter: 15m
    startedExpression: object.metadata.?deletionTimestamp
    messageExpression: variables.remaining[?0].?message
    # Unless a fault takes over, the only way out of Terminating is for the namespace to vanish.
    outcomeExpression: "variables.terminating && size(variables.faults) == 0 ? 'Succeeded' : ''"
  - operation: TerminationBlocked
    class: Failing
    expression: variables.terminating && size(variables.faults) > 0
    supersedes: [Terminating]
    messageExpression: variables.faults[?0].?message
