apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: argocd-application-rules
file: argocd-application.yaml
cases:
- name: a synced Application keeps its last operation and is idle
  expect: []
- name: an Application with no status is idle
  patch: {status: null}
  expect: []
- name: drift is a lasting state
  patch: {status: {sync: {status: OutOfSync}}}
  expect:
  - {operation: OutOfSync, class: Steady}
- name: a sync between retries has a finish time and is still running
  patch:
    status:
      operationState: {phase: Running, startedAt: "2025-12-31T23:50:00Z", finishedAt: "2025-12-31T23:55:00Z"}
  expect:
  - {operation: Syncing, class: Working, message: null, started: "2025-12-31T23:50:00Z"}
- name: a sync that is being terminated is still work
  patch: {status: {operationState: {phase: Terminating}}}
  expect: [Syncing]
- name: a sync that needs a prune confirmed waits
  patch: {status: {operationState: {phase: Running, message: Waiting for pruning confirmation of v1/Namespace/old}}}
  expect:
  - {operation: Syncing, class: Waiting}
- name: a sync that could not start has failed
  patch: {status: {operationState: {phase: Error}}}
  expect: [SyncFailed]
- name: later releases ask for the confirmation in lower case
  patch: {status: {operationState: {phase: Running, message: waiting for pruning confirmation of /Namespace/old}}}
  expect: [{operation: Syncing, class: Waiting}]
- name: removing what an Application deployed is work
  patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}
  expect: [{operation: Deleting, class: Working, started: "2026-01-01T00:00:00Z"}]
- name: a removal that meets an error is failing
  patch:
    metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}
    status: {conditions: [{type: DeletionError, message: the cluster is unreachable}]}
  expect: [{operation: Deleting, class: Failing, message: the cluster is unreachable}]
- name: a synced Application whose Ingress gets no address blocks no node
  patch: {status: {health: {status: Progressing}}}
  expect: [{operation: Progressing, class: Working, nodes: []}]
- name: a sync blocks the node of a hook that is a bare pod
  patch:
    status:
      operationState:
        phase: Running
        syncResult:
          resources:
          - {kind: Pod, namespace: shop, name: migrate, hookType: PreSync}
          - {kind: Pod, namespace: shop, name: tool}
          - {kind: ConfigMap, namespace: shop, name: tool, hookType: PreSync}
  pods: [{name: migrate, namespace: shop, node: n1}, {name: tool, namespace: shop, node: n2}]
  expect: [{operation: Syncing, class: Working, nodes: [n1]}]
- name: a sync with no bare-pod hook blocks no node
  patch: {status: {operationState: {phase: Running}}}
  expect: [{operation: Syncing, nodes: []}]
- name: a sync that has failed and awaits its next attempt is not work
  patch:
    status:
      operationState: {phase: Running, finishedAt: "2025-12-31T23:55:00Z", message: "quota exceeded. Retrying attempt #7 at 12:01AM."}
  expect: [{operation: Syncing, class: Failing}]
- name: a sync is Working again during its next attempt
  patch: {status: {operationState: {phase: Running, message: "quota exceeded. Retrying attempt #7 at 12:01AM."}}}
  expect: [{operation: Syncing, class: Working}]
timelines:
- name: a sync is requested and succeeds, and the Application turns healthy
  steps:
  - patch: {operation: {sync: {revision: main}}}
    active: [{operation: Syncing, class: Working, message: A sync has been requested}]
  - patch: {status: {operationState: {phase: Running, message: waiting for a hook}, health: {status: Progressing}}}
    active: [{operation: Syncing, message: waiting for a hook}, {operation: Progressing, class: Working}]
  - patch: {operation: null, status: {operationState: {phase: Succeeded}}}
    active: [Progressing]
    completed: [{operation: Syncing, outcome: Succeeded}]
  - patch: {status: {health: {status: Healthy}}}
    active: []
    completed: [{operation: Progressing, outcome: Succeeded}]
- name: a sync fails and is tried again
  steps:
  - patch: {status: {operationState: {phase: Running}, health: {status: Progressing}}}
    active: [Syncing, Progressing]
  - patch: {status: {operationState: {phase: Failed, message: a hook failed}, health: {status: Degraded}}}
    active: [{operation: SyncFailed, class: Failing, message: a hook failed}, {operation: Degraded, class: Failing}]
    completed: [{operation: Syncing, outcome: Failed}, {operation: Progressing, outcome: Failed}]
  - patch: {operation: {sync: {revision: main}}}
    active: [Syncing, Degraded]
    completed: [{operation: SyncFailed, outcome: Superseded, supersededBy: Syncing}]
