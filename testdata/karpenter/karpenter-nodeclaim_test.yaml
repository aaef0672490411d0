apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: karpenter-nodeclaim-rules
file: karpenter-nodeclaim.yaml
cases:
- name: an initialized claim is idle
  expect: []
- name: a claim that could be consolidated is idle
  patch: {status: {conditions: [{type: Initialized, status: "True"}, {type: Consolidatable, status: "True"}]}}
  expect: []
- name: a launch that is slow is still work
  patch: {status: {nodeName: null, conditions: [{type: Launched, status: Unknown, message: throttled}]}}
  expect:
  - {operation: Provisioning, class: Working, message: throttled}
- name: a refused launch is a fault
  patch: {status: {nodeName: null, conditions: [{type: Launched, status: "False", message: no capacity}]}}
  expect:
  - {operation: Provisioning, class: Failing, message: no capacity}
- name: a launch that keeps failing is a fault
  patch: {status: {nodeName: null, conditions: [{type: Launched, status: Unknown, reason: LaunchFailed, message: access denied}]}}
  expect: [{operation: Provisioning, class: Failing, message: access denied, drains: false}]
- name: a claim that matches two nodes is a fault
  patch: {status: {conditions: [{type: Launched, status: "True"}, {type: Registered, status: "False", reason: MultipleNodesFound}]}}
  expect: [{operation: Provisioning, class: Failing}]
- name: a claim whose node never gets its GPU blocks only that node
  patch: {status: {conditions: [{type: Initialized, status: Unknown, reason: ResourceNotRegistered}]}}
  expect: [{operation: Provisioning, class: Working, nodes: [n1]}]
timelines:
- name: a claim launches, registers and is initialized
  steps:
  - patch: {status: null}
    active: [{operation: Provisioning, class: Working, nodes: []}]
  - patch: {status: {conditions: [{type: Launched, status: "True"}, {type: Registered, status: Unknown, message: no node yet}]}}
    active: [{operation: Provisioning, message: no node yet}]
  - patch:
      status:
        nodeName: n1
        conditions:
        - {type: Launched, status: "True"}
        - {type: Registered, status: "True"}
        - {type: Initialized, status: Unknown, message: a startup taint remains}
    active: [{operation: Provisioning, message: a startup taint remains, nodes: [n1]}]
  - file: karpenter-nodeclaim.yaml
    active: []
    completed: [{operation: Provisioning, outcome: Succeeded}]
- name: a claim that never registers is deleted
  steps:
  - patch: {status: null}
    active: [Provisioning]
  - patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}
    active: [Terminating]
    completed: [{operation: Provisioning, outcome: Failed}]
- name: a drifted node is disrupted, drained and terminated
  steps:
  - patch: {status: {conditions: [{type: Initialized, status: "True"}, {type: Drifted, status: "True"}]}}
    active: [{operation: Drifted, class: Steady}]
  - patch: {status: {conditions: [{type: Initialized, status: "True"}, {type: DisruptionReason, status: "True", reason: Drifted}]}}
    active: [Drifted, {operation: Disrupting, class: Working, message: Drifted, nodes: [n1]}]
  - wait: 2m
    active: [Disrupting]
    completed: [{operation: Drifted, outcome: Ended}]
  - patch:
      metadata: {deletionTimestamp: "2026-01-01T00:02:00Z"}
      status: {conditions: [{type: Drained, status: Unknown, message: draining}]}
    active: [{operation: Terminating, class: Working, message: draining}]
    completed: [{operation: Disrupting, outcome: Superseded, supersededBy: Terminating}]
  - patch: {status: {conditions: [{type: Drained, status: "True"}, {type: VolumesDetached, status: Unknown, message: detaching}]}}
    active: [{operation: Terminating, message: detaching}]
  - patch:
      status:
        conditions:
        - {type: Drained, status: "True"}
        - {type: VolumesDetached, status: "True"}
        - {type: InstanceTerminating, status: Unknown, message: stopping the instance}
    active: [{operation: Terminating, message: stopping the instance}]
  - delete: true
    active: []
    completed: [{operation: Terminating, outcome: Succeeded}]
