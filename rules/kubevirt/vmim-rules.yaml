# One operation per phase, so that exactly one is in flight from a migration's creation to its end.
# Each succeeds when a later phase is reached. Finished migrations are kept, and match nothing.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: vmim-rules
spec:
  component: kubevirt
  target: {group: kubevirt.io, version: v1, resource: virtualmachineinstancemigrations}
  optional: true
  variables:
  - name: phase
    expression: object.?status.?phase.orValue('Pending')
  - name: finished
    expression: variables.phase in ['Succeeded', 'Failed']
  - name: failure
    expression: "variables.phase == 'Failed' ? 'Failed' : ''"
  - name: blockers
    expression: >-
      object.?status.?conditions.orValue([]).filter(c, c.?status.orValue('') == 'True' && c.?type.orValue('') in
      ['migrationRejectedByResourceQuota', 'migrationBlockedByUtilityVolumes', 'migrationBlockedByBackup',
      'decentralizedMigrationBlocked'])
  # KubeVirt mostly fills these in once the migration is over. Until then, the instance's pods show the source and the target.
  - name: nodes
    expression: >-
      [object.?status.?migrationState.?sourceNode.orValue(''), object.?status.?migrationState.?targetNode.orValue('')]
  nodesExpression: variables.nodes.filter(node, node != '')
  podsExpression: "'' in variables.nodes ? [{'owner': {'kind': 'VirtualMachineInstance', 'name': object.?spec.?vmiName}}] : []"
  # There is no ownerReference.
  parentExpression: >-
    object.?spec.?vmiName.optMap(name, {'group': 'kubevirt.io', 'kind': 'VirtualMachineInstance', 'name': name})
  messageExpression: >-
    variables.blockers.size() > 0 ? variables.blockers[0].?message.or(variables.blockers[0].?type).orValue('') :
    'kubevirt.io/evacuationMigration' in object.metadata.?annotations.orValue({}) ? 'Requested by a node drain' :
    'kubevirt.io/workloadUpdateMigration' in object.metadata.?annotations.orValue({}) ? 'Requested by a workload update' : ''
  startedExpression: >-
    object.?status.?phaseTransitionTimestamps.orValue([]).filter(t, t.?phase.orValue('') == variables.phase)
    [?0].?phaseTransitionTimestamp
  stallAfter: 15m
  rules:
  - operation: Pending
    class: Waiting
    expression: variables.phase == 'Pending' && variables.blockers.size() > 0
  # A queued migration starts the moment a slot is free, so it counts as work.
  - operation: Pending
    expression: variables.phase == 'Pending'
    stallAfter: 1h
    outcomeExpression: >-
      variables.phase in ['Scheduling', 'Scheduled', 'PreparingTarget', 'TargetReady', 'Running', 'Succeeded'] ?
      'Succeeded' : variables.failure

  # These two phases occur only between clusters or namespaces, with spec.receive or spec.sendTo.
  - operation: WaitingForSync
    class: Waiting
    expression: variables.phase == 'WaitingForSync'
    stallAfter: 0s
    outcomeExpression: "variables.phase == 'WaitingForSync' ? '' : variables.phase == 'Failed' ? 'Failed' : 'Succeeded'"

  - operation: Synchronizing
    expression: variables.phase == 'Synchronizing'
    outcomeExpression: >-
      variables.phase in ['Scheduling', 'Scheduled', 'PreparingTarget', 'TargetReady', 'Running', 'Succeeded'] ?
      'Succeeded' : variables.failure

  - operation: Scheduling
    expression: variables.phase == 'Scheduling'
    outcomeExpression: >-
      variables.phase in ['Scheduled', 'PreparingTarget', 'TargetReady', 'Running', 'Succeeded'] ?
      'Succeeded' : variables.failure

  - operation: Scheduled
    expression: variables.phase == 'Scheduled'
    outcomeExpression: >-
      variables.phase in ['PreparingTarget', 'TargetReady', 'Running', 'Succeeded'] ? 'Succeeded' : variables.failure

  - operation: PreparingTarget
    expression: variables.phase == 'PreparingTarget'
    outcomeExpression: "variables.phase in ['TargetReady', 'Running', 'Succeeded'] ? 'Succeeded' : variables.failure"

  - operation: TargetReady
    expression: variables.phase == 'TargetReady'
    outcomeExpression: "variables.phase in ['Running', 'Succeeded'] ? 'Succeeded' : variables.failure"

  # Phase Running, and any phase that a later KubeVirt adds: a migration that has not ended is in flight.
  - operation: Running
    expression: >-
      !variables.finished && !(variables.phase in
      ['Pending', 'WaitingForSync', 'Synchronizing', 'Scheduling', 'Scheduled', 'PreparingTarget', 'TargetReady'])
    stallAfter: 1h
    outcomeExpression: "variables.finished ? variables.phase : ''"

  # A cancelled migration ends in phase Failed. One that ends in Succeeded was cancelled too late.
  - operation: Aborting
    expression: >-
      !variables.finished &&
      (has(object.metadata.deletionTimestamp) || condition(object, 'migrationAbortRequested').status == 'True')
    supersedes: [Pending, WaitingForSync, Synchronizing, Scheduling, Scheduled, PreparingTarget, TargetReady, Running]
    startedExpression: object.metadata.?deletionTimestamp
    outcomeExpression: >-
      variables.phase == 'Succeeded' ? 'Failed' :
      object.?status.?migrationState.?abortStatus.orValue('') == 'Succeeded' ? 'Succeeded' : ''
