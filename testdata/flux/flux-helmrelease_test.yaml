apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: flux-helmrelease-rules
file: flux-helmrelease.yaml
cases:
- name: an installed release is idle
  expect: []
- name: a release with no status is idle
  patch: {status: null}
  expect: []
- name: the reconciliation at each interval is not an operation
  patch:
    status:
      conditions: [{type: Reconciling, status: "True", reason: Progressing, message: Fulfilling prerequisites}]
  expect: []
- name: the first beta API reports a release through Ready alone
  patch: {status: {conditions: [{type: Ready, status: Unknown, reason: Progressing}]}}
  expect: [Releasing]
- name: an unknown readiness for another reason is not a release
  patch: {status: {conditions: [{type: Ready, status: Unknown, reason: AwaitingTests}]}}
  expect: []
- name: a release that is out of retries is failing
  patch: {status: {conditions: [{type: Stalled, status: "True", reason: RetriesExceeded}]}}
  expect: [Failing]
- name: suspending freezes the conditions
  patch:
    spec: {suspend: true}
    status:
      conditions: &upgrading
      - {type: Reconciling, status: "True", reason: Progressing, message: "Running 'upgrade' action"}
      - {type: Ready, status: Unknown, reason: Progressing}
  expect:
  - {operation: Suspended, class: Steady}
- name: the Kustomization that applied the release is its parent
  patch:
    metadata:
      labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux-system}
    status: {conditions: *upgrading}
  expect:
  - {operation: Releasing, parent: {group: kustomize.toolkit.fluxcd.io, kind: Kustomization, name: apps, namespace: flux-system}}
- name: a test runs after the release has turned ready
  patch:
    status:
      conditions:
      - {type: Reconciling, status: "True", reason: Progressing, message: "Running 'test' action"}
      - {type: Ready, status: "True", reason: UpgradeSucceeded}
  expect: [Releasing]
- name: removing what it installed is work
  patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}
  expect: [{operation: Deleting, class: Working, started: "2026-01-01T00:00:00Z"}]
- name: a removal that has failed is not work
  patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {conditions: [{type: Ready, status: "False"}]}}
  expect: [Failing]
- name: nothing is removed while it is suspended
  patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, spec: {suspend: true}}
  expect: [Suspended]
- name: a release blocks the node of the controller that runs Helm
  patch: {status: {conditions: *upgrading}}
  pods:
  - {node: n1, namespace: flux-system, labels: {app: helm-controller}}
  - {node: n2, namespace: flux-system, labels: {app: source-controller}}
  - {node: n3, labels: {app: web, pod-template-hash: 5d8}}
  expect: [{operation: Releasing, nodes: [n1]}]
- name: a sharded release blocks the node of its own shard's controller
  patch: {metadata: {labels: {sharding.fluxcd.io/key: shard1}}, status: {conditions: *upgrading}}
  pods:
  - {node: n1, namespace: flux-system, labels: {app: helm-controller-shard1}}
  - {node: n2, namespace: flux-system, labels: {app: helm-controller-shard2}}
  expect: [{operation: Releasing, nodes: [n1]}]
- name: the controller is also found in the namespaces of the release and of its Kustomization
  patch: {metadata: {labels: {kustomize.toolkit.fluxcd.io/namespace: gitops}}, status: {conditions: *upgrading}}
  pods:
  - {node: n1, labels: {app: helm-controller, pod-template-hash: 5d8}}
  - {node: n2, namespace: gitops, labels: {app: helm-controller}}
  - {node: n3, namespace: other, labels: {app: helm-controller}}
  expect: [{operation: Releasing, nodes: [n1, n2]}]
- name: a release blocks the nodes of bare pods, which may be its hooks or tests
  patch: {status: {conditions: *upgrading}}
  pods: &hooks
  - {name: web-migrate, node: n1}
  - {name: web-old-test, node: n2, state: Succeeded}
  - {node: n3, labels: {controller-revision-hash: db-5d8}}
  - {node: n4, labels: {job-name: report}}
  - {name: web-migrate, node: n5, namespace: prod}
  expect: [{operation: Releasing, nodes: [n1]}]
- name: the hooks of an uninstall block their nodes too
  patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}
  pods: *hooks
  expect: [{operation: Deleting, nodes: [n1]}]
- name: hooks run in the target namespace
  patch: {spec: {targetNamespace: prod}, status: {conditions: *upgrading}}
  pods: *hooks
  expect: [{operation: Releasing, nodes: [n5]}]
- name: a release into another cluster has no hooks in this one
  patch: {spec: {kubeConfig: {secretRef: {name: edge}}}, status: {conditions: *upgrading}}
  pods: *hooks
  expect: [{operation: Releasing, nodes: []}]
timelines:
- name: an upgrade waits for a dependency and succeeds
  steps:
  - patch: {status: {conditions: [{type: Ready, status: "False", reason: DependencyNotReady}]}}
    active: [{operation: WaitingForDependency, class: Waiting}]
  - patch: {status: {conditions: *upgrading}}
    active: [{operation: Releasing, class: Working, message: "Running 'upgrade' action"}]
    completed: [{operation: WaitingForDependency, outcome: Superseded, supersededBy: Releasing}]
  - patch: {status: {conditions: [{type: Ready, status: "True", reason: UpgradeSucceeded}]}}
    active: []
    completed: [{operation: Releasing, outcome: Succeeded}]
- name: a failed upgrade is work until its rollback is over
  steps:
  - patch: {status: {conditions: *upgrading}}
    active: [Releasing]
  - patch:
      status:
        conditions:
        - {type: Reconciling, status: "True", reason: Progressing, message: "Running 'rollback' action"}
        - {type: Ready, status: "False", reason: UpgradeFailed, message: timed out}
    active: [Releasing, {operation: Failing, class: Failing, message: timed out}]
  - patch:
      status:
        conditions:
        - {type: Reconciling, status: "True", reason: ProgressingWithRetry, message: "Running 'rollback' action"}
        - {type: Ready, status: "False", reason: RollbackSucceeded}
    active: [Failing]
    completed: [{operation: Releasing, outcome: Failed}]
