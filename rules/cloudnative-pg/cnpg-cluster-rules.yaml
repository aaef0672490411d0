apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: cnpg-cluster-rules
spec:
  component: cloudnative-pg
  target: {group: postgresql.cnpg.io, version: v1, resource: clusters}
  optional: true
  variables:
  # Phases are English phrases, and the list grows with each release.
  - {name: phase, expression: "object.?status.?phase.orValue('Setting up primary')"}
  - {name: healthy, expression: "variables.phase == 'Cluster in healthy state'"}
  - {name: provisioning, expression: "variables.phase in ['Setting up primary', 'Creating a new replica']"}
  - {name: changingPrimary, expression: "object.?status.?currentPrimary != object.?status.?targetPrimary"}
  - name: switchover
    expression: >-
      variables.phase in ['Switchover in progress', 'Promoting to primary cluster'] || variables.healthy && variables.changingPrimary
  - {name: failover, expression: "variables.phase == 'Failing over'"}
  - name: upgrading
    expression: variables.phase in ['Upgrading cluster', 'Upgrading Postgres major version', 'Online upgrade in progress']
  - name: restarting
    expression: variables.phase == 'Applying configuration' || variables.phase.startsWith('Primary instance is being restarted')
  - {name: waitingForInstances, expression: "variables.phase == 'Waiting for the instances to become active'"}
  - {name: waitingForUser, expression: "variables.phase in ['Waiting for user action', 'Cluster upgrade delayed']"}
  # While any instance's disk is full, the operator does not fail over, switch over or recreate a pod.
  - {name: diskFull, expression: "variables.phase == 'Not enough disk space'"}
  # If only a standby is full, the database still serves, and evicting the primary would stop it until someone enlarges
  # the claim. If the primary is down, the database has stopped already and no pod is recovering.
  - name: stoppedByDisk
    expression: >-
      variables.diskFull && !(object.?status.?currentPrimary.orValue('') in object.?status.?instancesStatus[?'healthy'].orValue([]))
  - name: failing
    expression: >-
      variables.diskFull || variables.phase.startsWith('Cluster cannot') || variables.phase.contains('unrecoverable') || variables.phase in
      ['Unable to create required cluster objects', 'Invalid cluster definition', 'Cluster has incomplete or invalid image catalog']
  - {name: instances, expression: "object.?spec.?instances.orValue(0)"}
  - {name: ready, expression: "object.?status.?readyInstances.orValue(0)"}
  - {name: short, expression: "variables.ready > 0 && variables.ready < variables.instances"}
  - name: instancePods
    expression: "{'matchLabels': {'cnpg.io/cluster': object.metadata.name, 'cnpg.io/podRole': 'instance'}}"
  - {name: outcome, expression: "variables.healthy ? 'Succeeded' : variables.failing ? 'Failed' : ''"}
  messageExpression: object.?status.?phaseReason.orValue(variables.phase)
  # The instances, and the Jobs that bootstrap, join or upgrade one. The label cnpg.io/cluster alone would also select poolers.
  podsExpression: >-
    [{'selector': dyn(variables.instancePods)}, {'selector': dyn({'matchExpressions': [
    {'key': 'cnpg.io/cluster', 'operator': 'In', 'values': [object.metadata.name]}, {'key': 'cnpg.io/jobRole', 'operator': 'Exists'}]})}]
  rules:
  - operation: Provisioning
    class: Working
    expression: variables.provisioning
    stallAfter: 1h
    progressExpression: >-
      variables.instances == 0 ? optional.none() : optional.of(100 * variables.ready / variables.instances)
    outcomeExpression: variables.outcome
  - operation: Switchover
    class: Working
    expression: variables.switchover
    stallAfter: 10m
    outcomeExpression: variables.outcome
  - operation: Failover
    class: Working
    expression: variables.failover
    stallAfter: 10m
    outcomeExpression: variables.outcome
  - operation: Upgrading
    class: Working
    expression: variables.upgrading
    stallAfter: 1h
    outcomeExpression: variables.outcome
  - operation: Restarting
    class: Working
    expression: variables.restarting
    stallAfter: 30m
    outcomeExpression: variables.outcome
  # Any pod that is down causes this phase, so it is Working only while the primary is changing.
  - operation: WaitingForInstances
    class: Working
    expression: variables.waitingForInstances && variables.changingPrimary
    stallAfter: 30m
  - operation: WaitingForInstances
    class: Waiting
    expression: variables.waitingForInstances
  # Each instance is a copy of the data, and a synchronous commit may need any of them. This blocks the node of every Ready
  # instance, but not the node of the one that is down.
  - operation: Unavailable
    class: Working
    expression: variables.short && !variables.stoppedByDisk
    podsExpression: "{'selector': variables.instancePods, 'keep': variables.instances}"
    stallAfter: 1h
    messageExpression: string(variables.ready) + ' of ' + string(variables.instances) + ' instances are ready'
    outcomeExpression: "variables.ready >= variables.instances ? 'Succeeded' : variables.stoppedByDisk ? 'Failed' : ''"
  - operation: WaitingForUser
    class: Waiting
    expression: variables.waitingForUser
  - operation: Failing
    class: Failing
    expression: variables.failing
  - operation: Hibernated
    class: Steady
    expression: condition(object, 'cnpg.io/hibernation').status == 'True'
    messageExpression: condition(object, 'cnpg.io/hibernation').message
  # A phase from a later release is treated as Working, to be safe.
  - operation: UnknownPhase
    class: Working
    expression: >-
      !(variables.healthy || variables.provisioning || variables.switchover || variables.failover || variables.upgrading ||
      variables.restarting || variables.waitingForInstances || variables.waitingForUser || variables.failing)
    stallAfter: 30m
    messageExpression: variables.phase
    outcomeExpression: variables.outcome
