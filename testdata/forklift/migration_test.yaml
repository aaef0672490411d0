apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: forklift-migration-rules
file: migration.yaml

cases:
- name: a run with no VM entries yet has no progress
  patch: {status: {conditions: [{type: Running, status: "True", message: The run has begun}]}}
  expect: [{operation: Running, class: Working, message: The run has begun, progress: null, nodes: null}]
- name: the message comes from a blocking condition, if there is one
  patch:
    status:
      conditions:
      - {type: Running, status: "True"}
      - {type: VMNotFound, status: "True", category: Critical, message: VM not found}
  expect: [{operation: Running, message: VM not found}]
- name: one VM that is copying keeps a warm run working
  patch:
    status:
      vms: [{name: web, phase: CopyingPaused}, {name: db, phase: CopyDisks}]
      conditions: [{type: Running, status: "True"}]
  expect: [{operation: Running, class: Working}]
- name: a finished VM does not keep a warm run working
  patch:
    status:
      vms: [{name: web, phase: CopyingPaused}, {name: db, phase: Completed, completed: "2026-01-01T00:05:00Z"}]
      conditions: [{type: Running, status: "True"}]
  expect: [{operation: Running, class: Waiting, progress: 50}]
- name: a new run is queued, and its parent is its plan
  expect:
  - operation: Pending
    class: Waiting
    parent: {group: forklift.konveyor.io, kind: Plan, name: from-vsphere, namespace: forklift}
- name: a run with a completion time is over
  patch: {status: {completed: "2026-01-01T00:05:00Z", conditions: [{type: Running, status: "True"}]}}
  expect: []
- name: a run that started and then stopped is not queued again
  patch: {status: {started: "2026-01-01T00:00:00Z", vms: [{name: web, phase: CopyingPaused}]}}
  expect: []
- name: a run blocks the nodes of the controller and of its own pods
  patch: {metadata: {uid: run-1}, status: {conditions: [{type: Running, status: "True"}]}}
  pods:
  - {node: n1, labels: {app: forklift, control-plane: controller-manager}}
  - {node: n2, labels: {migration: run-1}}
  - {node: n3, labels: {migration: run-2}}
  expect: [{operation: Running, nodes: [n1, n2]}]

timelines:
- name: a warm run copies, rests until its cutover, and succeeds
  steps:
  - patch:
      status:
        vms: [{name: web, phase: CopyDisks}]
        started: "2026-01-01T00:00:00Z"
        conditions: [{type: Running, status: "True"}]
    active: [{operation: Running, class: Working, progress: 0}]
  - patch: {status: {vms: [{name: web, phase: CopyingPaused}]}}
    active: [{operation: Running, class: Waiting, message: Waiting for the next copy or the cutover}]
  - patch: {status: {vms: [{name: web, phase: Finalize}]}}
    active: [{operation: Running, class: Working}]
  - patch:
      status:
        vms: [{name: web, phase: Completed, completed: "2026-01-01T00:05:00Z"}]
        conditions: [{type: Succeeded, status: "True"}]
    active: []
    completed: [{operation: Running, outcome: Succeeded}]
- name: a run fails, though its VM reads Completed
  steps:
  - patch: {status: {conditions: [{type: Running, status: "True"}]}}
    active: [Running]
  - patch:
      status:
        vms: [{name: web, phase: Completed, completed: "2026-01-01T00:05:00Z"}]
        conditions: [{type: Failed, status: "True"}]
    active: []
    completed: [{operation: Running, outcome: Failed}]
- name: a cancelled run has not succeeded
  steps:
  - patch: {status: {conditions: [{type: Running, status: "True"}]}}
    active: [Running]
  - patch: {status: {conditions: [{type: Canceled, status: "True"}]}}
    active: []
    completed: [{operation: Running, outcome: Failed}]
- name: a queued run gets its turn
  steps:
  - patch: {status: {conditions: [{type: Ready, status: "True"}]}}
    active: [Pending]
  - patch: {status: {started: "2026-01-01T00:00:00Z", conditions: [{type: Running, status: "True"}]}}
    active: [{operation: Running, started: "2026-01-01T00:00:00Z"}]
    completed: [{operation: Pending, outcome: Succeeded}]
