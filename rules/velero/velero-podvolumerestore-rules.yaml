# A PodVolumeRestore copies files from backup storage into one mounted volume. Its Restore owns it.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: velero-podvolumerestore-rules
spec:
  component: oadp
  target: {group: velero.io, version: v1, resource: podvolumerestores}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: data-protection
    ifo.kubevirt.io/correlation-role: child
  variables:
  - name: phase
    expression: object.?status.?phase.orValue('New')
  - name: outcome
    expression: >-
      variables.phase == 'Completed' ? 'Succeeded' : variables.phase in ['Failed', 'Canceled'] ? 'Failed' : ''
  # The work is done on the node of the pod that mounts the volume. Older releases never name that node.
  nodesExpression: "[object.?status.?node.orValue('')].filter(node, node != '')"
  podsExpression: >-
    object.?status.?node.orValue('') != '' ? [] :
    [{'name': object.?spec.?pod.?name, 'namespace': object.?spec.?pod.?namespace}]
  messageExpression: object.?status.?message
  rules:
  # The restored pod is waiting for its files. If it is evicted now, its replacement starts without them.
  - operation: Queued
    expression: variables.phase == 'New'
    # The copy then stays New for good, and a StatefulSet's replacement has the same name. A pod that is waiting for files is
    # never Ready, so the first map leaves a Ready one out. The second selects no node, and keeps the stuck copy on record.
    podsExpression: >-
      [{'name': object.?spec.?pod.?name, 'namespace': object.?spec.?pod.?namespace, 'wanted': 1},
       {'name': object.?spec.?pod.?name, 'namespace': object.?spec.?pod.?namespace, 'keep': 0}]
    stallAfter: 4h
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: "variables.phase in ['Accepted', 'Prepared', 'InProgress'] ? 'Succeeded' : variables.outcome"

  # Phases Accepted, Prepared and InProgress, and any that a later Velero adds. Canceling supersedes it.
  - operation: InProgress
    expression: "!(variables.phase in ['New', 'Completed', 'Failed', 'Canceled'])"
    stallAfter: 4h
    startedExpression: object.?status.?startTimestamp
    progressExpression: >-
      object.?status.?progress.?totalBytes.orValue(0) == 0 ? optional.none() :
      optional.of(100 * object.?status.?progress.?bytesDone.orValue(0) / object.?status.?progress.?totalBytes.orValue(0))
    outcomeExpression: variables.outcome

  - operation: Canceling
    expression: variables.phase == 'Canceling'
    supersedes: [Queued, InProgress]
    stallAfter: 15m
    outcomeExpression: >-
      variables.phase == 'Canceled' ? 'Succeeded' : variables.phase in ['Completed', 'Failed'] ? 'Failed' : ''
