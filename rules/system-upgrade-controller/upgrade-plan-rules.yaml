# A Plan runs a Job on a few nodes at a time, which may drain and reboot them. It is not cluster-wide, because Plans wait
# for each other (agents for servers): a gate in one Plan's `prepare` step would then wait for the other for ever.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: upgrade-plan-rules
spec:
  component: system-upgrade-controller
  target: {group: upgrade.cattle.io, version: v1, resource: plans}
  optional: true
  variables:
  - {name: applying, expression: "object.?status.?applying.orValue([])"}
  - {name: complete, expression: "condition(object, 'Complete')"}
  # `applying` keeps the node whose Job has failed.
  - {name: jobFailed, expression: "variables.complete.reason == 'JobFailed'"}
  - name: faults
    expression: >-
      [condition(object, 'Validated'), condition(object, 'LatestResolved')].filter(c, c.status == 'False') +
      [variables.complete].filter(c, variables.jobFailed || c.reason == 'SelectNodesFailed')
  # These are values of the label kubernetes.io/hostname, which need not be node names. The Jobs' pods give the real names.
  nodesExpression: variables.applying
  rules:
  - operation: Applying
    expression: variables.applying.size() > 0 && !variables.jobFailed
    drains: true
    podsExpression: "{'selector': {'matchLabels': {'upgrade.cattle.io/plan': object.metadata.name}}}"
    stallAfter: 4h
    messageExpression: >-
      'Applying ' + object.?status.?latestVersion.orValue('the plan') + ' to ' + variables.applying.join(', ')
    outcomeExpression: "variables.complete.status == 'True' ? 'Succeeded' : variables.jobFailed ? 'Failed' : ''"

  - operation: AwaitingWindow
    class: Waiting
    expression: variables.complete.status == 'False' && variables.complete.reason == 'Waiting'
    messageExpression: variables.complete.message

  - operation: Failing
    class: Failing
    expression: variables.faults.size() > 0
    messageExpression: variables.faults.map(c, c.message).join('; ')
