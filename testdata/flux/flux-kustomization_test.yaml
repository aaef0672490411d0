apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: flux-kustomization-rules
file: flux-kustomization.yaml
cases:
- name: an applied Kustomization is idle
  expect: []
- name: a Kustomization with no status is idle
  patch: {status: null}
  expect: []
- name: the reconciliation at each interval is not an operation
  patch:
    status:
      conditions: &reconciling
      - {type: Reconciling, status: "True", reason: Progressing, message: Running health checks}
      - {type: Ready, status: Unknown, reason: Progressing}
  expect: []
- name: a periodic reconciliation is not an operation in a dump without generations
  patch: {metadata: {generation: null}, status: {observedGeneration: null, conditions: *reconciling}}
  expect: []
- name: an edited spec is applied at the same revision
  patch: {status: {observedGeneration: null, conditions: *reconciling}}
  expect: [Applying]
- name: a first apply has no applied revision, and the beta APIs no Reconciling condition
  patch:
    status:
      lastAppliedRevision: null
      lastAttemptedRevision: null
      conditions: [{type: Ready, status: Unknown, reason: Progressing}]
  expect: [Applying]
- name: a Kustomization that has given up is failing
  patch: {status: {conditions: [{type: Stalled, status: "True"}]}}
  expect: [Failing]
- name: suspending freezes the conditions
  patch: {spec: {suspend: true}, status: {lastAttemptedRevision: main@sha1:bbb, conditions: *reconciling}}
  expect:
  - {operation: Suspended, class: Steady}
- name: the Kustomization that applied this one is its parent
  patch:
    metadata:
      labels: {kustomize.toolkit.fluxcd.io/name: root, kustomize.toolkit.fluxcd.io/namespace: fleet}
    spec: {suspend: true}
  expect:
  - {operation: Suspended, parent: {group: kustomize.toolkit.fluxcd.io, kind: Kustomization, name: root, namespace: fleet}}
- name: Ready may still describe the previous revision
  patch:
    status:
      lastAttemptedRevision: main@sha1:bbb
      conditions: [{type: Reconciling, status: "True", reason: Progressing}, {type: Ready, status: "True"}]
  expect: [Applying]
- name: removing what it installed is work
  patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}
  expect: [{operation: Deleting, class: Working, started: "2026-01-01T00:00:00Z"}]
- name: a removal that has failed is not work
  patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {conditions: [{type: Ready, status: "False"}]}}
  expect: [Failing]
- name: nothing is removed while it is suspended
  patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, spec: {suspend: true}}
  expect: [Suspended]
- name: another try at a health check that can never pass blocks no node
  patch: {status: {lastAttemptedRevision: main@sha1:bbb, conditions: *reconciling}}
  expect: [{operation: Applying, class: Working, nodes: []}]
timelines:
- name: a new revision waits for a dependency and is applied
  steps:
  - patch: {status: {conditions: [{type: Ready, status: "False", reason: DependencyNotReady, message: infra is not ready}]}}
    active: [{operation: WaitingForDependency, class: Waiting, message: infra is not ready}]
  - patch: {status: {lastAttemptedRevision: main@sha1:bbb, conditions: *reconciling}}
    active: [{operation: Applying, class: Working, message: Running health checks}]
    completed: [{operation: WaitingForDependency, outcome: Superseded, supersededBy: Applying}]
  - patch: {status: {lastAppliedRevision: main@sha1:bbb, conditions: [{type: Ready, status: "True"}]}}
    active: []
    completed: [{operation: Applying, outcome: Succeeded}]
- name: an apply fails, although Reconciling stays True
  steps:
  - patch: {status: {lastAttemptedRevision: main@sha1:bbb, conditions: *reconciling}}
    active: [Applying]
  - patch:
      status:
        conditions:
        - {type: Reconciling, status: "True", reason: ProgressingWithRetry}
        - {type: Ready, status: "False", reason: HealthCheckFailed, message: web is not ready}
    active: [{operation: Failing, class: Failing, message: web is not ready}]
    completed: [{operation: Applying, outcome: Failed}]
  - patch:
      status:
        conditions:
        - {type: Reconciling, status: "True", reason: Progressing, message: Fetching manifests}
        - {type: Ready, status: "False", reason: ArtifactFailed}
    active: [Failing]
