apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: node-rules
spec:
  component: kubernetes
  target: {group: "", version: v1, resource: nodes}
  variables:
  - {name: ready, expression: "condition(object, 'Ready')"}
  # OpenShift's machine config daemon reports through annotations. Other clusters have none of them.
  - {name: currentConfig, expression: "object.metadata.?annotations[?'machineconfiguration.openshift.io/currentConfig']"}
  - {name: desiredConfig, expression: "object.metadata.?annotations[?'machineconfiguration.openshift.io/desiredConfig']"}
  - {name: updateState, expression: "object.metadata.?annotations[?'machineconfiguration.openshift.io/state'].orValue('')"}
  - {name: updateFailed, expression: "variables.updateState in ['Degraded', 'Unreconcilable']"}
  # An autoscaler taints a node that it is about to drain and delete, and need not cordon it.
  - name: removal
    expression: >-
      object.?spec.?taints.orValue([]).filter(t,
      t.?key.orValue('') in ['ToBeDeletedByClusterAutoscaler', 'karpenter.sh/disrupted', 'karpenter.sh/disruption'])
  nodesExpression: "[object.metadata.name]"
  rules:
  # Maintenance itself cordons a node and takes it down, so neither state is work.
  - operation: Cordoned
    class: Waiting
    expression: object.?spec.?unschedulable.orValue(false)
  - operation: NotReady
    class: Failing
    expression: variables.ready.status in ['False', 'Unknown']
    messageExpression: variables.ready.message
    startedExpression: variables.ready.?lastTransitionTime
  - operation: Updating
    class: Working
    drains: true
    expression: >-
      !variables.updateFailed &&
      (variables.currentConfig != variables.desiredConfig || variables.updateState in ['Working', 'Rebooting'])
    stallAfter: 1h
    messageExpression: variables.desiredConfig.optMap(config, 'Updating to ' + config)
    outcomeExpression: >-
      variables.updateFailed ? 'Failed'
      : variables.updateState == 'Done' && variables.currentConfig == variables.desiredConfig ? 'Succeeded'
      : ''
  - operation: UpdateFailed
    class: Failing
    expression: variables.updateFailed
    messageExpression: object.metadata.?annotations[?'machineconfiguration.openshift.io/reason']
  - operation: Removing
    class: Working
    drains: true
    expression: size(variables.removal) > 0
    stallAfter: 1h
    messageExpression: "'An autoscaler is draining the node in order to delete it'"
    # The cluster autoscaler's value is the time, in seconds since 1970.
    startedExpression: >-
      variables.removal[?0].?value.optFlatMap(v, v.matches('^[0-9]{1,10}$') ? optional.of(timestamp(int(v))) : optional.none())
    # It ends with the node's deletion, unless the autoscaler gives up and takes its taint off.
    outcomeExpression: "size(variables.removal) > 0 ? 'Succeeded' : 'Failed'"
