apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: cnao-rules
file: cnao.yaml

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
  expect: [{operation: ReconcilingDegraded, class: Working}]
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
  patch: {status: {targetVersion: null}}
  expect: []
- name: progress with no reason given is work, on no node
  patch:
    status:
      conditions:
      - {type: Available, status: "False"}
      - {type: Progressing, status: "True"}
      - {type: Degraded, status: "False"}
  expect: [{operation: Deploying, class: Working, clusterWide: false, nodes: []}]
- name: an install that has hit an error is healing
  patch:
    status:
      observedVersion: null
      conditions:
      - {type: Available, status: "False"}
      - {type: Progressing, status: "True"}
      - {type: Degraded, status: "True"}
  expect: [Healing]
- name: an install that is available is reconciling
  patch:
    status:
      observedVersion: null
      conditions:
      - {type: Available, status: "True"}
      - {type: Progressing, status: "True"}
      - {type: Degraded, status: "False"}
  expect: [Reconciling]
- name: an install that makes no progress is not work
  patch:
    status:
      observedVersion: null
      conditions:
      - {type: Available, status: "False"}
      - {type: Progressing, status: "False"}
      - {type: Degraded, status: "False"}
  expect: []
- name: an upgrade starts when its condition changed, so a single scan can show it as stalled
  patch:
    status:
      targetVersion: v1.1.0
      conditions:
      - {type: Progressing, status: "True", lastTransitionTime: "2025-12-31T00:00:00Z"}
  expect: [{operation: Upgrading, clusterWide: true, started: "2025-12-31T00:00:00Z"}]
- name: pods that are unready, as in a node reboot, are no work
  patch:
    status:
      conditions:
      - {type: Available, status: "False"}
      - type: Progressing
        status: "True"
        message: |-
          DaemonSet "network/multus" is not available (awaiting 1 nodes)
          DaemonSet "network/bridge-marker" is not available (awaiting 1 nodes)
  expect: [{operation: Deploying, class: Waiting, nodes: []}]
- name: unready pods do not hide a rollout
  patch:
    status:
      conditions:
      - {type: Available, status: "False"}
      - type: Progressing
        status: "True"
        message: |-
          DaemonSet "network/multus" is not available (awaiting 1 nodes)
          DaemonSet "network/bridge-marker" update is rolling out (1 out of 3 updated)
  expect: [{operation: Deploying, class: Working}]
- name: unready pods do not hide a fault
  patch:
    status:
      conditions:
      - {type: Progressing, status: "True", message: Deployment "network/macs" is not available (awaiting 1 nodes)}
      - {type: Degraded, status: "True"}
  expect: [Healing]
- name: the message of an old Progressing condition is ignored
  patch:
    status: {conditions: [{type: Progressing, status: "False", message: Deployment "network/macs" is not available (awaiting 1 nodes)}]}
  expect: []

timelines:
- name: an install succeeds
  steps:
  - patch:
      status:
        observedVersion: null
        conditions:
        - {type: Available, status: "False"}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: "False"}
    active: [{operation: Deploying, clusterWide: true}]
  - patch:
      status:
        observedVersion: v1.0.0
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "False"}
    active: []
    completed: [{operation: Deploying, outcome: Succeeded}]
- name: the versions distinguish an upgrade from an install
  steps:
  - patch:
      status:
        targetVersion: v1.1.0
        conditions:
        - {type: Available, status: "False"}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: "False"}
    active: [{operation: Upgrading, class: Working, clusterWide: true, message: Upgrading from v1.0.0 to v1.1.0}]
  - patch:
      status:
        observedVersion: v1.1.0
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "False"}
    active: []
    completed: [{operation: Upgrading, outcome: Succeeded}]
- name: an upgrade fails
  steps:
  - patch:
      status:
        targetVersion: v1.1.0
        conditions:
        - {type: Available, status: "False"}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: "False"}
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
