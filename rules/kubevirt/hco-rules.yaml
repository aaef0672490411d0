# The HyperConverged resource sums up the conditions of the operators that it installs. Only the KubeVirt object has an
# ownerReference to it, so correlation labels group the others.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: hco-rules
spec:
  component: kubevirt
  target: {group: hco.kubevirt.io, version: v1beta1, resource: hyperconvergeds}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: hco-stack
    ifo.kubevirt.io/correlation-role: root
  variables:
  - name: available
    expression: condition(object, 'Available').status == 'True'
  - name: progressing
    expression: condition(object, 'Progressing').status == 'True'
  - name: degraded
    expression: condition(object, 'Degraded').status == 'True'
  # After a reconcile error the three usual conditions can all be Unknown.
  - name: failing
    expression: >-
      condition(object, 'ReconcileComplete').status == 'False' ||
      (!variables.available && !variables.progressing && variables.degraded)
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
    [condition(object, 'ReconcileComplete').status == 'False' ? condition(object, 'ReconcileComplete').message : '',
    variables.degraded ? condition(object, 'Degraded').message : '', condition(object, 'Progressing').message,
    condition(object, 'Available').message].filter(m, m != '')[?0]
  rules:
  # Either an install, or one of the operators is unavailable. That operator's own object shows which.
  - operation: Deploying
    expression: >-
      !has(object.status.conditions) ||
      (!variables.available && variables.progressing && !variables.degraded)
    stallAfter: 30m
    outcomeExpression: variables.outcome

  - operation: Reconciling
    expression: variables.available && variables.progressing && !variables.degraded
    stallAfter: 30m
    outcomeExpression: variables.outcome

  - operation: ReconcilingDegraded
    expression: variables.available && variables.progressing && variables.degraded
    stallAfter: 30m
    outcomeExpression: variables.outcome

  # One operator is degraded and one is progressing. SSP is both during a normal install, so this is Working. A real fault
  # shows as Failing on that operator's own object.
  - operation: Healing
    expression: "!variables.available && variables.progressing && variables.degraded"
    stallAfter: 30m
    outcomeExpression: variables.outcome

  - operation: Failing
    class: Failing
    expression: variables.failing

  - operation: Degraded
    class: Failing
    expression: variables.available && !variables.progressing && variables.degraded

  - operation: Upgrading
    expression: variables.progressing && condition(object, 'Progressing').reason == 'HCOUpgrading'
    supersedes: [Deploying, Reconciling, ReconcilingDegraded, Healing]
    clusterWide: true
    stallAfter: 1h
    startedExpression: "variables.progressing ? condition(object, 'Progressing').?lastTransitionTime : optional.none()"
    outcomeExpression: variables.outcome

  - operation: Deleting
    expression: variables.deleting
    supersedes: [Deploying, Reconciling, ReconcilingDegraded, Healing, Failing, Degraded, Upgrading]
    clusterWide: true
    stallAfter: 30m
    startedExpression: object.metadata.?deletionTimestamp
