# A request to delete a backup and its data. Velero removes the request as soon as it has succeeded.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: velero-deletebackuprequest-rules
spec:
  component: oadp
  target: {group: velero.io, version: v1, resource: deletebackuprequests}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: data-protection
    ifo.kubevirt.io/correlation-role: root
  variables:
  - name: phase
    expression: object.?status.?phase.orValue('New')
  # A failed request also ends in phase Processed.
  - name: outcome
    expression: >-
      variables.phase != 'Processed' ? '' : object.?status.?errors.orValue([]).size() > 0 ? 'Failed' : 'Succeeded'
  parentExpression: "object.?spec.?backupName.optMap(name, {'group': 'velero.io', 'kind': 'Backup', 'name': name})"
  messageExpression: object.?spec.?backupName.optMap(name, 'Deleting backup ' + name)
  # The Velero server, by the labels that `velero install`, OADP and the Helm chart give it. Node agents also have
  # app.kubernetes.io/name, so they are excluded.
  podsExpression: >-
    [{'selector': {'matchLabels': {'deploy': 'velero'}}}, {'selector': {'matchLabels': {'name': 'velero'}}},
    {'selector': {'matchExpressions': [{'key': 'app.kubernetes.io/name', 'operator': 'In', 'values': ['velero']},
    {'key': 'name', 'operator': 'NotIn', 'values': ['node-agent', 'node-agent-windows', 'restic']}]}}]
  rules:
  - operation: Queued
    class: Waiting
    expression: variables.phase == 'New'
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: "variables.phase == 'InProgress' ? 'Succeeded' : variables.outcome"

  # A request that was interrupted keeps this phase for up to a day.
  - operation: Deleting
    expression: variables.phase == 'InProgress'
    stallAfter: 1h
    outcomeExpression: variables.outcome
