apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: nnce-rules
file: nnce.yaml

cases:
- name: an enactment with no status is left to its policy
  expect: []
- name: an enactment names its node and its policy
  patch: {status: {conditions: [{type: Progressing, status: "True", message: Applying}]}}
  expect:
  - operation: Configuring
    class: Working
    message: Applying
    nodes: [n1]
    parent: {group: nmstate.io, kind: NodeNetworkConfigurationPolicy, name: bridge}
- name: an enactment without labels is on no known node
  patch: {metadata: {labels: null}, status: {conditions: [{type: Progressing, status: "True"}]}}
  expect: [{operation: Configuring, nodes: null, parent: null}]

timelines:
- name: a node waits its turn and is configured
  steps:
  - patch: {status: {conditions: [{type: Pending, status: "True"}]}}
    active: [{operation: Pending, class: Waiting}]
  - patch: {status: {conditions: [{type: Progressing, status: "True"}]}}
    active: [Configuring]
    completed: [{operation: Pending, outcome: Succeeded}]
  - patch: {status: {conditions: [{type: Progressing, status: "False"}, {type: Available, status: "True"}]}}
    active: []
    completed: [{operation: Configuring, outcome: Succeeded}]
- name: a node retries, then gives up
  steps:
  - patch:
      status: {conditions: [{type: Progressing, status: "True"}, {type: Failing, status: "True", reason: Retrying}]}
    active: [{operation: Configuring, class: Working}, {operation: Failing, class: Failing}]
  - patch:
      status:
        conditions:
        - {type: Progressing, status: "False"}
        - {type: Failing, status: "True", reason: FailedToConfigure, message: No such interface}
    active: [{operation: Failing, message: No such interface}]
    completed: [{operation: Configuring, outcome: Failed}]
- name: a node is skipped because another has failed
  steps:
  - patch: {status: {conditions: [{type: Pending, status: "True"}]}}
    active: [Pending]
  - patch: {status: {conditions: [{type: Aborted, status: "True"}]}}
    active: []
    completed: [{operation: Pending, outcome: Failed}]
- name: an enactment that vanishes has no outcome
  steps:
  - patch: {status: {conditions: [{type: Progressing, status: "True"}]}}
    active: [Configuring]
  - patch: {status: {conditions: [{type: Progressing, status: "False"}]}}
    active: [Configuring]
  - delete: true
    active: []
    completed: [{operation: Configuring, outcome: SubjectDeleted}]
