# One operation per phase of a DataVolume.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: datavolume-rules
spec:
  component: kubevirt
  target: {group: cdi.kubevirt.io, version: v1beta1, resource: datavolumes}
  optional: true
  variables:
  - name: phase
    expression: object.?status.?phase.orValue('Pending')
  - name: claimRefused
    expression: >-
      condition(object, 'Bound').reason in ['ErrExceededQuota', 'ErrClaimNotValid'] && condition(object, 'Running').status != 'True'
  # Most errors never reach phase Failed: a claim or a pod is refused, or the pod restarts, while the phase stays as it is. A
  # clone has two pods, and their reasons are joined with "and".
  - name: failing
    expression: >-
      variables.claimRefused ||
      condition(object, 'Running').reason.split(' and ').exists(reason, reason in ['ErrExceededQuota', 'ErrStartingPod',
      'Unschedulable', 'ImagePullFailed', 'ErrImagePull', 'ImagePullBackOff', 'CreateContainerConfigError']) ||
      (object.?status.?restartCount.orValue(0) > 0 && condition(object, 'Running').status == 'False' &&
      condition(object, 'Running').reason != 'Completed')
  # Progress is a string such as 45.20%, or N/A.
  - name: percent
    expression: object.?status.?progress.orValue('').find('^[0-9]+([.][0-9]+)?')
  - name: outcome
    expression: "variables.phase in ['Succeeded', 'Failed'] ? variables.phase : ''"
  # A populator or a clone writes to a temporary claim whose name the DataVolume does not show, and no label ties a pod to
  # its DataVolume. So all of CDI's worker pods in the namespace count. A clone also counts the source pods in its source's
  # namespace.
  - name: populated
    expression: object.metadata.?annotations[?'cdi.kubevirt.io/storage.usePopulator'].orValue('') != 'false'
  - name: workers
    expression: >-
      {'matchExpressions': [{'key': 'cdi.kubevirt.io', 'operator': 'In', 'values': ['importer', 'cdi-upload-server', 'cdi-populator-prep']}]}
  - name: sourceNamespace
    expression: >-
      object.?spec.?source.?pvc.?namespace.or(object.?spec.?source.?snapshot.?namespace).or(object.?spec.?sourceRef.?namespace)
      .or(object.metadata.?namespace)
  podsExpression: >-
    [{'claim': object.metadata.name}] + (variables.populated ? [{'selector': variables.workers}] : []) +
    (variables.phase == 'CloneInProgress' ?
    [{'selector': {'matchLabels': {'cdi.kubevirt.io': 'cdi-clone-source'}}, 'namespace': variables.sourceNamespace}] : [])
  messageExpression: "[condition(object, 'Running').message, condition(object, 'Bound').message].filter(m, m != '')[?0]"
  progressExpression: "variables.percent == '' ? optional.none() : optional.of(double(variables.percent))"
  outcomeExpression: variables.outcome
  stallAfter: 2h
  rules:
  - operation: Pending
    class: Failing
    expression: variables.phase == 'Pending' && variables.claimRefused
    stallAfter: 0s
  - operation: Pending
    class: Waiting
    expression: variables.phase == 'Pending'
    stallAfter: 0s

  # The disk of a VM that is never started stays in one of these two phases indefinitely.
  - operation: WaitForFirstConsumer
    class: Waiting
    expression: variables.phase == 'WaitForFirstConsumer'
    stallAfter: 0s
  - operation: PendingPopulation
    class: Waiting
    expression: variables.phase == 'PendingPopulation'
    stallAfter: 0s

  - operation: PVCBound
    class: Failing
    expression: variables.phase == 'PVCBound' && variables.failing
  - operation: PVCBound
    expression: variables.phase == 'PVCBound'
    stallAfter: 15m

  - operation: ImportScheduled
    class: Failing
    expression: variables.phase == 'ImportScheduled' && variables.failing
  - operation: ImportScheduled
    expression: variables.phase == 'ImportScheduled'
    stallAfter: 15m
    outcomeExpression: "variables.phase == 'ImportInProgress' ? 'Succeeded' : variables.outcome"

  - operation: ImportInProgress
    class: Failing
    expression: variables.phase == 'ImportInProgress' && variables.failing
  - operation: ImportInProgress
    expression: variables.phase == 'ImportInProgress'

  # Between the checkpoints of a multi-stage import.
  - operation: Paused
    class: Waiting
    expression: variables.phase == 'Paused'
    stallAfter: 0s

  - operation: CloneScheduled
    class: Failing
    expression: variables.phase == 'CloneScheduled' && variables.failing
  - operation: CloneScheduled
    expression: variables.phase == 'CloneScheduled'
    stallAfter: 15m
    outcomeExpression: "variables.phase == 'CloneInProgress' ? 'Succeeded' : variables.outcome"

  - operation: CloneInProgress
    class: Failing
    expression: variables.phase == 'CloneInProgress' && variables.failing
  - operation: CloneInProgress
    expression: variables.phase == 'CloneInProgress'

  - operation: SnapshotForSmartCloneInProgress
    expression: variables.phase == 'SnapshotForSmartCloneInProgress'
  - operation: CloneFromSnapshotSourceInProgress
    expression: variables.phase == 'CloneFromSnapshotSourceInProgress'
  - operation: CSICloneInProgress
    expression: variables.phase == 'CSICloneInProgress'
  - operation: PrepClaimInProgress
    expression: variables.phase == 'PrepClaimInProgress'
  - operation: RebindInProgress
    expression: variables.phase == 'RebindInProgress'

  # The API declares these three, but current CDI does not set them.
  - operation: SmartClonePVCInProgress
    expression: variables.phase == 'SmartClonePVCInProgress'
  - operation: ExpansionInProgress
    expression: variables.phase == 'ExpansionInProgress'
  - operation: NamespaceTransferInProgress
    expression: variables.phase == 'NamespaceTransferInProgress'

  - operation: UploadScheduled
    class: Failing
    expression: variables.phase == 'UploadScheduled' && variables.failing
  - operation: UploadScheduled
    expression: variables.phase == 'UploadScheduled'
    stallAfter: 15m
    outcomeExpression: "variables.phase == 'UploadReady' ? 'Succeeded' : variables.outcome"

  # Lasts until a client has sent the image. The object does not show whether one is sending now.
  - operation: UploadReady
    class: Waiting
    expression: variables.phase == 'UploadReady'
    stallAfter: 0s

  # Phase Unknown, or one from a later release, is treated as Working, to be safe.
  - operation: UnknownPhase
    expression: >-
      !(variables.phase in ['Pending', 'WaitForFirstConsumer', 'PendingPopulation', 'PVCBound', 'ImportScheduled',
      'ImportInProgress', 'Paused', 'CloneScheduled', 'CloneInProgress', 'SnapshotForSmartCloneInProgress',
      'CloneFromSnapshotSourceInProgress', 'CSICloneInProgress', 'PrepClaimInProgress', 'RebindInProgress',
      'SmartClonePVCInProgress', 'ExpansionInProgress', 'NamespaceTransferInProgress', 'UploadScheduled', 'UploadReady',
      'Succeeded', 'Failed'])
    messageExpression: variables.phase

  - operation: Failed
    class: Failing
    expression: variables.phase == 'Failed'
    stallAfter: 0s
