# The installation of the hostpath provisioner.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: hpp-rules
spec:
  component: kubevirt
  target: {group: hostpathprovisioner.kubevirt.io, version: v1beta1, resource: hostpathprovisioners}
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
  # Any unready DaemonSet pod sets these conditions, and so does a healthy upgrade while its pods roll.
  - name: failing
    expression: "!variables.outdated && !variables.available && !variables.progressing && variables.degraded"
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
  - operation: Deploying
    expression: >-
      !has(object.status.conditions) ||
      (!variables.available && variables.progressing && !variables.degraded)
    clusterWide: true
    stallAfter: 30m
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: variables.outcome

  # The provisioner does not report this combination today. It is kept so that all KubeVirt operators have the same operations.
  - operation: Reconciling
    expression: variables.available && variables.progressing && !variables.degraded
    stallAfter: 30m
    outcomeExpression: variables.outcome

  # An upgrade starts out Degraded.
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

  - operation: Upgrading
    expression: variables.outdated
    supersedes: [Deploying, Reconciling, ReconcilingDegraded]
    clusterWide: true
    stallAfter: 1h
    startedExpression: >-
      ['Progressing', 'Degraded'].map(name, condition(object, name)).filter(c, c.status == 'True')[?0].?lastTransitionTime
    messageExpression: >-
      'Upgrading from ' + object.?status.?observedVersion.orValue('') + ' to ' + object.?status.?targetVersion.orValue('')
    outcomeExpression: variables.outcome

  - operation: Deleting
    expression: variables.deleting
    supersedes: [Deploying, Reconciling, ReconcilingDegraded, Healing, Failing, Degraded, Upgrading]
    clusterWide: true
    stallAfter: 30m
    startedExpression: object.metadata.?deletionTimestamp
