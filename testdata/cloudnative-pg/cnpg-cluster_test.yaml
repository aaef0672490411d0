apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: cnpg-cluster-rules
file: cnpg-cluster.yaml
podDefaults: {labels: {cnpg.io/cluster: db, cnpg.io/podRole: instance}}
cases:
- name: a healthy Cluster is idle
  expect: []
- name: a dump without an instance count has no progress
  patch: {spec: null, status: null}
  expect:
  - {operation: Provisioning, progress: null}
- name: a planned change of primary is a switchover
  patch: {status: {phase: Switchover in progress, phaseReason: Switching over to db-2}}
  expect:
  - {operation: Switchover, class: Working, message: Switching over to db-2, nodes: null}
- name: the promotion of a replica cluster is a switchover
  patch: {status: {phase: Promoting to primary cluster}}
  expect: [Switchover]
- name: a new image is an upgrade
  patch: {status: {phase: Upgrading cluster}}
  expect: [Upgrading]
- name: a new instance manager is an upgrade
  patch: {status: {phase: Online upgrade in progress}}
  expect: [Upgrading]
- name: a new configuration is a restart
  patch: {status: {phase: Applying configuration}}
  expect: [Restarting]
- name: the primary can restart in place
  patch: {status: {phase: Primary instance is being restarted in-place}}
  expect: [Restarting]
- name: a pod that is down, as in a drain, blocks the nodes of the others and not its own
  patch: {spec: {instances: 4}, status: {phase: Waiting for the instances to become active, readyInstances: 3}}
  pods: [{node: n1}, {node: n2}, {node: n3}, {node: n4, state: NotReady}]
  expect:
  - {operation: WaitingForInstances, class: Waiting}
  - {operation: Unavailable, class: Working, nodes: [n1, n2, n3], message: 3 of 4 instances are ready}
- name: waiting for instances is Working while the primary changes
  patch: {status: {phase: Waiting for the instances to become active, targetPrimary: db-2}}
  expect:
  - {operation: WaitingForInstances, class: Working}
- name: a supervised update waits for a person
  patch: {status: {phase: Waiting for user action}}
  expect:
  - {operation: WaitingForUser, class: Waiting}
- name: a delayed upgrade waits too
  patch: {status: {phase: Cluster upgrade delayed}}
  expect: [WaitingForUser]
- name: a missing plugin is a fault
  patch: {status: {phase: Cluster cannot proceed to reconciliation due to an unknown plugin being required}}
  expect: [Failing]
- name: objects that cannot be created are a fault
  patch: {status: {phase: Unable to create required cluster objects}}
  expect: [Failing]
- name: an invalid definition is a fault
  patch: {status: {phase: Invalid cluster definition}}
  expect: [Failing]
- name: an invalid image catalog is a fault
  patch: {status: {phase: Cluster has incomplete or invalid image catalog}}
  expect: [Failing]
- name: hibernation is a lasting state
  patch: {status: {readyInstances: null, conditions: [{type: cnpg.io/hibernation, status: "True"}]}}
  expect:
  - {operation: Hibernated, class: Steady}
- name: a phase that these rules do not know counts as work
  patch: {status: {phase: Rebalancing shards}}
  expect:
  - {operation: UnknownPhase, class: Working, message: Rebalancing shards}
- name: work blocks the nodes of the instances and their Jobs, and not a pooler's
  patch: {status: {phase: Creating a new replica}}
  pods:
  - {node: n1}
  - {node: n2, labels: {cnpg.io/cluster: db, cnpg.io/jobRole: join}}
  - {node: n3, labels: {cnpg.io/cluster: db, cnpg.io/podRole: pooler}}
  - {node: n4, labels: {cnpg.io/cluster: other, cnpg.io/podRole: instance}}
  expect: [{operation: Provisioning, nodes: [n1, n2]}]
- name: a new target primary is a switchover before the phase says so
  patch: {status: {targetPrimary: db-2}}
  expect: [Switchover]
- name: a full disk that has stopped the primary is Failing, and blocks no node
  patch: {status: {phase: Not enough disk space, readyInstances: 1, instancesStatus: {healthy: [db-2], replicating: [db-1]}}}
  expect: [{operation: Failing, class: Failing, message: Not enough disk space}]
- name: a standby's full disk blocks the node of the primary, which the operator would not replace
  patch: {status: {phase: Not enough disk space, readyInstances: 1, instancesStatus: {healthy: [db-1], replicating: [db-2]}}}
  pods: [{node: n1}, {node: n2, state: CrashLoopBackOff}]
  expect: [Failing, {operation: Unavailable, class: Working, nodes: [n1]}]
- name: the last instance's node stays blocked during another fault
  patch: {status: {phase: Cluster has incomplete or invalid image catalog, readyInstances: 1}}
  pods: [{node: n1}]
  expect: [Failing, {operation: Unavailable, class: Working, nodes: [n1]}]
timelines:
- name: a Cluster sets up its primary, then a replica
  steps:
  - patch: {status: null}
    active: [{operation: Provisioning, class: Working, progress: 0}]
  - patch: {status: {phase: Creating a new replica, readyInstances: 1}}
    active: [{operation: Provisioning, progress: 50}, Unavailable]
  - file: cnpg-cluster.yaml
    active: []
    completed: [{operation: Provisioning, outcome: Succeeded}, {operation: Unavailable, outcome: Succeeded}]
- name: a standby's disk fills, and then the primary's
  steps:
  - patch: {status: {phase: Not enough disk space, readyInstances: 1, instancesStatus: {healthy: [db-1]}}}
    active: [Failing, Unavailable]
  - patch: {status: {readyInstances: null, instancesStatus: {healthy: null}}}
    active: [Failing]
    completed: [{operation: Unavailable, outcome: Failed}]
- name: a failover succeeds
  steps:
  - patch: {status: {phase: Failing over, targetPrimary: pending}}
    active: [{operation: Failover, class: Working}]
  - patch: {status: {phase: Cluster in healthy state, currentPrimary: db-2, targetPrimary: db-2}}
    active: []
    completed: [{operation: Failover, outcome: Succeeded}]
- name: a major upgrade fails
  steps:
  - patch: {status: {phase: Upgrading Postgres major version}}
    active: [Upgrading]
  - patch: {status: {phase: Cluster is unrecoverable and needs manual intervention}}
    active: [{operation: Failing, class: Failing}]
    completed: [{operation: Upgrading, outcome: Failed}]
