apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: kubevirt-rules
file: kubevirt.yaml

cases:
- name: a settled installation is idle
  expect: []
- name: a new installation is deploying
  patch: {metadata: {creationTimestamp: "2025-12-31T00:00:00Z"}, status: null}
  expect:
  - operation: Deploying
    started: "2025-12-31T00:00:00Z"
    class: Working
    clusterWide: true
    labels: {ifo.kubevirt.io/correlation-group: hco-stack, ifo.kubevirt.io/correlation-role: child}
- name: available and progressing is reconciling
  patch:
    status:
      conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", message: Applying changes}]
  expect: [{operation: Reconciling, class: Working, message: Applying changes, clusterWide: false}]
- name: progress is still work when it is degraded
  patch:
    status:
      conditions:
      - {type: Available, status: "True"}
      - {type: Progressing, status: "True"}
      - {type: Degraded, status: "True"}
  expect: [{operation: ReconcilingDegraded, class: Working, clusterWide: true}]
- name: unavailable, progressing and degraded is healing
  patch:
    status:
      conditions:
      - {type: Available, status: "False"}
      - {type: Progressing, status: "True"}
      - {type: Degraded, status: "True"}
  expect: [{operation: Healing, class: Failing}]
- name: unavailable and degraded, with no progress, is failing
  patch:
    status:
      conditions:
      - {type: Available, status: "False"}
      - {type: Progressing, status: "False"}
      - {type: Degraded, status: "True"}
  expect: [{operation: Failing, class: Failing}]
- name: a fault that leaves it available is only degraded
  patch:
    status:
      conditions:
      - {type: Available, status: "True"}
      - {type: Progressing, status: "False"}
      - {type: Degraded, status: "True", message: A pod is unready}
  expect: [{operation: Degraded, class: Failing, message: A pod is unready}]
- name: unavailable alone is neither work nor a fault
  patch:
    status:
      conditions:
      - {type: Available, status: "False"}
      - {type: Progressing, status: "False"}
      - {type: Degraded, status: "False"}
  expect: []
- name: an installation with no target is not upgrading
  patch: {status: {targetDeploymentID: null}}
  expect: []
- name: a removal shows in the phase
  patch: {status: {phase: Deleting}}
  expect: [{operation: Deleting, clusterWide: true}]
- name: an unready pod, as in a node reboot, is no work
  patch:
    status:
      conditions:
      - {type: Available, status: "False"}
      - {type: Progressing, status: "True"}
      - {type: Degraded, status: "False"}
  expect: [{operation: Deploying, class: Waiting, clusterWide: false, nodes: []}]
- name: an install has begun before it has conditions
  patch: {status: {phase: Deploying, observedDeploymentID: null, conditions: []}}
  expect: [{operation: Deploying, clusterWide: true}]
- name: a failed install is no longer deploying
  patch:
    status:
      phase: Deploying
      observedDeploymentID: null
      conditions:
      - {type: Available, status: "False"}
      - {type: Progressing, status: "False"}
      - {type: Degraded, status: "True"}
  expect: [Failing]
- name: an install that has become available is no longer deploying
  patch: {status: {phase: Deploying, observedDeploymentID: null}}
  expect: []
- name: a deployed installation is not taken for a first install
  patch:
    status:
      observedDeploymentID: null
      conditions:
      - {type: Available, status: "False"}
      - {type: Progressing, status: "True"}
      - {type: Degraded, status: "False"}
  expect: [{operation: Deploying, clusterWide: false}]
- name: an installation that has been deployed before is no first install
  patch:
    status:
      phase: Deploying
      conditions:
      - {type: Available, status: "False"}
      - {type: Progressing, status: "True"}
      - {type: Degraded, status: "False"}
  expect: [{operation: Deploying, class: Working, clusterWide: false}]
- name: outdated instances wait when KubeVirt may not move them
  patch: {status: {outdatedVirtualMachineInstanceWorkloads: 1}}
  expect: [{operation: UpdateRollingOut, class: Waiting, message: "Instances that need a restart to update: 1"}]
- name: a new target version is an upgrade
  patch: {status: {observedKubeVirtVersion: v1.8.0, targetKubeVirtVersion: v1.9.0}}
  expect: [{operation: Upgrading, clusterWide: true}]
- name: a version that has been reached is idle
  patch: {status: {observedKubeVirtVersion: v1.9.0, targetKubeVirtVersion: v1.9.0}}
  expect: []
- name: a version with no target is not upgrading
  patch: {status: {observedKubeVirtVersion: v1.9.0}}
  expect: []
- name: an upgrade starts when its condition changed, so a single scan can show it as stalled
  patch:
    status:
      targetDeploymentID: b
      conditions:
      - {type: Available, status: "True"}
      - {type: Progressing, status: "True", lastTransitionTime: "2025-12-31T00:00:00Z"}
  expect: [{operation: Upgrading, clusterWide: true, started: "2025-12-31T00:00:00Z"}]
- name: an outdated instance that can never migrate blocks no node
  patch:
    spec: {workloadUpdateStrategy: {workloadUpdateMethods: [LiveMigrate]}}
    status: {outdatedVirtualMachineInstanceWorkloads: 1}
  expect: [{operation: UpdateRollingOut, class: Working, clusterWide: false, nodes: []}]

timelines:
- name: an install succeeds
  steps:
  - patch:
      status:
        phase: Deploying
        observedDeploymentID: null
        conditions:
        - {type: Available, status: "False"}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: "False"}
    active: [{operation: Deploying, clusterWide: true}]
  - patch:
      status:
        phase: Deployed
        observedDeploymentID: a
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "False"}
    active: []
    completed: [{operation: Deploying, outcome: Succeeded}]
- name: an upgrade rolls out the components, then the instances
  steps:
  - patch:
      spec: {workloadUpdateStrategy: {workloadUpdateMethods: [LiveMigrate]}}
      status:
        targetDeploymentID: b
        targetKubeVirtVersion: v1.9.0
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: "True"}
    active: [{operation: Upgrading, class: Working, clusterWide: true, message: Rolling out v1.9.0}]
  - patch:
      status:
        observedDeploymentID: b
        outdatedVirtualMachineInstanceWorkloads: 1
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "False"}
    active: [{operation: UpdateRollingOut, class: Working, clusterWide: false, nodes: []}]
    completed: [{operation: Upgrading, outcome: Succeeded}]
  - patch: {status: {outdatedVirtualMachineInstanceWorkloads: 0}}
    active: []
    completed: [{operation: UpdateRollingOut, outcome: Succeeded}]
- name: an upgrade fails
  steps:
  - patch:
      status:
        targetDeploymentID: b
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: "True"}
    active: [Upgrading]
  - patch:
      status:
        conditions:
        - {type: Available, status: "False"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "True"}
    active: [Failing]
    completed: [{operation: Upgrading, outcome: Failed}]
- name: a removal supersedes the other operations, and is not a failure
  steps:
  - patch:
      status:
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: "False"}
    active: [Reconciling]
  - patch:
      metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}
      status:
        conditions:
        - {type: Available, status: "False"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "True"}
    active: [Deleting]
    completed: [{operation: Reconciling, outcome: Superseded, supersededBy: Deleting}]
  - delete: true
    active: []
    completed: [{operation: Deleting, outcome: SubjectDeleted}]
- name: a change is over only when nothing is progressing or degraded
  steps:
  - patch:
      status:
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: "False"}
    active: [Reconciling]
  - patch:
      status:
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "True"}
    active: [Reconciling, Degraded]
  - patch:
      status:
        conditions:
        - {type: Available, status: "False"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "False"}
    active: [Reconciling, Degraded]
  - patch:
      status:
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: "True"}
    active: [Reconciling, Degraded, ReconcilingDegraded]
  - patch:
      status:
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "False"}
    active: [Degraded]
    completed: [{operation: Reconciling, outcome: Succeeded}, {operation: ReconcilingDegraded, outcome: Succeeded}]
