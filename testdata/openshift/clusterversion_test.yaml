apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: clusterversion-rules
file: clusterversion.yaml
cases:
- name: an updated cluster is idle
  expect: []
- name: a ClusterVersion with no status is idle
  patch: {status: null}
  expect: []
- name: an abandoned update further back in the history is over
  patch: {status: {history: [{state: Completed}, {state: Partial}]}}
  expect: []
- name: the first install is not yet available
  patch:
    status:
      conditions: [{type: Available, status: "False"}, {type: Progressing, status: "True"}]
  expect:
  - {operation: Deploying, class: Working, clusterWide: true, progress: null}
- name: a fault during the first install is still work
  patch:
    status:
      conditions: [{type: Progressing, status: "True"}, {type: Failing, status: "True"}]
  expect:
  - {operation: Healing, class: Working}
- name: Failing=Unknown is a slow update, not a fault
  patch:
    status:
      conditions:
      - {type: Available, status: "True"}
      - {type: Progressing, status: "True"}
      - {type: Failing, status: Unknown, reason: SlowClusterOperator}
  expect: [Reconciling]
- name: a fault outside an update, as a reboot can cause, is not work
  patch:
    status:
      conditions: [{type: Available, status: "True"}, {type: Failing, status: "True", message: etcd is degraded}]
  expect:
  - {operation: Failing, class: Failing, message: etcd is degraded}
- name: a cluster that is neither available nor progressing is failing
  patch: {status: {conditions: [{type: Available, status: "False"}]}}
  expect: [Failing]
- name: Upgradeable=False is a lasting state
  patch: {status: {conditions: [{type: Upgradeable, status: "False", message: an API is in use}]}}
  expect:
  - {operation: NotUpgradeable, class: Steady, message: an API is in use}
- name: a release that is being fetched is the start of an update
  patch: {status: {conditions: [{type: ReleaseAccepted, status: Unknown, reason: RetrievePayload, message: Retrieving 4.18.2}]}}
  expect: [{operation: Preparing, class: Working, clusterWide: true, drains: true, message: Retrieving 4.18.2}]
- name: a release that was refused never starts
  patch: {status: {conditions: [{type: ReleaseAccepted, status: "False", reason: PreconditionChecks}]}}
  expect: []
timelines:
- name: an update meets a fault, goes on and completes
  steps:
  - patch:
      status:
        history: [{state: Partial, version: 4.18.2, startedTime: "2025-12-31T23:50:00Z"}, {state: Completed}]
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "True", message: "Working towards 4.18.2: 106 of 863 done (12% complete)"}
    active:
    - {operation: Reconciling, class: Working, clusterWide: true, progress: 12, started: "2025-12-31T23:50:00Z"}
    - {operation: PartialUpdate, class: Working, clusterWide: true}
  - patch:
      status:
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "True", message: Unable to apply 4.18.2}
        - {type: Failing, status: "True", message: dns is degraded}
    active: [Reconciling, ReconcilingDegraded, PartialUpdate]
  - wait: 10m
    active:
    - {operation: ReconcilingDegraded, class: Working, message: dns is degraded, progress: null}
    - PartialUpdate
    completed: [{operation: Reconciling, outcome: Ended}]
  - file: clusterversion.yaml
    active: []
    completed:
    - {operation: ReconcilingDegraded, outcome: Succeeded}
    - {operation: PartialUpdate, outcome: Succeeded}
