apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: machineconfigpool-rules
spec:
  component: openshift
  target: {group: machineconfiguration.openshift.io, version: v1, resource: machineconfigpools}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: cluster-update
    ifo.kubevirt.io/correlation-role: child
  variables:
  - {name: machines, expression: "object.?status.?machineCount.orValue(0)"}
  - {name: updated, expression: "object.?status.?updatedMachineCount.orValue(0)"}
  - {name: paused, expression: "object.?spec.?paused.orValue(false)"}
  - {name: degraded, expression: "condition(object, 'Degraded').status == 'True'"}
  - name: newConfig
    expression: object.?spec.?configuration.?name.orValue('') != object.?status.?configuration.?name.orValue('')
  # Updating=True only says that not every node is updated and ready: one cordoned node turns it on.
  - {name: unsettled, expression: "condition(object, 'Updating').status == 'True'"}
  # A new configuration is named in the spec a moment before Updating turns on. If the name is unchanged, a low updated count
  # still shows a rollout: only the OS image has changed, or a node has joined the pool.
  - name: rolling
    expression: >-
      variables.unsettled ? variables.newConfig || variables.updated < variables.machines
      : variables.newConfig && !variables.paused && !variables.degraded
  # A percentage is rounded down, and the pool never allows fewer than one.
  - name: maxUnavailable
    expression: >-
      cel.bind(limit, string(object.?spec.?maxUnavailable.orValue(1)),
      limit.matches('^[0-9]{1,3}%$') ? int(limit.replace('%', '')) * variables.machines / 100 : limit.matches('^[0-9]{1,9}$') ? int(limit) : 1)
  # Nodes that fail to update count against maxUnavailable. Once they reach it and no other node is unavailable, the update
  # stops until one of them recovers. A cordoned node counts too, so a pool that resumes during a drain stays within its
  # limit.
  - {name: degradedNodes, expression: "object.?status.?degradedMachineCount.orValue(0)"}
  - name: halted
    expression: >-
      variables.degradedNodes > 0 && variables.degradedNodes >= variables.maxUnavailable &&
      object.?status.?unavailableMachineCount.orValue(0) <= variables.degradedNodes
  # Only 4.14 and 4.15 set Building and BuildFailed. Later releases report through ImageBuildDegraded.
  - {name: imageBuild, expression: "condition(object, 'ImageBuildDegraded')"}
  - name: buildFailed
    expression: variables.imageBuild.status == 'True' || condition(object, 'BuildFailed').status == 'True'
  # Degraded's own message is often empty.
  - name: fault
    expression: >-
      [condition(object, 'NodeDegraded'), condition(object, 'RenderDegraded'), condition(object, 'Degraded')]
      .filter(c, c.status == 'True')[?0].?message
  - name: progress
    expression: "variables.machines == 0 ? optional.none() : optional.of(100 * variables.updated / variables.machines)"
  - name: outcome
    expression: >-
      condition(object, 'Updated').status == 'True' && !variables.newConfig ? 'Succeeded'
      : variables.degraded && !variables.unsettled && !variables.paused ? 'Failed'
      : ''
  rules:
  # A pool does not say which of its nodes reboots next, so an update blocks all nodes.
  - operation: Updating
    class: Working
    drains: true
    expression: variables.rolling && !variables.degraded
    clusterWide: true
    stallAfter: 6h
    startedExpression: "variables.unsettled ? condition(object, 'Updating').?lastTransitionTime : optional.none()"
    messageExpression: condition(object, 'Updating').message
    progressExpression: "variables.unsettled ? variables.progress : optional.none()"
    outcomeExpression: variables.outcome
  - operation: Updating
    class: Waiting
    expression: variables.unsettled && !variables.degraded
    messageExpression: "'No change is rolling out, but a node is cordoned or not ready'"
  - operation: UpdatingDegraded
    class: Working
    drains: true
    expression: variables.rolling && variables.degraded && !variables.halted
    clusterWide: true
    stallAfter: 1h
    startedExpression: condition(object, 'Degraded').?lastTransitionTime
    messageExpression: variables.fault
    progressExpression: variables.progress
    outcomeExpression: variables.outcome
  - operation: UpdatingDegraded
    class: Failing
    expression: variables.unsettled && variables.degraded
    messageExpression: variables.fault
  - operation: Degraded
    class: Failing
    expression: variables.degraded && !variables.unsettled
    messageExpression: variables.fault
  # These two name the cause of Degraded or UpdatingDegraded.
  - operation: NodeDegraded
    class: Failing
    expression: condition(object, 'NodeDegraded').status == 'True'
    messageExpression: condition(object, 'NodeDegraded').message
  - operation: RenderDegraded
    class: Failing
    expression: condition(object, 'RenderDegraded').status == 'True'
    messageExpression: condition(object, 'RenderDegraded').message
  - operation: Paused
    class: Waiting
    expression: variables.paused && variables.newConfig
    messageExpression: "'A new configuration waits for the pool to be unpaused'"
  - operation: Paused
    class: Steady
    expression: variables.paused
  # The build is the first step of an update of every node.
  - operation: Building
    class: Working
    drains: true
    expression: >-
      condition(object, 'Building').status == 'True' ||
      variables.imageBuild.status == 'False' && variables.imageBuild.reason == 'Building'
    clusterWide: true
    stallAfter: 1h
    messageExpression: variables.imageBuild.message
    outcomeExpression: "variables.buildFailed ? 'Failed' : ''"
  - operation: BuildFailed
    class: Failing
    expression: variables.buildFailed
    messageExpression: "variables.imageBuild.status == 'True' ? variables.imageBuild.message : condition(object, 'BuildFailed').message"
