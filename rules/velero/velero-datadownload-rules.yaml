# A DataDownload fills one volume from backup storage. Its Restore owns it.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: velero-datadownload-rules
spec:
  component: oadp
  target: {group: velero.io, version: v2alpha1, resource: datadownloads}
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
  # The status names a node from phase Prepared on. Until then only the worker pod does, since the node that accepts the
  # work need not be the one that does it. That pod is never restarted.
  nodesExpression: "[object.?status.?node.orValue('')].filter(node, node != '')"
  podsExpression: >-
    object.?status.?node.orValue('') != '' ? [] : [{'owner': {'kind': 'DataDownload', 'name': object.metadata.name}}]
  messageExpression: object.?status.?message
  rules:
  - operation: Queued
    class: Waiting
    expression: variables.phase == 'New'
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
