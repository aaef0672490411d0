apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: vitistack-machine-rules
file: machine.yaml

cases:
- name: a machine with no status is pending
  expect: [{operation: Pending, class: Working, nodes: null, message: null}]
- name: a machine that fits no node waits
  patch: {status: {phase: Pending, state: ErrorUnschedulable}}
  expect: [{operation: Pending, class: Waiting, message: ErrorUnschedulable}]
- name: a machine waits for its volume
  patch: {status: {phase: Pending, state: WaitingForVolumeBinding}}
  expect: [{operation: Pending, class: Waiting}]
- name: a machine waits to be received
  patch: {status: {phase: Pending, state: WaitingForReceiver}}
  expect: [{operation: Pending, class: Waiting}]
- name: a failed machine is not pending, whatever its state
  patch: {status: {phase: Failed, state: ErrorUnschedulable, failureReason: NoCapacity}}
  expect: [{operation: Failed, class: Failing, message: NoCapacity}]
- name: an old failure does not count once the machine runs
  patch: {status: {phase: Running, state: Running, failureMessage: Cannot create the disk}}
  expect: []
- name: the documented phase Terminating is work
  patch: {status: {phase: Terminating}}
  expect: [{operation: Terminating, class: Working}]
- name: the KubeVirt provider shows termination only in the state
  patch: {status: {phase: Succeeded, state: Terminating}}
  expect: [Terminating]
- name: a machine blocks the node of its launcher
  pods: [{node: n1, labels: {vitistack.io/source-machine: worker-1}}, {node: n2, labels: {vitistack.io/source-machine: worker-2}}]
  expect: [{operation: Pending, nodes: [n1]}]
- name: a machine in another cluster blocks none
  pods: []
  expect: [{operation: Pending, nodes: []}]
- name: a machine that is being scheduled is still pending
  patch: {status: {phase: Scheduling}}
  expect: [{operation: Pending, class: Working}]
- name: a machine that has been scheduled is still pending
  patch: {status: {phase: Scheduled}}
  expect: [Pending]

timelines:
- name: a machine is created
  steps:
  - patch: {status: {phase: Creating}}
    active: [{operation: Creating, class: Working}]
  - patch: {status: {phase: Pending, state: Starting}}
    active: [Creating, Pending]
  - patch: {status: {phase: Running, state: Running}}
    active: []
    completed: [{operation: Creating, outcome: Succeeded}, {operation: Pending, outcome: Succeeded}]
- name: a machine fails, then recovers
  steps:
  - patch: {status: {phase: Pending}}
    active: [Pending]
  - patch: {status: {phase: Failed, failureMessage: Cannot create the disk}}
    active: [{operation: Failed, message: Cannot create the disk}]
    completed: [{operation: Pending, outcome: Failed}]
  - patch: {status: {phase: Running}}
    active: [Failed]
  - wait: 31s
    active: []
    completed: [{operation: Failed, outcome: Ended}]
- name: a machine stops, in the phases of the API
  steps:
  - patch: {status: {phase: Stopping}}
    active: [{operation: Stopping, class: Working}]
  - patch: {status: {phase: Stopped}}
    active: []
    completed: [{operation: Stopping, outcome: Succeeded}]
- name: a machine stops, as the KubeVirt provider writes it
  steps:
  - patch: {status: {phase: Succeeded, state: Stopping}}
    active: [Stopping]
  - patch: {status: {state: Stopped}}
    active: []
    completed: [{operation: Stopping, outcome: Succeeded}]
- name: a deletion cuts a start short
  steps:
  - patch: {status: {phase: Pending}}
    active: [Pending]
  - patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}
    active: [Terminating]
    completed: [{operation: Pending, outcome: Superseded, supersededBy: Terminating}]
  - patch: {status: {phase: Terminated}}
    active: []
    completed: [{operation: Terminating, outcome: Succeeded}]
