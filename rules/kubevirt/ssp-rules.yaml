# The installation of the Scheduling, Scale and Performance operator, which is Degraded whenever it is at work.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: ssp-rules
spec:
  component: kubevirt
  target: {group: ssp.kubevirt.io, version: v1beta3, resource: ssps}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: hco-stack
    ifo.kubevirt.io/correlation-role: child
  variables:
  - name: phase
    expression: object.?status.?phase.orValue('')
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
  - name: upgrading
    expression: variables.phase == 'Deploying' && variables.outdated
  - name: installed
    expression: has(object.status.observedVersion)
  - name: failing
    expression: "!variables.available && !variables.progressing && variables.degraded"
  - name: deleting
    expression: variables.phase == 'Deleting' || has(object.metadata.deletionTimestamp)
  - name: outcome
    expression: >-
      variables.deleting ? '' :
      variables.failing ? 'Failed' :
      variables.available && !variables.progressing && !variables.degraded &&
      variables.phase == 'Deployed' ? 'Succeeded' : ''
  # States that only reflect pod readiness block no node: rebooting one node causes them, and that must not block the others.
  # Rules for real changes to the installation set clusterWide. An upgrade replaces pods through Deployments, and the generic
  # pack blocks the nodes of those rollouts.
  nodesExpression: "[]"
  messageExpression: >-
    [variables.degraded ? condition(object, 'Degraded').message : '', condition(object, 'Progressing').message,
    condition(object, 'Available').message].filter(m, m != '')[?0]
  rules:
  # The first install, Degraded or not.
  - operation: Deploying
    expression: >-
      !variables.installed && !variables.available && (variables.phase in ['', 'Deploying'] || variables.progressing)
    clusterWide: true
    stallAfter: 30m
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: variables.outcome
  - operation: Deploying
    expression: "!variables.available && variables.progressing && !variables.degraded"
    stallAfter: 30m
    outcomeExpression: variables.outcome

  # SSP does not report this combination today. It is kept so that all KubeVirt operators have the same operations.
  - operation: Reconciling
    expression: variables.available && variables.progressing && !variables.degraded
    stallAfter: 30m
    outcomeExpression: variables.outcome

  # Some replicas are missing.
  - operation: ReconcilingDegraded
    expression: variables.available && variables.progressing && variables.degraded
    stallAfter: 30m
    outcomeExpression: variables.outcome

  # An ordinary change of spec looks just like an error that is being retried, so this counts as work.
  - operation: Healing
    expression: variables.installed && !variables.available && variables.progressing && variables.degraded
    stallAfter: 30m
    outcomeExpression: variables.outcome

  - operation: Failing
    class: Failing
    expression: variables.failing

  - operation: Degraded
    class: Failing
    expression: variables.available && !variables.progressing && variables.degraded

  # There is no Upgrading phase. targetVersion is refreshed only with the spec, so a mismatch alone can last indefinitely. An
  # unready pod can then look like an upgrade, which is why this one is not cluster-wide.
  - operation: Upgrading
    expression: variables.upgrading
    supersedes: [Deploying, Reconciling, ReconcilingDegraded, Healing]
    stallAfter: 1h
    messageExpression: >-
      'Upgrading from ' + object.?status.?observedVersion.orValue('') + ' to ' + object.?status.?targetVersion.orValue('')
    outcomeExpression: variables.outcome

  # The rest of the status is not updated while it is paused.
  - operation: Paused
    class: Waiting
    expression: object.?status.?paused.orValue(false)
    supersedes: [Deploying, Reconciling, ReconcilingDegraded, Healing, Failing, Degraded, Upgrading]
    messageExpression: "'Paused by the annotation kubevirt.io/operator.paused'"

  - operation: Deleting
    expression: variables.deleting
    supersedes: [Deploying, Reconciling, ReconcilingDegraded, Healing, Failing, Degraded, Upgrading, Paused]
    clusterWide: true
    stallAfter: 30m
    startedExpression: object.metadata.?deletionTimestamp
