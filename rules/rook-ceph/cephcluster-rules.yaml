# Rook copies Ceph's health into the object once a minute, so it can be that far behind. Each copy also sets the phase
# back to Ready, even in the middle of a reconcile, so these rules read the Progressing condition and not the phase.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: cephcluster-rules
spec:
  component: rook-ceph
  target: {group: ceph.rook.io, version: v1, resource: cephclusters}
  optional: true
  variables:
  - {name: progressing, expression: "condition(object, 'Progressing').status"}
  - {name: health, expression: "object.?status.?ceph.?health.orValue('')"}
  - {name: checks, expression: "object.?status.?ceph.?details.orValue({})"}
  # HEALTH_WARN alone also covers lasting, harmless warnings. `error` is a poll that failed, as it does once the monitors
  # have lost quorum. It replaces every other check, so it must not be taken to mean that the cluster has recovered.
  - name: alarms
    expression: >-
      ['PG_AVAILABILITY', 'PG_DEGRADED', 'OSD_DOWN', 'MON_DOWN', 'error'].filter(check, check in variables.checks)
  - {name: versions, expression: "object.?status.?ceph.?versions.?overall.orValue({}).size()"}
  - {name: external, expression: "object.?spec.?external.?enable.orValue(false)"}
  - name: alarmText
    expression: variables.alarms.map(check, variables.checks[check].?message.orValue(check)).join('; ')
  rules:
  # The object does not say where the remaining copies are.
  - operation: Recovering
    expression: variables.alarms.size() > 0 && !variables.external
    clusterWide: true
    nodesExpression: "[]"
    stallAfter: 4h
    messageExpression: variables.alarmText
    outcomeExpression: "variables.alarms.size() == 0 && variables.health != '' ? 'Succeeded' : ''"
  # An external cluster keeps no copies on these nodes.
  - operation: Recovering
    class: Waiting
    expression: variables.alarms.size() > 0
    nodesExpression: "[]"
    messageExpression: variables.alarmText

  # Rook removes the condition when a reconcile succeeds.
  - operation: Configuring
    expression: variables.progressing == 'True'
    podsExpression: "{'selector': {'matchLabels': {'rook_cluster': object.metadata.?namespace}}}"
    stallAfter: 2h
    messageExpression: condition(object, 'Progressing').message
    outcomeExpression: "variables.progressing == '' ? 'Succeeded' : variables.progressing == 'False' ? 'Failed' : ''"

  - operation: ReconcileFailed
    class: Failing
    expression: variables.progressing == 'False'
    nodesExpression: "[]"
    messageExpression: condition(object, 'Progressing').message

  # Rook restarts one daemon after another. When the reconcile has failed, the versions stay mixed and nothing restarts.
  - operation: Upgrading
    expression: variables.versions > 1 && variables.progressing != 'False'
    podsExpression: "{'selector': {'matchLabels': {'rook_cluster': object.metadata.?namespace}}}"
    stallAfter: 4h
    messageExpression: string(variables.versions) + ' versions of Ceph are running'
    outcomeExpression: "variables.versions == 1 ? 'Succeeded' : variables.progressing == 'False' ? 'Failed' : ''"

  - operation: Unhealthy
    class: Failing
    expression: variables.health == 'HEALTH_ERR'
    nodesExpression: "[]"
    messageExpression: >-
      variables.checks.transformList(check, detail, detail.?message.orValue(check)).sort().join('; ')
