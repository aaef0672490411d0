# The installation of the cluster network add-ons. It is never Available while it is Progressing.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: cnao-rules
spec:
  component: kubevirt
  target: {group: networkaddonsoperator.network.kubevirt.io, version: v1, resource: networkaddonsconfigs}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: hco-stack
    ifo.kubevirt.io/correlation-role: child
  variables:
  - name: available
    expression: condition(object, 'Available').status == 'True'
  - name: progressing
    expression: condition(object, 'Progressing').status == 'True'
  - name: degraded
    expression: condition(object, 'Degraded').status == 'True'
  - name: outdated
    expression: >-
      has(object.status.observedVersion) && has(object.status.targetVersion) &&
      object.status.observedVersion != object.status.targetVersion
  - name: failing
    expression: "!variables.available && !variables.progressing && variables.degraded"
  - name: deleting
    expression: has(object.metadata.deletionTimestamp)
  - name: outcome
    expression: >-
      variables.deleting ? '' :
      variables.failing ? 'Failed' :
      variables.available && !variables.progressing && !variables.degraded ? 'Succeeded' : ''
  # States that only reflect pod readiness block no node: rebooting one node causes them, and that must not block the others.
  # Rules for real changes to the installation set clusterWide.
  nodesExpression: "[]"
  messageExpression: >-
    [variables.degraded ? condition(object, 'Degraded').message : '', condition(object, 'Progressing').message,
    condition(object, 'Available').message].filter(m, m != '')[?0]
  rules:
  # The first install.
  - operation: Deploying
    expression: >-
      !has(object.status.observedVersion) &&
      (!has(object.status.conditions) || (!variables.available && variables.progressing && !variables.degraded))
    clusterWide: true
    stallAfter: 30m
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: variables.outcome
  # The message has a line for each workload. This matches if every line only reports a missing pod, as happens while any node is down.
  - operation: Deploying
    class: Waiting
    expression: >-
      variables.progressing && !variables.available && !variables.degraded &&
      !condition(object, 'Progressing').message.split('\n').exists(line, !line.contains('is not available (awaiting'))
    stallAfter: 30m
  # A change of configuration.
  - operation: Deploying
    expression: "!variables.available && variables.progressing && !variables.degraded"
    stallAfter: 30m
    outcomeExpression: variables.outcome

  # The operator does not report the next two combinations today. They are kept so that all KubeVirt operators have the same
  # operations.
  - operation: Reconciling
    expression: variables.available && variables.progressing && !variables.degraded
    stallAfter: 30m
    outcomeExpression: variables.outcome

  - operation: ReconcilingDegraded
    expression: variables.available && variables.progressing && variables.degraded
    stallAfter: 30m
    outcomeExpression: variables.outcome

  - operation: Healing
    class: Failing
    expression: "!variables.available && variables.progressing && variables.degraded"

  - operation: Failing
    class: Failing
    expression: variables.failing

  - operation: Degraded
    class: Failing
    expression: variables.available && !variables.progressing && variables.degraded

  # By its conditions alone, an upgrade looks like Deploying.
  - operation: Upgrading
    expression: variables.outdated && !variables.failing
    supersedes: [Deploying, Reconciling, ReconcilingDegraded]
    clusterWide: true
    stallAfter: 1h
    startedExpression: "variables.progressing ? condition(object, 'Progressing').?lastTransitionTime : optional.none()"
    messageExpression: >-
      'Upgrading from ' + object.?status.?observedVersion.orValue('') + ' to ' + object.?status.?targetVersion.orValue('')
    outcomeExpression: variables.outcome

  - operation: Deleting
    expression: variables.deleting
    supersedes: [Deploying, Reconciling, ReconcilingDegraded, Healing, Failing, Degraded, Upgrading]
    clusterWide: true
    stallAfter: 30m
    startedExpression: object.metadata.?deletionTimestamp
