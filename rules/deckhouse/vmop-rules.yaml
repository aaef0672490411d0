# Each VirtualMachineOperation is one operation on a VM. The rules read its phase, because the condition Completed is also
# True for a superseded operation, and False for a failed one.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: vmop-rules
spec:
  component: deckhouse
  target: {group: virtualization.deckhouse.io, version: v1alpha2, resource: virtualmachineoperations}
  optional: true
  variables:
  - name: phase
    expression: object.?status.?phase.orValue('Pending')
  - name: type
    expression: object.?spec.?type.orValue('')
  # Version 1.9 marks a superseded operation as Completed with that reason. Version 1.10 has a phase for it.
  - name: outcome
    expression: >-
      variables.phase == 'Completed' ? (condition(object, 'Completed').reason == 'Superseded' ? 'Superseded' : 'Succeeded') :
      variables.phase in ['Superseded', 'Failed'] ? variables.phase : ''
  # The migration cannot get a target pod or its disks. NotConverging is left out, because such a migration is still copying.
  - name: noTarget
    expression: >-
      variables.phase == 'InProgress' && condition(object, 'Completed').reason in ['TargetUnschedulable', 'TargetDiskError']
  # Deckhouse embeds KubeVirt under different kind names. The instance has the VM's name, and owns both pods of a migration.
  podsExpression: "{'owner': {'kind': 'InternalVirtualizationVirtualMachineInstance', 'name': object.?spec.?virtualMachineName}}"
  # The guard vmop-supersede reads these labels to decide which newer operation may supersede this one.
  labelExpressions:
  - key: deckhouse.ifo.kubevirt.io/type
    expression: variables.type
  - key: deckhouse.ifo.kubevirt.io/force
    expression: string(object.?spec.?force.orValue(false))
  parentExpression: >-
    object.?spec.?virtualMachineName.optMap(name,
    {'group': 'virtualization.deckhouse.io', 'kind': 'VirtualMachine', 'name': name})
  messageExpression: >-
    [condition(object, 'Completed').message, condition(object, 'Completed').reason].filter(m, m != '')[?0]
  # A string such as 42%, on migrations only.
  progressExpression: object.?status.?progress.orValue('').findAll('^[0-9]+')[?0].optMap(percent, int(percent))
  outcomeExpression: variables.outcome
  rules:
  - operation: Pending
    class: Waiting
    expression: >-
      variables.phase == 'Pending' &&
      condition(object, 'Completed').reason in ['QuotaExceeded', 'WaitingForVirtualMachineToBeReadyToMigrate']
  # Any other Pending operation can begin at any moment, and a running migration can return to Pending, so it is Working.
  - operation: Pending
    expression: variables.phase == 'Pending'
    stallAfter: 1h
    outcomeExpression: "variables.phase == 'InProgress' ? 'Succeeded' : variables.outcome"

  - operation: Starting
    expression: variables.phase == 'InProgress' && variables.type == 'Start'
    stallAfter: 10m

  - operation: Stopping
    expression: variables.phase == 'InProgress' && variables.type == 'Stop'
    stallAfter: 10m

  - operation: Restarting
    expression: variables.phase == 'InProgress' && variables.type == 'Restart'
    stallAfter: 15m

  - operation: Migrating
    class: Failing
    expression: variables.noTarget && variables.type == 'Migrate'
    stallAfter: 1h
  - operation: Migrating
    expression: variables.phase == 'InProgress' && variables.type == 'Migrate'
    stallAfter: 1h

  - operation: Evicting
    class: Failing
    expression: variables.noTarget && variables.type == 'Evict'
    stallAfter: 1h
  - operation: Evicting
    expression: variables.phase == 'InProgress' && variables.type == 'Evict'
    stallAfter: 1h

  - operation: Restoring
    expression: variables.phase == 'InProgress' && variables.type == 'Restore'
    stallAfter: 1h

  - operation: Cloning
    expression: variables.phase == 'InProgress' && variables.type == 'Clone'
    stallAfter: 1h

  # A type that a later release adds is also Working.
  - operation: InProgress
    expression: >-
      variables.phase == 'InProgress' &&
      !(variables.type in ['Start', 'Stop', 'Restart', 'Migrate', 'Evict', 'Restore', 'Clone'])
    stallAfter: 1h

  # The operation object is being deleted, not the VM.
  - operation: Terminating
    expression: variables.phase == 'Terminating'
    supersedes: [Pending, Starting, Stopping, Restarting, Migrating, Evicting, Restoring, Cloning, InProgress]
    stallAfter: 10m
    startedExpression: object.metadata.?deletionTimestamp
