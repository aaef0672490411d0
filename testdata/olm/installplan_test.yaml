apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: installplan-rules
file: installplan.yaml
cases:
- name: a new plan has no status and is being planned
  expect:
  - {operation: Planning, class: Working, message: widgets.v1.0.0}
- name: a complete plan is kept and is idle
  patch: {spec: {approved: true}, status: {phase: Complete}}
  expect: []
- name: a plan is unapproved unless it says otherwise
  patch: {spec: {approved: null}, status: {phase: RequiresApproval}}
  expect: [RequiresApproval]
- name: a plan whose bundle is still being unpacked has no steps and no progress
  patch: {status: {phase: Installing}}
  expect:
  - {operation: Installing, progress: null, nodes: []}
- name: a plan in a namespace with no OperatorGroup is stuck on a fault
  patch:
    status: {phase: Installing, conditions: [{type: Installed, status: "False", reason: InstallCheckFailed, message: no operator group}]}
  expect: [{operation: Installing, class: Failing, message: no operator group}]
timelines:
- name: a plan waits for approval, installs and completes
  steps:
  - patch: {status: {phase: RequiresApproval}}
    active: [{operation: RequiresApproval, class: Waiting}]
  - patch: {spec: {approved: true}}
    active: [{operation: Installing, class: Working}]
    completed: [{operation: RequiresApproval, outcome: Succeeded}]
  - patch:
      status:
        phase: Installing
        plan: [{status: Created}, {status: Present}, {status: WaitingForApi}, {status: Unknown}]
    active: [{operation: Installing, progress: 50}]
  - patch: {status: {phase: Complete}}
    active: []
    completed: [{operation: Installing, outcome: Succeeded}]
- name: a plan fails
  steps:
  - patch: {spec: {approved: true}, status: {phase: Installing}}
    active: [Installing]
  - patch:
      status: {phase: Failed, conditions: [{type: Installed, status: "False", message: the CRD would lose data}]}
    active: [{operation: Failed, class: Failing, message: the CRD would lose data}]
    completed: [{operation: Installing, outcome: Failed}]
