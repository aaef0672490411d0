# The instance is the only KubeVirt object that names the nodes of a start or a migration while it runs.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: vmi-rules
spec:
  component: kubevirt
  target: {group: kubevirt.io, version: v1, resource: virtualmachineinstances}
  optional: true
  variables:
  - name: phase
    expression: object.?status.?phase.orValue('Pending')
  # A finished instance can stay around, with whatever conditions it had last.
  - name: live
    expression: "!(variables.phase in ['Succeeded', 'Failed'])"
  - name: starting
    expression: variables.phase in ['Pending', 'Scheduling', 'Scheduled']
  - name: unschedulable
    expression: >-
      condition(object, 'PodScheduled').status == 'False' && condition(object, 'PodScheduled').reason == 'Unschedulable'
  # A refused pod, a missing claim or image, or a guest that cannot be defined. KubeVirt retries for ever, and the phase
  # stays. It uses the same condition while it waits for the claim that holds a guest's TPM or firmware state.
  - name: cannotStart
    expression: >-
      condition(object, 'Synchronized').status == 'False' && condition(object, 'Synchronized').reason != 'BackendStorageNotReady'
  # migrationState remains after a migration ends. It is also ignored if it has no UID, target or start time.
  - name: migration
    expression: object.?status.?migrationState
  - name: migrating
    expression: >-
      variables.live &&
      (has(object.status.migrationState.migrationUid) || has(object.status.migrationState.targetNode) ||
      has(object.status.migrationState.startTimestamp)) &&
      !has(object.status.migrationState.endTimestamp) &&
      !variables.migration.?completed.orValue(false) && !variables.migration.?failed.orValue(false)
  - name: cannotMigrate
    expression: variables.live && !variables.migrating && condition(object, 'LiveMigratable').status == 'False'
  # An attached disk keeps its hotplugVolume field, possibly as an empty object.
  - name: hotplugged
    expression: object.?status.?volumeStatus.orValue([]).filter(v, has(v.hotplugVolume))
  - name: movingDisks
    expression: >-
      variables.hotplugged.filter(v, v.?phase.orValue('') in
      ['Pending', 'Bound', 'AttachedToNode', 'MountedToPod', 'Detaching', 'UnMountedFromPod'])
  - name: wantedDisks
    expression: object.?spec.?volumes.orValue([]).map(v, v.?name) + object.?spec.?utilityVolumes.orValue([]).map(v, v.?name)
  # A disk that is added again while it is detaching stays in the detaching phases indefinitely.
  - name: stuckDisks
    expression: >-
      variables.movingDisks.filter(v, v.?reason.orValue('') == 'FailedPvcNotFound' ||
      (v.?phase.orValue('') in ['Detaching', 'UnMountedFromPod'] && v.?name in variables.wantedDisks))
  - name: diskPhases
    expression: object.?status.?volumeStatus.orValue([]).map(v, v.?phase.orValue(''))
  # backupStatus remains after the backup ends.
  - name: backup
    expression: object.?status.?changedBlockTracking.?backupStatus
  # A refused memory change leaves its condition False. A change that does not fit the pod removes the condition, as a
  # successful one does, so the sizes are compared.
  - name: memoryOutcome
    expression: >-
      condition(object, 'HotMemoryChange').status == 'False' ? 'Failed' :
      condition(object, 'HotMemoryChange').status == 'True' ? '' :
      object.?status.?memory.?guestRequested.optFlatMap(got, object.?spec.?domain.?memory.?guest.optMap(want,
      quantity(string(got)).compareTo(quantity(string(want))) == 0 ? 'Succeeded' : 'Failed')).orValue('')
  # A node name is empty until the instance, or the target of its migration, has been scheduled. Until then, its pods give the nodes.
  - name: nodes
    expression: >-
      variables.migrating ?
      [variables.migration.?sourceNode.or(object.?status.?nodeName).orValue(''), variables.migration.?targetNode.orValue('')] :
      [object.?status.?nodeName.orValue('')]
  nodesExpression: variables.nodes.filter(node, node != '')
  podsExpression: "'' in variables.nodes ? [{'owner': {'kind': 'VirtualMachineInstance', 'name': object.metadata.name}}] : []"
  messageExpression: >-
    [condition(object, 'Synchronized').message, condition(object, 'PodScheduled').message,
    condition(object, 'Ready').message, object.?status.?reason.orValue('')].filter(m, m != '')[?0]
  stallAfter: 10m
  rules:
  - operation: Pending
    class: Failing
    expression: variables.phase == 'Pending' && variables.cannotStart
    startedExpression: object.metadata.?creationTimestamp
  - operation: Pending
    class: Waiting
    expression: variables.phase == 'Pending' && variables.unschedulable
    startedExpression: object.metadata.?creationTimestamp
  - operation: Pending
    expression: variables.phase == 'Pending'
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: >-
      variables.phase in ['Scheduling', 'Scheduled', 'Running'] ? 'Succeeded' : variables.phase == 'Failed' ? 'Failed' : ''

  # A volume that binds on first use is filled before the instance's own pod is made.
  - operation: Provisioning
    expression: variables.live && condition(object, 'Provisioning').status == 'True'
    stallAfter: 2h
    outcomeExpression: >-
      variables.phase in ['Scheduling', 'Scheduled', 'Running'] ? 'Succeeded' : variables.phase == 'Failed' ? 'Failed' : ''

  - operation: Scheduling
    class: Failing
    expression: variables.phase == 'Scheduling' && variables.cannotStart
  - operation: Scheduling
    class: Waiting
    expression: variables.phase == 'Scheduling' && variables.unschedulable
  - operation: Scheduling
    expression: variables.phase == 'Scheduling'
    outcomeExpression: >-
      variables.phase in ['Scheduled', 'Running'] ? 'Succeeded' : variables.phase == 'Failed' ? 'Failed' : ''

  - operation: Scheduled
    class: Failing
    expression: variables.phase == 'Scheduled' && variables.cannotStart
  - operation: Scheduled
    expression: variables.phase == 'Scheduled'
    outcomeExpression: "variables.phase == 'Running' ? 'Succeeded' : variables.phase == 'Failed' ? 'Failed' : ''"

  # Pending, Scheduling and Scheduled as one operation. Enable it in their place, or a start counts twice.
  - operation: Starting
    disabled: true
    class: Failing
    expression: variables.starting && variables.cannotStart
    startedExpression: object.metadata.?creationTimestamp
  - operation: Starting
    disabled: true
    class: Waiting
    expression: variables.starting && variables.unschedulable
    startedExpression: object.metadata.?creationTimestamp
  - operation: Starting
    disabled: true
    expression: variables.starting
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: "variables.phase == 'Running' ? 'Succeeded' : variables.phase == 'Failed' ? 'Failed' : ''"

  # Disabled, because it would keep one IFO for every running VM.
  - operation: Running
    disabled: true
    class: Steady
    expression: variables.phase == 'Running'
    stallAfter: 0s

  # The receiving end of a migration from another cluster or namespace, until the source shows up.
  - operation: WaitingForSync
    class: Waiting
    expression: variables.phase == 'WaitingForSync'
    stallAfter: 0s

  - operation: Evacuating
    class: Waiting
    expression: variables.live && object.?status.?evacuationNodeName.orValue('') != ''
    stallAfter: 1h
    messageExpression: "'Asked to leave ' + object.?status.?evacuationNodeName.orValue('')"

  # `completed` is true after a failed or cancelled migration too, so those are tested first.
  - operation: LiveMigrating
    expression: variables.migrating
    stallAfter: 1h
    messageExpression: variables.migration.?targetNode.optMap(node, 'Migrating to ' + node)
    startedExpression: variables.migration.?startTimestamp
    outcomeExpression: >-
      variables.migration.?failed.orValue(false) || variables.migration.?abortStatus.orValue('') == 'Succeeded' ? 'Failed' :
      variables.migration.?completed.orValue(false) ? 'Succeeded' :
      variables.phase == 'Failed' ? 'Failed' : ''

  - operation: VolumeMigration
    expression: variables.live && condition(object, 'VolumesChange').status == 'True'
    stallAfter: 6h
    startedExpression: condition(object, 'VolumesChange').?lastTransitionTime

  # CPU and memory changes are carried out by a live migration, so they overlap LiveMigrating. On an instance that cannot
  # migrate they wait for a restart. The CPU condition goes away whether or not the change worked; the topology tells which.
  - operation: VCPUChange
    class: Waiting
    expression: variables.cannotMigrate && condition(object, 'HotVCPUChange').status == 'True'
    stallAfter: 1h
    startedExpression: condition(object, 'HotVCPUChange').?lastTransitionTime
  - operation: VCPUChange
    expression: variables.live && condition(object, 'HotVCPUChange').status == 'True'
    stallAfter: 1h
    startedExpression: condition(object, 'HotVCPUChange').?lastTransitionTime
    outcomeExpression: >-
      condition(object, 'HotVCPUChange').status == 'True' ? '' :
      object.?status.?currentCPUTopology.?sockets.optFlatMap(got, object.?spec.?domain.?cpu.?sockets.optMap(want,
      got == want ? 'Succeeded' : 'Failed')).orValue('')

  - operation: MemoryChange
    class: Waiting
    expression: variables.cannotMigrate && condition(object, 'HotMemoryChange').status == 'True'
    stallAfter: 1h
    startedExpression: condition(object, 'HotMemoryChange').?lastTransitionTime
  - operation: MemoryChange
    expression: variables.live && condition(object, 'HotMemoryChange').status == 'True'
    stallAfter: 1h
    startedExpression: condition(object, 'HotMemoryChange').?lastTransitionTime
    outcomeExpression: variables.memoryOutcome

  # Another name for MemoryChange. Enable one or the other.
  - operation: MemoryHotPlug
    disabled: true
    class: Waiting
    expression: variables.cannotMigrate && condition(object, 'HotMemoryChange').status == 'True'
    stallAfter: 1h
    startedExpression: condition(object, 'HotMemoryChange').?lastTransitionTime
  - operation: MemoryHotPlug
    disabled: true
    expression: variables.live && condition(object, 'HotMemoryChange').status == 'True'
    stallAfter: 1h
    startedExpression: condition(object, 'HotMemoryChange').?lastTransitionTime
    outcomeExpression: variables.memoryOutcome

  # An attach ends with the disk Ready, a detach with its entry gone.
  - operation: DiskHotplug
    expression: variables.live && variables.movingDisks.size() > variables.stuckDisks.size()
    messageExpression: >-
      variables.movingDisks.map(v, v.?name.orValue('') + ': ' + v.?message.or(v.?phase).orValue('')).join('; ')
    outcomeExpression: >-
      variables.phase == 'Running' &&
      !variables.hotplugged.exists(v, v.?phase.orValue('') != 'Ready' && !v.?phase.orValue('').startsWith('MemoryDump')) ?
      'Succeeded' : ''
  - operation: DiskHotplug
    class: Failing
    expression: variables.live && variables.stuckDisks.size() > 0
    messageExpression: >-
      variables.stuckDisks.map(v, v.?name.orValue('') + ' is stuck: ' + v.?message.or(v.?phase).orValue('')).join('; ')

  # The launcher writes the guest's memory to a hotplugged claim.
  - operation: MemoryDump
    expression: variables.live && 'MemoryDumpInProgress' in variables.diskPhases
    stallAfter: 1h
    messageExpression: "'Writing guest memory to a claim'"
    startedExpression: >-
      object.?status.?volumeStatus.orValue([]).filter(v, v.?phase.orValue('') == 'MemoryDumpInProgress')
      [?0].?memoryDumpVolume.?startTimestamp
    outcomeExpression: >-
      'MemoryDumpCompleted' in variables.diskPhases ? 'Succeeded' :
      'MemoryDumpFailed' in variables.diskPhases || variables.phase == 'Failed' ? 'Failed' : ''

  # A VirtualMachineBackup runs in the launcher, and the migration that a drain asks for aborts it.
  - operation: BackingUp
    expression: >-
      variables.live && variables.backup.hasValue() && !variables.backup.?endTimestamp.hasValue() &&
      !variables.backup.?completed.orValue(false) && !variables.backup.?failed.orValue(false)
    stallAfter: 4h
    messageExpression: variables.backup.?backupName.optMap(name, 'Taking backup ' + name)
    startedExpression: variables.backup.?startTimestamp
    outcomeExpression: >-
      variables.backup.?failed.orValue(false) ? 'Failed' : variables.backup.?completed.orValue(false) ? 'Succeeded' :
      variables.phase == 'Failed' ? 'Failed' : ''

  - operation: Stopping
    expression: variables.live && has(object.metadata.deletionTimestamp)
    supersedes: [Pending, Provisioning, Scheduling, Scheduled, Starting, Running, WaitingForSync, Evacuating,
      LiveMigrating, VolumeMigration, VCPUChange, MemoryChange, MemoryHotPlug, DiskHotplug, MemoryDump, BackingUp]
    startedExpression: object.metadata.?deletionTimestamp
    outcomeExpression: "variables.live ? '' : variables.phase"
