apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: upgrade-plan-rules
file: upgrade-plan.yaml
podDefaults: {labels: {upgrade.cattle.io/plan: agents}}

cases:
- name: a new plan has no status
  expect: []
- name: a plan drains, and its pod names the node where the host name does not
  patch: {status: {applying: [n1], latestVersion: v1.34.3}}
  pods: [{node: n1.example.com}, {node: n2, labels: {upgrade.cattle.io/plan: servers}}]
  expect:
  - {operation: Applying, class: Working, drains: true, nodes: [n1, n1.example.com], message: Applying v1.34.3 to n1}
- name: an invalid plan is failing
  patch: {status: {conditions: [{type: Validated, status: "False", message: bad window}]}}
  expect: [{operation: Failing, class: Failing, message: bad window}]
- name: a plan whose channel does not answer is failing
  patch: {status: {conditions: [{type: LatestResolved, status: "False", message: timed out}]}}
  expect: [{operation: Failing, message: timed out}]
- name: a plan that cannot select its nodes is failing
  patch: {status: {conditions: [{type: Complete, status: "False", reason: SelectNodesFailed, message: bad selector}]}}
  expect: [{operation: Failing, message: bad selector}]

timelines:
- name: a plan goes from node to node
  steps:
  - patch: {status: {applying: [n1], conditions: [{type: Complete, status: "False", reason: SyncJob}]}}
    pods: []
    active: [{operation: Applying, nodes: [n1]}]
  - patch: {status: {applying: [n2]}}
    active: [{operation: Applying, nodes: [n2]}]
  - patch: {status: {applying: null, conditions: [{type: Complete, status: "True", reason: Complete}]}}
    active: []
    completed: [{operation: Applying, outcome: Succeeded}]
  - patch: {status: {conditions: [{type: Complete, status: "False", reason: Waiting, message: outside the window}]}}
    active: [{operation: AwaitingWindow, class: Waiting, message: outside the window}]
- name: a Job fails, and its node stays in the list
  steps:
  - patch: {status: {applying: [n1]}}
    active: [Applying]
  - patch: {status: {conditions: [{type: Complete, status: "False", reason: JobFailed, message: deadline exceeded}]}}
    active: [{operation: Failing, message: deadline exceeded}]
    completed: [{operation: Applying, outcome: Failed}]
