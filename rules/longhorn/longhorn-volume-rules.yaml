# A Volume names the node that it is attached to, but not those that hold its replicas.
# Longhorn writes unset strings as '', and they must not be taken for node names or times.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: longhorn-volume-rules
spec:
  component: longhorn
  target: {group: longhorn.io, version: v1beta2, resource: volumes}
  optional: true
  variables:
  - {name: state, expression: "object.?status.?state.orValue('')"}
  - {name: robustness, expression: "object.?status.?robustness.orValue('')"}
  - {name: attached, expression: "variables.state == 'attached'"}
  - {name: faulted, expression: "variables.robustness == 'faulted'"}
  - {name: degraded, expression: "variables.robustness == 'degraded' && variables.state != 'detached'"}
  - {name: standby, expression: "object.?status.?isStandby.orValue(false)"}
  # A restore that has failed leaves restoreRequired set, and the volume faulted.
  - name: restoring
    expression: object.?status.?restoreRequired.orValue(false) && !variables.standby && !variables.faulted
  - {name: clone, expression: "object.?status.?cloneStatus.?state.orValue('')"}
  - name: cloning
    expression: variables.clone in ['initiated', 'copy-completed-awaiting-healthy'] && !variables.faulted
  nodesExpression: >-
    [object.?spec.?nodeID.orValue(''), object.?status.?currentNodeID.orValue(''),
    object.?spec.?migrationNodeID.orValue('')].filter(node, node != '')
  parentExpression: >-
    object.?status.?kubernetesStatus.?pvcName.orValue('') == '' ||
    object.?status.?kubernetesStatus.?namespace.orValue('') == '' ? optional.none() :
    optional.of({'group': '', 'kind': 'PersistentVolumeClaim',
    'name': object.?status.?kubernetesStatus.?pvcName.orValue(''),
    'namespace': object.?status.?kubernetesStatus.?namespace.orValue('')})
  rules:
  # The remaining replicas may be on any node. This blocks even while no new replica can be scheduled, because that is the
  # state of three replicas on three nodes while one node is down.
  - operation: Degraded
    expression: variables.degraded
    clusterWide: true
    nodesExpression: "[]"
    stallAfter: 4h
    startedExpression: optional.ofNonZeroValue(object.?status.?lastDegradedAt.orValue(''))
    messageExpression: >-
      object.?spec.?numberOfReplicas.optMap(wanted, 'Fewer than ' + string(wanted) + ' replicas are healthy')
    outcomeExpression: "variables.robustness == 'healthy' ? 'Succeeded' : variables.faulted ? 'Failed' : ''"

  - operation: Unschedulable
    class: Failing
    expression: variables.degraded && condition(object, 'Scheduled').status == 'False'
    messageExpression: condition(object, 'Scheduled').message

  - operation: Faulted
    class: Failing
    expression: variables.faulted

  # A faulted volume can go back and forth between these two states until someone salvages it.
  - operation: Attaching
    expression: variables.state == 'attaching' && !variables.faulted
    stallAfter: 10m
    outcomeExpression: "variables.faulted ? 'Failed' : variables.attached ? 'Succeeded' : ''"

  - operation: Detaching
    expression: variables.state == 'detaching' && !variables.faulted
    stallAfter: 10m
    outcomeExpression: "variables.faulted ? 'Failed' : variables.state == 'detached' ? 'Succeeded' : ''"

  # A confirmed migration and one that was rolled back leave the same status, so there is no outcome.
  - operation: Migrating
    expression: object.?spec.?migrationNodeID.orValue('') != ''
    stallAfter: 1h

  # Restores and clones write to replicas, which run in the instance managers. Nothing is copied until Longhorn has attached
  # the volume, and it never attaches one that cannot be scheduled.
  - operation: Restoring
    expression: variables.restoring && variables.attached
    podsExpression: "{'selector': {'matchLabels': {'longhorn.io/component': 'instance-manager'}}}"
    stallAfter: 4h
    outcomeExpression: "variables.faulted ? 'Failed' : variables.restoring ? '' : 'Succeeded'"
  - operation: Restoring
    class: Waiting
    expression: variables.restoring

  - operation: Cloning
    expression: variables.cloning && variables.attached
    podsExpression: "{'selector': {'matchLabels': {'longhorn.io/component': 'instance-manager'}}}"
    stallAfter: 4h
    outcomeExpression: >-
      variables.clone == 'completed' ? 'Succeeded' : variables.clone == 'failed' || variables.faulted ? 'Failed' : ''
  - operation: Cloning
    class: Waiting
    expression: variables.cloning

  - operation: Expanding
    expression: object.?status.?expansionRequired.orValue(false) && !variables.faulted
    stallAfter: 30m
    outcomeExpression: >-
      variables.faulted ? 'Failed' : object.?status.?expansionRequired.orValue(false) ? '' : 'Succeeded'

  - operation: Standby
    class: Steady
    expression: variables.standby
