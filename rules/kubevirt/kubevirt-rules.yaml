# The KubeVirt installation itself. Its phase stays Deployed through an upgrade.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: kubevirt-rules
spec:
  component: kubevirt
  target: {group: kubevirt.io, version: v1, resource: kubevirts}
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
  - name: outdatedInstances
    expression: object.?status.?outdatedVirtualMachineInstanceWorkloads.orValue(0)
  # KubeVirt moves outdated instances only when it is given a method.
  - name: movingInstances
    expression: >-
      variables.outdatedInstances > 0 &&
      object.?spec.?workloadUpdateStrategy.?workloadUpdateMethods.orValue([]).size() > 0
  # Deployment IDs also catch an update that keeps the version number.
  - name: outdated
    expression: >-
      (has(object.status.observedDeploymentID) && has(object.status.targetDeploymentID) &&
      object.status.observedDeploymentID != object.status.targetDeploymentID) ||
      (has(object.status.observedKubeVirtVersion) && has(object.status.targetKubeVirtVersion) &&
      object.status.observedKubeVirtVersion != object.status.targetKubeVirtVersion)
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
  # Rules for real changes to the installation set clusterWide. Each outdated instance that is being moved has an operation
  # of its own, on its nodes.
  nodesExpression: "[]"
  messageExpression: >-
    [variables.degraded ? condition(object, 'Degraded').message : '', condition(object, 'Progressing').message,
    condition(object, 'Available').message].filter(m, m != '')[?0]
  rules:
  # The first install.
  - operation: Deploying
    expression: >-
      variables.phase in ['', 'Deploying'] && !variables.available && !variables.degraded &&
      !has(object.status.observedDeploymentID)
    clusterWide: true
    stallAfter: 30m
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: variables.outcome
  # Nothing new is being installed, but a component is unready, as virt-handler is for as long as any node is down.
  - operation: Deploying
    class: Waiting
    expression: variables.phase == 'Deployed' && !variables.available && variables.progressing && !variables.degraded
    stallAfter: 30m
  # The end of the first install, while the pods start.
  - operation: Deploying
    expression: "!variables.available && variables.progressing && !variables.degraded"
    stallAfter: 30m
    outcomeExpression: variables.outcome

  # KubeVirt does not report this combination today. It is kept so that all KubeVirt operators have the same operations.
  - operation: Reconciling
    expression: variables.available && variables.progressing && !variables.degraded
    stallAfter: 30m
    outcomeExpression: variables.outcome

  # Every normal update sets Degraded, so this is not a fault. A node reboot does not cause it.
  - operation: ReconcilingDegraded
    expression: variables.available && variables.progressing && variables.degraded
    clusterWide: true
    stallAfter: 30m
    startedExpression: "variables.progressing ? condition(object, 'Progressing').?lastTransitionTime : optional.none()"
    outcomeExpression: variables.outcome

  # KubeVirt does not report this combination today. It is kept so that all KubeVirt operators have the same operations.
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
    expression: variables.outdated && !variables.failing
    supersedes: [Deploying, Reconciling, ReconcilingDegraded]
    clusterWide: true
    stallAfter: 1h
    startedExpression: "variables.progressing ? condition(object, 'Progressing').?lastTransitionTime : optional.none()"
    messageExpression: object.?status.?targetKubeVirtVersion.optMap(version, 'Rolling out ' + version)
    outcomeExpression: variables.outcome

  # This is not cluster-wide, because the count also includes instances that are waiting for a hotplug. If the only method is
  # LiveMigrate, an instance that cannot migrate keeps this Active until it is restarted. The object does not show that, but
  # the operation stalls.
  - operation: UpdateRollingOut
    expression: variables.movingInstances
    stallAfter: 6h
    messageExpression: "'Instances left to update: ' + string(variables.outdatedInstances)"
    outcomeExpression: "object.?status.?outdatedVirtualMachineInstanceWorkloads == optional.of(0) ? 'Succeeded' : ''"
  - operation: UpdateRollingOut
    class: Waiting
    expression: variables.outdatedInstances > 0
    messageExpression: "'Instances that need a restart to update: ' + string(variables.outdatedInstances)"

  # A normal removal sets the same conditions as Failing, so Deleting supersedes it.
  - operation: Deleting
    expression: variables.deleting
    supersedes: [Deploying, Reconciling, ReconcilingDegraded, Healing, Failing, Degraded, Upgrading, UpdateRollingOut]
    clusterWide: true
    stallAfter: 30m
    startedExpression: object.metadata.?deletionTimestamp
