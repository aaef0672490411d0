# A Backup is read from one replica, on a node that it does not name, so it blocks the nodes of all instance managers.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: longhorn-backup-rules
spec:
  component: longhorn
  target: {group: longhorn.io, version: v1beta2, resource: backups}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: data-protection
    ifo.kubevirt.io/correlation-role: child
  variables:
  - {name: state, expression: "object.?status.?state.orValue('')"}
  # A backup that Longhorn finds in the remote store becomes a new object, with no snapshot to copy.
  - {name: local, expression: "object.?spec.?snapshotName.orValue('') != ''"}
  - name: outcome
    expression: "variables.state == 'Completed' ? 'Succeeded' : variables.state in ['Error', 'Unknown'] ? 'Failed' : ''"
  parentExpression: >-
    object.metadata.?labels[?'backup-volume'].optMap(name, {'group': 'longhorn.io', 'kind': 'Volume', 'name': name})
  startedExpression: object.metadata.?creationTimestamp
  rules:
  - operation: Pending
    class: Waiting
    expression: variables.local && variables.state in ['', 'Pending']
    nodesExpression: "[]"
    outcomeExpression: "variables.state == 'InProgress' ? 'Succeeded' : variables.outcome"

  - operation: BackingUp
    expression: variables.local && variables.state == 'InProgress'
    podsExpression: "{'selector': {'matchLabels': {'longhorn.io/component': 'instance-manager'}}}"
    stallAfter: 4h
    startedExpression: optional.none()
    progressExpression: object.?status.?progress
    outcomeExpression: variables.outcome
