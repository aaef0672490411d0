apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: karpenter-nodeclaim-rules
spec:
  component: karpenter
  target: {group: karpenter.sh, version: v1, resource: nodeclaims}
  optional: true
  variables:
  - {name: deleted, expression: "has(object.metadata.deletionTimestamp)"}
  - {name: initialized, expression: "condition(object, 'Initialized').status == 'True'"}
  - {name: provisioning, expression: "!variables.deleted && !variables.initialized"}
  - name: launchSteps
    expression: "[condition(object, 'Launched'), condition(object, 'Registered'), condition(object, 'Initialized')]"
  - name: terminationSteps
    expression: "[condition(object, 'Drained'), condition(object, 'VolumesDetached'), condition(object, 'InstanceTerminating')]"
  # An unfinished step is Unknown, even after an error, so the reason decides. Older releases mark a refused launch False.
  - name: faults
    expression: >-
      [condition(object, 'Launched')].filter(c, c.status == 'False' || c.reason == 'LaunchFailed') +
      [condition(object, 'Registered')].filter(c, c.reason == 'MultipleNodesFound')
  # A claim blocks no node until its node registers.
  nodesExpression: "has(object.status.nodeName) ? [object.status.nodeName] : []"
  rules:
  - operation: Provisioning
    class: Failing
    expression: variables.provisioning && size(variables.faults) > 0
    messageExpression: variables.faults[?0].?message
  - operation: Provisioning
    class: Working
    drains: true
    expression: variables.provisioning
    stallAfter: 20m
    startedExpression: object.metadata.?creationTimestamp
    messageExpression: variables.launchSteps.filter(c, c.status != 'True')[?0].?message
    # Karpenter deletes a claim that does not launch or register in time. So one that ends without being initialized has failed.
    outcomeExpression: "variables.initialized ? 'Succeeded' : 'Failed'"
  - operation: Disrupting
    class: Working
    drains: true
    expression: "!variables.deleted && condition(object, 'DisruptionReason').status == 'True'"
    stallAfter: 30m
    messageExpression: condition(object, 'DisruptionReason').reason
    startedExpression: condition(object, 'DisruptionReason').?lastTransitionTime
  - operation: Terminating
    class: Working
    drains: true
    expression: variables.deleted
    supersedes: [Disrupting, Drifted]
    stallAfter: 1h
    startedExpression: object.metadata.?deletionTimestamp
    messageExpression: variables.terminationSteps.filter(c, c.status != 'True')[?0].?message
    outcomeExpression: "variables.deleted ? 'Succeeded' : ''"
  # Disruption budgets can put off the replacement indefinitely.
  - operation: Drifted
    class: Steady
    expression: condition(object, 'Drifted').status == 'True'
    messageExpression: condition(object, 'Drifted').reason
