# A VirtualMachine reports one state at a time. It also mirrors the conditions of its
# instance; those are left to vmi-rules, so that a hotplug counts once.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: vm-lifecycle-rules
spec:
  component: kubevirt
  target: {group: kubevirt.io, version: v1, resource: virtualmachines}
  optional: true
  variables:
  - name: state
    expression: object.?status.?printableStatus.orValue('Stopped')
  - name: askedToRun
    expression: >-
      object.?spec.?running.orValue(false) || object.?spec.?runStrategy.orValue('') == 'Always' ||
      object.?status.?stateChangeRequests.orValue([]).exists(r, r.?action.orValue('') == 'Start')
  - name: cannotStart
    expression: >-
      variables.state in ['CrashLoopBackOff', 'ErrorUnschedulable', 'ErrImagePull', 'ImagePullBackOff',
      'ErrorPvcNotFound', 'DataVolumeError']
  # Faults that printableStatus does not show: a claim, instance or pod that is refused, a guest that cannot be defined, and
  # volumes that a lost migration left half copied. BackendStorageNotReady is not a fault: the instance is only waiting for
  # the claim that stores its TPM or firmware state.
  - name: faults
    expression: >-
      [condition(object, 'Failure'), condition(object, 'ManualRecoveryRequired')].filter(c, c.status == 'True') +
      [condition(object, 'Synchronized')].filter(c, c.status == 'False' && c.reason != 'BackendStorageNotReady')
  # A new VM reads Stopped until the controller reaches it, and so does one in the middle of a restart.
  - name: starting
    expression: >-
      variables.state == 'Starting' ||
      (variables.state == 'Stopped' && variables.askedToRun && !object.?status.?ready.orValue(false))
  messageExpression: >-
    (variables.faults.map(c, c.message != '' ? c.message : c.reason) + [condition(object, 'Ready').message])
    .filter(m, m != '')[?0]
  # A VM's instance has the same name, and owns the launcher pod: two of them during a migration.
  podsExpression: "{'owner': {'kind': 'VirtualMachineInstance', 'name': object.metadata.name}}"
  rules:
  - operation: Provisioning
    class: Failing
    expression: variables.state == 'Provisioning' && variables.faults.size() > 0
  # A VM shows this for as long as a disk awaits an upload. Work on its other disks shows on their DataVolumes.
  - operation: Provisioning
    class: Waiting
    expression: >-
      variables.state == 'Provisioning' &&
      object.?spec.?dataVolumeTemplates.orValue([]).exists(t, has(t.spec.source.upload))
  - operation: Provisioning
    expression: variables.state == 'Provisioning'
    stallAfter: 2h
    outcomeExpression: >-
      variables.state in ['Starting', 'Running'] ? 'Succeeded' :
      variables.state in ['DataVolumeError', 'ErrorPvcNotFound'] ? 'Failed' : ''

  - operation: WaitingForVolumeBinding
    class: Waiting
    expression: variables.state == 'WaitingForVolumeBinding'
    outcomeExpression: "variables.state in ['Starting', 'Running'] ? 'Succeeded' : ''"

  - operation: WaitingForReceiver
    class: Waiting
    expression: variables.state == 'WaitingForReceiver'
    outcomeExpression: "variables.state in ['Migrating', 'Running'] ? 'Succeeded' : ''"

  - operation: Starting
    class: Failing
    expression: variables.starting && variables.faults.size() > 0
  - operation: Starting
    expression: variables.starting
    stallAfter: 10m
    outcomeExpression: >-
      variables.state in ['Running', 'Paused'] ? 'Succeeded' : variables.cannotStart ? 'Failed' : ''

  # Without this, a start that gets stuck would look like one that has finished.
  - operation: StartFailing
    class: Failing
    expression: variables.cannotStart
    messageExpression: >-
      [variables.state, condition(object, 'Failure').message, condition(object, 'PodScheduled').message]
      .filter(m, m != '').join(': ')

  # This state covers only the transfer. The VM returns to Running whether or not that worked, so there is no outcome here:
  # see vmi-rules and vmim-rules.
  - operation: Migrating
    expression: variables.state == 'Migrating'
    stallAfter: 1h

  - operation: Stopping
    expression: variables.state == 'Stopping'
    supersedes: [Starting, StartFailing, Migrating]
    stallAfter: 10m
    outcomeExpression: "variables.state in ['Stopped', 'Starting'] ? 'Succeeded' : ''"

  - operation: Terminating
    expression: variables.state == 'Terminating' || has(object.metadata.deletionTimestamp)
    supersedes: [Provisioning, WaitingForVolumeBinding, WaitingForReceiver, Starting, StartFailing, Migrating, Stopping]
    stallAfter: 10m
    startedExpression: object.metadata.?deletionTimestamp

  - operation: Snapshotting
    expression: has(object.status.snapshotInProgress)
    stallAfter: 15m
    messageExpression: "'Taking snapshot ' + object.?status.?snapshotInProgress.orValue('')"

  - operation: Restoring
    expression: has(object.status.restoreInProgress)
    stallAfter: 30m
    messageExpression: "'Running restore ' + object.?status.?restoreInProgress.orValue('')"
