apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: capi-machine-rules
spec:
  component: cluster-api
  target: {group: cluster.x-k8s.io, version: v1beta2, resource: machines}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: capi-rollout
    ifo.kubevirt.io/correlation-role: child
  variables:
  - name: phase
    expression: "has(object.metadata.deletionTimestamp) ? 'Deleting' : object.?status.?phase.orValue('Pending')"
  - {name: provisioning, expression: "variables.phase in ['Pending', 'Provisioning', 'Provisioned']"}
  - {name: deleting, expression: "condition(object, 'Deleting')"}
  - {name: paused, expression: "condition(object, 'Paused').status == 'True'"}
  # Only older controllers set the phase Failed.
  - name: outcome
    expression: "variables.phase == 'Running' ? 'Succeeded' : variables.phase == 'Failed' ? 'Failed' : ''"
  # The node is in the workload cluster. That is this cluster only if the cluster manages itself.
  nodesExpression: "has(object.status.nodeRef.name) ? [object.status.nodeRef.name] : []"
  # The owner is a MachineSet, which has no operations of its own.
  parentExpression: >-
    object.metadata.?labels[?'cluster.x-k8s.io/deployment-name']
    .optMap(name, {'group': 'cluster.x-k8s.io', 'kind': 'MachineDeployment', 'name': name})
  messageExpression: "variables.phase == 'Deleting' ? variables.deleting.message : condition(object, 'Ready').message"
  rules:
  - operation: Provisioning
    class: Working
    drains: true
    expression: variables.provisioning
    stallAfter: 30m
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: variables.outcome
  - operation: Updating
    class: Working
    drains: true
    expression: variables.phase == 'Updating'
    stallAfter: 1h
    outcomeExpression: variables.outcome
  - operation: Deleting
    class: Waiting
    expression: variables.phase == 'Deleting' && variables.deleting.reason in ['WaitingForPreDrainHook', 'WaitingForPreTerminateHook']
    startedExpression: object.metadata.?deletionTimestamp
  - operation: Deleting
    class: Working
    drains: true
    expression: variables.phase == 'Deleting'
    supersedes: [Provisioning, Updating]
    stallAfter: 1h
    startedExpression: object.metadata.?deletionTimestamp
    outcomeExpression: "variables.phase == 'Deleting' && !variables.paused ? 'Succeeded' : ''"
  - operation: Unhealthy
    class: Failing
    expression: condition(object, 'HealthCheckSucceeded').status == 'False' || variables.phase == 'Failed'
    messageExpression: condition(object, 'HealthCheckSucceeded').message
  # The controller does not reconcile a paused Machine, so its phase does not change.
  - operation: Paused
    class: Waiting
    expression: variables.paused && (variables.provisioning || variables.phase in ['Updating', 'Deleting'])
    supersedes: [Provisioning, Updating, Deleting]
    messageExpression: "'Paused in phase ' + variables.phase"
  - operation: Paused
    class: Steady
    expression: variables.paused
    messageExpression: condition(object, 'Paused').message
