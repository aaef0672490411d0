# A PodVolumeBackup copies the files of one mounted volume to backup storage. Its Backup owns it.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: velero-podvolumebackup-rules
spec:
  component: oadp
  target: {group: velero.io, version: v1, resource: podvolumebackups}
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
  nodesExpression: object.?spec.?node.optMap(node, [node])
  messageExpression: object.?status.?message
  rules:
  # The copy fails if its pod is evicted while it waits for its turn. One that was never picked up blocks only while that pod exists.
  - operation: Queued
    expression: variables.phase == 'New'
    nodesExpression: "[]"
    podsExpression: "{'name': object.?spec.?pod.?name, 'namespace': object.?spec.?pod.?namespace}"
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
