apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: ssp-rules
file: ssp.yaml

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
  expect: [{operation: Healing, class: Working}]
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
- name: a removal shows in the phase
  patch: {status: {phase: Deleting}}
  expect: [{operation: Deleting, clusterWide: true}]
- name: an unready pod, as in a node reboot, blocks no node
  patch:
    status:
      conditions:
      - {type: Available, status: "False"}
      - {type: Progressing, status: "True"}
      - {type: Degraded, status: "False"}
  expect: [{operation: Deploying, class: Working, clusterWide: false, nodes: []}]
- name: an install has begun before it has conditions
  patch: {status: {phase: Deploying, observedVersion: null, conditions: []}}
  expect: [Deploying]
- name: an install that is progressing is deploying in any phase
  patch:
    status:
      observedVersion: null
      conditions:
      - {type: Available, status: "False"}
      - {type: Progressing, status: "True"}
      - {type: Degraded, status: "True"}
  expect: [Deploying]
- name: an available installation is not deploying
  patch: {status: {phase: Deploying, observedVersion: null}}
  expect: []
- name: a version mismatch alone is no upgrade
  patch: {status: {targetVersion: v1.1.0}}
  expect: []
- name: a pause supersedes the operations of the outdated status
  patch:
    status:
      paused: true
      conditions:
      - {type: Available, status: "False"}
      - {type: Progressing, status: "True"}
      - {type: Degraded, status: "True"}
  expect: [{operation: Paused, class: Waiting}]

timelines:
- name: an install is Degraded throughout
  steps:
  - patch:
      status:
        phase: Deploying
        observedVersion: null
        conditions:
        - {type: Available, status: "False"}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: "True"}
    active: [{operation: Deploying, clusterWide: true}]
  - patch:
      status:
        phase: Deployed
        observedVersion: v1.0.0
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "False"}
    active: []
    completed: [{operation: Deploying, outcome: Succeeded}]
- name: a change of spec reads as Healing
  steps:
  - patch:
      status:
        phase: Deploying
        conditions:
        - {type: Available, status: "False"}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: "True"}
    active: [{operation: Healing, class: Working}]
  - patch:
      status:
        phase: Deployed
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "False"}
    active: []
    completed: [{operation: Healing, outcome: Succeeded}]
- name: an upgrade succeeds
  steps:
  - patch:
      status:
        phase: Deploying
        targetVersion: v1.1.0
        conditions:
        - {type: Available, status: "False"}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: "True"}
    active: [{operation: Upgrading, class: Working, clusterWide: false, nodes: [], message: Upgrading from v1.0.0 to v1.1.0}]
  - patch:
      status:
        phase: Deployed
        observedVersion: v1.1.0
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "False"}
    active: []
    completed: [{operation: Upgrading, outcome: Succeeded}]
- name: a change fails
  steps:
  - patch:
      status:
        conditions:
        - {type: Available, status: "False"}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: "True"}
    active: [Healing]
  - patch:
      status:
        conditions:
        - {type: Available, status: "False"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "True"}
    active: [Failing]
    completed: [{operation: Healing, outcome: Failed}]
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
