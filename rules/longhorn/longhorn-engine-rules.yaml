# An Engine serves one attached Volume, and reports on each replica by address, not by node.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: longhorn-engine-rules
spec:
  component: longhorn
  target: {group: longhorn.io, version: v1beta2, resource: engines}
  optional: true
  variables:
  # An engine that has stopped or crashed may keep its last reports.
  - {name: running, expression: "object.?status.?currentState.orValue('running') == 'running'"}
  - name: modes
    expression: object.?status.?replicaModeMap.orValue({}).transformList(replica, mode, mode)
  - name: rebuilds
    expression: object.?status.?rebuildStatus.orValue({}).transformList(address, rebuild, rebuild)
  - name: underWay
    expression: variables.rebuilds.filter(r, r.?isRebuilding.orValue(false) || r.?state.orValue('') == 'in_progress')
  # WO is a replica that takes writes, but cannot be read yet.
  - {name: rebuilding, expression: "variables.underWay.size() > 0 || 'WO' in variables.modes"}
  - name: restores
    expression: object.?status.?restoreStatus.orValue({}).transformList(address, restore, restore)
  - {name: restoring, expression: "variables.restores.exists(r, r.?isRestoring.orValue(false))"}
  - name: purges
    expression: object.?status.?purgeStatus.orValue({}).transformList(address, purge, purge)
  - {name: purging, expression: "variables.purges.exists(p, p.?isPurging.orValue(false))"}
  nodesExpression: "[object.?spec.?nodeID.orValue('')].filter(node, node != '')"
  stallAfter: 4h
  rules:
  # The replica that is being read may be on any node. A healthy volume rebuilds too, to move a replica.
  - operation: Rebuilding
    expression: variables.running && variables.rebuilding
    clusterWide: true
    progressExpression: >-
      variables.underWay.size() == 0 ? optional.none() :
      optional.of(variables.underWay.map(r, r.?progress.orValue(0)).min())
    outcomeExpression: >-
      !variables.running || variables.rebuilding ? '' :
      'ERR' in variables.modes || variables.rebuilds.exists(r, r.?state.orValue('') == 'error') ? 'Failed' :
      'RW' in variables.modes ? 'Succeeded' : ''

  # Unlike the Volume's Restoring, this also matches each incremental restore of a standby volume.
  - operation: Restoring
    expression: variables.running && variables.restoring
    progressExpression: variables.restores.map(r, r.?progress.orValue(0)).min()
    outcomeExpression: >-
      !variables.running || variables.restoring ? '' :
      variables.restores.exists(r, r.?error.orValue('') != '') ? 'Failed' : 'Succeeded'

  - operation: Purging
    expression: variables.running && variables.purging
    progressExpression: variables.purges.map(p, p.?progress.orValue(0)).min()
    outcomeExpression: >-
      !variables.running || variables.purging ? '' :
      variables.purges.exists(p, p.?error.orValue('') != '') ? 'Failed' : 'Succeeded'
