# A Backup runs in one instance, which may be a standby. If that pod goes, the backup starts again from nothing.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: cnpg-backup-rules
spec:
  component: cloudnative-pg
  target: {group: postgresql.cnpg.io, version: v1, resource: backups}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: data-protection
    ifo.kubevirt.io/correlation-role: root
  variables:
  - {name: phase, expression: "object.?status.?phase.orValue('pending')"}
  # The operator retries in both phases, with no limit.
  - {name: failing, expression: "variables.phase in ['walArchivingFailing', 'invalid backup definition']"}
  # Phases started and running, and any that a later release adds.
  - name: running
    expression: "!(variables.phase in ['pending', 'finalizing', 'completed', 'failed']) && !variables.failing"
  - name: outcome
    expression: "variables.phase == 'completed' ? 'Succeeded' : variables.phase == 'failed' ? 'Failed' : ''"
  parentExpression: >-
    object.?spec.?cluster.?name.optMap(name, {'group': 'postgresql.cnpg.io', 'kind': 'Cluster', 'name': name})
  messageExpression: object.?status.?error
  outcomeExpression: variables.outcome
  nodesExpression: "[]"
  rules:
  - operation: Pending
    class: Waiting
    expression: variables.phase == 'pending'
    supersedes: [BackingUp]
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: "variables.running ? 'Succeeded' : variables.outcome"

  # Until the status names the instance, the backup blocks the nodes of all instances.
  - operation: BackingUp
    expression: variables.running
    podsExpression: >-
      has(object.status.instanceID.podName) ? dyn({'name': object.?status.?instanceID.?podName}) :
      dyn({'selector': {'matchLabels': {'cnpg.io/cluster': object.?spec.?cluster.?name, 'cnpg.io/podRole': optional.of('instance')}}})
    stallAfter: 4h
    startedExpression: object.?status.?startedAt
    outcomeExpression: "variables.phase == 'finalizing' ? 'Succeeded' : variables.outcome"

  # The snapshots are taken, and the storage system is making them usable.
  - operation: Finalizing
    class: Waiting
    expression: variables.phase == 'finalizing'

  - operation: Failing
    class: Failing
    expression: variables.failing
    supersedes: [Pending, BackingUp]
    messageExpression: object.?status.?error.orValue(variables.phase)
