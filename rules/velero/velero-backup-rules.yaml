# A Backup has one operation per stage. Each succeeds when a later stage is reached without errors. A Backup fails if the
# Velero server is evicted, so it blocks the server's node. The data movers block their own nodes.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: velero-backup-rules
spec:
  component: oadp
  target: {group: velero.io, version: v1, resource: backups}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: data-protection
    ifo.kubevirt.io/correlation-role: root
  variables:
  - name: phase
    expression: object.?status.?phase.orValue('New')
  - name: failure
    expression: "variables.phase in ['PartiallyFailed', 'Failed', 'FailedValidation'] ? 'Failed' : ''"
  # The Velero server, by the labels that `velero install`, OADP and the Helm chart give it. Node agents also have
  # app.kubernetes.io/name, so they are excluded.
  podsExpression: >-
    [{'selector': {'matchLabels': {'deploy': 'velero'}}}, {'selector': {'matchLabels': {'name': 'velero'}}},
    {'selector': {'matchExpressions': [{'key': 'app.kubernetes.io/name', 'operator': 'In', 'values': ['velero']},
    {'key': 'name', 'operator': 'NotIn', 'values': ['node-agent', 'node-agent-windows', 'restic']}]}}]
  rules:
  - operation: Queued
    class: Waiting
    expression: variables.phase in ['New', 'Queued']
    startedExpression: object.metadata.?creationTimestamp
  # It has left the queue, and is about to start.
  - operation: Queued
    expression: variables.phase == 'ReadyToStart'
    stallAfter: 15m
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: "variables.phase in ['InProgress', 'Completed'] ? 'Succeeded' : variables.failure"

  # Phase InProgress, and any that a later Velero adds.
  - operation: InProgress
    expression: >-
      !(variables.phase in ['New', 'Queued', 'ReadyToStart', 'Deleting', 'WaitingForPluginOperations',
      'WaitingForPluginOperationsPartiallyFailed', 'Finalizing', 'FinalizingPartiallyFailed', 'Completed',
      'PartiallyFailed', 'Failed', 'FailedValidation'])
    stallAfter: 4h
    startedExpression: object.?status.?startTimestamp
    messageExpression: >-
      object.?status.?progress.?totalItems.optMap(total,
      string(object.?status.?progress.?itemsBackedUp.orValue(0)) + ' of ' + string(total) + ' items')
    progressExpression: >-
      object.?status.?progress.?totalItems.orValue(0) == 0 ? optional.none() :
      optional.of(100 * object.?status.?progress.?itemsBackedUp.orValue(0) /
      object.?status.?progress.?totalItems.orValue(0))
    outcomeExpression: >-
      variables.phase in ['WaitingForPluginOperations', 'Finalizing', 'Completed'] ? 'Succeeded' :
      variables.phase.endsWith('PartiallyFailed') ? 'Failed' : variables.failure

  # Despite the name, this is when volume data moves. The item count already reads 100%.
  - operation: WaitingForPluginOperations
    expression: variables.phase in ['WaitingForPluginOperations', 'WaitingForPluginOperationsPartiallyFailed']
    stallAfter: 4h
    progressExpression: >-
      object.?status.?backupItemOperationsAttempted.orValue(0) == 0 ? optional.none() :
      optional.of(100 * object.?status.?backupItemOperationsCompleted.orValue(0) /
      object.?status.?backupItemOperationsAttempted.orValue(0))
    outcomeExpression: >-
      variables.phase in ['Finalizing', 'Completed'] ? 'Succeeded' :
      variables.phase == 'FinalizingPartiallyFailed' ? 'Failed' : variables.failure

  - operation: Finalizing
    expression: variables.phase in ['Finalizing', 'FinalizingPartiallyFailed']
    stallAfter: 30m
    outcomeExpression: "variables.phase == 'Completed' ? 'Succeeded' : variables.failure"

  # After a failed deletion the Backup stays in this phase indefinitely. The DeleteBackupRequest blocks the server's node
  # while it runs.
  - operation: Deleting
    expression: variables.phase == 'Deleting'
    podsExpression: "[]"
    stallAfter: 1h
