apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: hco-rules
file: hco.yaml

cases:
- name: a settled installation is idle
  expect: []
- name: a new installation is deploying
  patch: {status: null}
  expect:
  - operation: Deploying
    class: Working
    clusterWide: false
    labels: {ifo.kubevirt.io/correlation-group: hco-stack, ifo.kubevirt.io/correlation-role: root}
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
  expect: [{operation: Healing, class: Working, clusterWide: false, nodes: []}]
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
- name: an unready pod, as in a node reboot, blocks no node
  patch:
    status:
      conditions:
      - {type: Available, status: "False"}
      - {type: Progressing, status: "True"}
      - {type: Degraded, status: "False"}
  expect: [{operation: Deploying, class: Working, clusterWide: false, nodes: []}]
- name: a reconcile error is failing, whatever the other conditions say
  patch:
    status:
      conditions:
      - {type: ReconcileComplete, status: "False", message: Cannot update CDI}
      - {type: Available, status: Unknown}
      - {type: Progressing, status: Unknown}
      - {type: Degraded, status: Unknown}
  expect: [{operation: Failing, message: Cannot update CDI}]
- name: the reason left by a past upgrade is ignored
  patch:
    status:
      conditions: [{type: Available, status: "True"}, {type: Progressing, status: "False", reason: HCOUpgrading}]
  expect: []
- name: an upgrade starts when its condition changed, so a single scan can show it as stalled
  patch:
    status:
      conditions:
      - {type: Available, status: "True"}
      - {type: Progressing, status: "True", reason: HCOUpgrading, lastTransitionTime: "2025-12-31T00:00:00Z"}
  expect: [{operation: Upgrading, clusterWide: true, started: "2025-12-31T00:00:00Z"}]

timelines:
- name: an install succeeds
  steps:
  - patch:
      status:
        conditions:
        - {type: Available, status: "False"}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: "False"}
    active: [Deploying]
  - patch:
      status:
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "False"}
    active: []
    completed: [{operation: Deploying, outcome: Succeeded}]
- name: an upgrade succeeds
  steps:
  - patch:
      status:
        conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: HCOUpgrading}]
    active: [{operation: Upgrading, class: Working, clusterWide: true}]
  - patch:
      status:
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
        conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: HCOUpgrading}]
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
- name: a normal install passes through Healing while SSP deploys
  steps:
  - patch:
      status:
        conditions:
        - {type: Available, status: "False", reason: SSPNotAvailable}
        - {type: Progressing, status: "True", reason: SSPProgressing}
        - {type: Degraded, status: "True", reason: SSPDegraded}
    active: [{operation: Healing, class: Working}]
  - patch:
      status:
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "False"}
    active: []
    completed: [{operation: Healing, outcome: Succeeded}]
