apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: capi-machinedeployment-rules
file: capi-machinedeployment.yaml
cases:
- name: a settled MachineDeployment is idle
  expect: []
- name: a MachineDeployment with no status is idle
  patch: {status: null}
  expect: []
- name: the condition overrules the phase ScalingUp, which a node reboot causes
  patch: {status: {phase: ScalingUp}}
  expect: []
- name: older APIs report a scale-up in the phase alone
  patch: {status: {phase: ScalingUp, conditions: null}}
  expect: [ScalingUp]
- name: older APIs report a scale-down in the phase alone
  patch: {status: {phase: ScalingDown, conditions: null}}
  expect: [ScalingDown]
- name: replacing an unhealthy Machine is work
  patch: {status: {conditions: [{type: Remediating, status: "True", message: workers-abcde is unhealthy}]}}
  expect:
  - {operation: Remediating, class: Working, message: workers-abcde is unhealthy, nodes: []}
- name: a rollout with no replica count has no progress
  patch: {spec: {replicas: null}, status: {conditions: [{type: RollingOut, status: "True"}]}}
  expect:
  - {operation: RollingOut, progress: null}
- name: a pause with nothing pending is a lasting state
  patch: {status: {conditions: [{type: Paused, status: "True"}]}}
  expect:
  - {operation: Paused, class: Steady}
- name: a paused cluster stops even scaling
  patch: {status: {conditions: [{type: Paused, status: "True"}, {type: ScalingUp, status: "True"}]}}
  expect:
  - {operation: Paused, class: Waiting}
- name: a paused cluster stops a deletion
  patch: {status: {conditions: [{type: Paused, status: "True"}, {type: Deleting, status: "True"}]}}
  expect:
  - {operation: Paused, class: Waiting}
- name: a paused spec lets scaling go on
  patch: {spec: {paused: true}, status: {conditions: [{type: ScalingDown, status: "True"}]}}
  expect: [ScalingDown, {operation: Paused, class: Steady}]
- name: a paused spec stops a rollout
  patch: {spec: {paused: true}, status: {conditions: [{type: RollingOut, status: "True"}]}}
  expect:
  - {operation: Paused, class: Waiting}
- name: a paused cluster stops a remediation
  patch: {status: {conditions: [{type: Paused, status: "True"}, {type: Remediating, status: "True"}]}}
  expect:
  - {operation: Paused, class: Waiting}
- name: the condition also overrules the phase ScalingDown
  patch: {status: {phase: ScalingDown}}
  expect: []
- name: a rollout may take any node next
  patch: {spec: {rollout: {strategy: {type: RollingUpdate}}}, status: {conditions: [{type: RollingOut, status: "True"}]}}
  expect: [{operation: RollingOut, class: Working, nodes: null, drains: true}]
- name: under OnDelete, outdated Machines wait for a person
  patch: {spec: {rollout: {strategy: {type: OnDelete}}}, status: {upToDateReplicas: 0, conditions: [{type: RollingOut, status: "True"}]}}
  expect: [{operation: RollingOut, class: Waiting, drains: false}]
- name: under OnDelete, replacing a deleted Machine is work
  patch:
    spec: {rollout: {strategy: {type: OnDelete}}}
    status: {conditions: [{type: RollingOut, status: "True"}, {type: ScalingUp, status: "True"}]}
  expect: [{operation: RollingOut, class: Waiting}, {operation: ScalingUp, class: Working, nodes: []}]
- name: a scale-down whose drain is stuck leaves the other nodes alone
  patch: {status: {conditions: [{type: ScalingDown, status: "True", lastTransitionTime: "2025-12-01T00:00:00Z"}]}}
  expect: [{operation: ScalingDown, nodes: [], started: "2025-12-01T00:00:00Z"}]
- name: a scale-up with no template is a fault
  patch:
    status:
      conditions:
      - &blocked {type: ScalingUp, status: "True", message: Scaling up from 3 to 4 replicas is blocked because its template is gone}
  expect: [{operation: ScalingUp, class: Failing}]
- name: a missing template halts a rollout
  patch: {status: {conditions: [{type: RollingOut, status: "True"}, *blocked]}}
  expect: [{operation: RollingOut, class: Failing}]
timelines:
- name: a rollout is one operation, whatever its surge does
  steps:
  - patch:
      status:
        upToDateReplicas: null
        conditions: [{type: Available, status: "True"}, {type: RollingOut, status: "True", message: 4 machines are outdated}]
    active: [{operation: RollingOut, class: Working, progress: 0, message: 4 machines are outdated}]
  - patch: {status: {upToDateReplicas: 3, conditions: [{type: RollingOut, status: "True"}, {type: ScalingDown, status: "True"}]}}
    active: [{operation: RollingOut, progress: 75}]
  - file: capi-machinedeployment.yaml
    active: []
    completed: [{operation: RollingOut, outcome: Succeeded}]
- name: a scale-up succeeds only once the MachineDeployment is available
  steps:
  - patch: {status: {conditions: [{type: ScalingUp, status: "True"}]}}
    active: [ScalingUp]
  - patch: {status: {conditions: [{type: ScalingUp, status: "False"}, {type: Available, status: "False"}]}}
    active: [ScalingUp]
  - file: capi-machinedeployment.yaml
    active: []
    completed: [{operation: ScalingUp, outcome: Succeeded}]
- name: a deletion succeeds when the object vanishes
  steps:
  - patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}
    active: [{operation: Deleting, class: Working}]
  - delete: true
    active: []
    completed: [{operation: Deleting, outcome: Succeeded}]
