# The installation of the Containerized Data Importer.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: cdi-rules
spec:
  component: kubevirt
  target: {group: cdi.kubevirt.io, version: v1beta1, resource: cdis}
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
  - name: failing
    expression: variables.phase == 'Error' || (!variables.available && !variables.progressing && variables.degraded)
  - name: deleting
    expression: variables.phase == 'Deleting' || has(object.metadata.deletionTimestamp)
  - name: outcome
    expression: >-
      variables.deleting ? '' :
      variables.failing ? 'Failed' :
      variables.available && !variables.progressing && !variables.degraded &&
      variables.phase == 'Deployed' ? 'Succeeded' : ''
  # States that only reflect pod readiness block no node: rebooting one node causes them, and that must not block the others.
  # Rules for real changes to the installation set clusterWide.
  nodesExpression: "[]"
  messageExpression: >-
    [variables.degraded ? condition(object, 'Degraded').message : '', condition(object, 'Progressing').message,
    condition(object, 'Available').message].filter(m, m != '')[?0]
  rules:
  - operation: Deploying
    expression: >-
      (variables.phase in ['', 'Deploying'] || variables.progressing) && !variables.available && !variables.degraded
    clusterWide: true
    stallAfter: 30m
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: variables.outcome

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

  # One of the Deployments is unready, which leaves CDI Available.
  - operation: Degraded
    class: Failing
    expression: variables.available && !variables.progressing && variables.degraded

  - operation: Upgrading
    expression: variables.phase == 'Upgrading'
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
