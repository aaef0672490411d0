apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: clusterversion-rules
spec:
  component: openshift
  target: {group: config.openshift.io, version: v1, resource: clusterversions}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: cluster-update
    ifo.kubevirt.io/correlation-role: root
  variables:
  - {name: progressing, expression: "condition(object, 'Progressing').status == 'True'"}
  # Available turns True at the end of the first install and stays so.
  - {name: available, expression: "condition(object, 'Available').status == 'True'"}
  # A ClusterVersion has no Degraded condition. Failing=Unknown means only that an update is slow.
  - {name: fault, expression: "condition(object, 'Failing').status == 'True'"}
  # The history is newest first, and older Partial entries are never removed.
  - {name: latestState, expression: "object.?status.?history[?0].?state.orValue('')"}
  # The percentage exists only in the message: "106 of 863 done (12% complete)".
  - name: percent
    expression: condition(object, 'Progressing').message.find('[0-9]{1,3}% complete').replace('% complete', '')
  clusterWide: true
  stallAfter: 4h
  messageExpression: "variables.fault ? condition(object, 'Failing').message : condition(object, 'Progressing').message"
  progressExpression: "variables.percent == '' ? optional.none() : optional.of(int(variables.percent))"
  startedExpression: "variables.latestState == 'Partial' ? object.?status.?history[?0].?startedTime : optional.none()"
  # An update never gives up, so the outcome is never Failed.
  outcomeExpression: "!variables.progressing && variables.latestState == 'Completed' ? 'Succeeded' : ''"
  rules:
  # A new release is being fetched and checked. Progressing turns on only once it is accepted.
  - operation: Preparing
    class: Working
    drains: true
    expression: condition(object, 'ReleaseAccepted').status == 'Unknown'
    stallAfter: 30m
    messageExpression: condition(object, 'ReleaseAccepted').message
    progressExpression: optional.none()
    startedExpression: condition(object, 'ReleaseAccepted').?lastTransitionTime
    outcomeExpression: "condition(object, 'ReleaseAccepted').status == 'True' ? 'Succeeded' : ''"
  - operation: Deploying
    class: Working
    drains: true
    expression: variables.progressing && !variables.available && !variables.fault
  - operation: Reconciling
    class: Working
    drains: true
    expression: variables.progressing && variables.available && !variables.fault
  - operation: ReconcilingDegraded
    class: Working
    drains: true
    expression: variables.progressing && variables.available && variables.fault
  - operation: Healing
    class: Working
    drains: true
    expression: variables.progressing && !variables.available && variables.fault
  # This keeps one IFO for the whole update, however often it switches between Reconciling and ReconcilingDegraded.
  - operation: PartialUpdate
    class: Working
    drains: true
    expression: variables.latestState == 'Partial'
  - operation: Failing
    class: Failing
    expression: "!variables.progressing && (variables.fault || condition(object, 'Available').status == 'False')"
    stallAfter: 0s
    startedExpression: "variables.fault ? condition(object, 'Failing').?lastTransitionTime : optional.none()"
    outcomeExpression: "''"
  - operation: NotUpgradeable
    class: Steady
    expression: condition(object, 'Upgradeable').status == 'False'
    stallAfter: 0s
    messageExpression: condition(object, 'Upgradeable').message
    progressExpression: optional.none()
    startedExpression: condition(object, 'Upgradeable').?lastTransitionTime
    outcomeExpression: "''"
