apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: nncp-rules
file: nncp.yaml

cases:
- name: a new policy is configuring nodes that it does not name
  expect:
  - operation: Configuring
    class: Working
    nodes: null
    clusterWide: false
    progress: null
    labels: {ifo.kubevirt.io/correlation-group: network-config, ifo.kubevirt.io/correlation-role: root}
- name: an edited policy is configuring before it is Progressing
  patch:
    status:
      conditions:
      - {type: Available, status: Unknown}
      - {type: Progressing, status: Unknown}
      - {type: Degraded, status: Unknown}
  expect: [Configuring]
- name: Progressing is enough, whatever the last result was
  patch:
    status:
      conditions:
      - {type: Available, status: "True"}
      - {type: Progressing, status: "True"}
      - {type: Degraded, status: "False"}
  expect: [Configuring]
- name: a policy that matches no node is idle
  patch: {status: {conditions: [{type: Ignored, status: "True"}]}}
  expect: []
- name: a degraded policy is not configuring
  patch: {status: {conditions: [{type: Degraded, status: "True"}]}}
  expect: [ConfiguringDegraded]
- name: a policy for one host blocks only that node, however long it is stuck
  patch:
    spec: {nodeSelector: {kubernetes.io/hostname: n1}}
    status: {conditions: [{type: Progressing, status: "True", lastTransitionTime: "2025-12-01T00:00:00Z"}]}
  expect: [{operation: Configuring, nodes: [n1], started: "2025-12-01T00:00:00Z"}]

timelines:
- name: a policy is applied
  steps:
  - patch:
      status: {conditions: [{type: Progressing, status: "True", message: Policy is progressing 1/4 nodes finished}]}
    active: [{operation: Configuring, progress: 25, message: Policy is progressing 1/4 nodes finished}]
  - patch:
      status:
        conditions:
        - {type: Available, status: "True"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "False"}
    active: []
    completed: [{operation: Configuring, outcome: Succeeded}]
- name: a policy fails on a node
  steps:
  - patch:
      status:
        conditions:
        - {type: Available, status: Unknown}
        - {type: Progressing, status: "True"}
        - {type: Degraded, status: Unknown}
    active: [Configuring]
  - patch:
      status:
        conditions:
        - {type: Available, status: "False"}
        - {type: Progressing, status: "False"}
        - {type: Degraded, status: "True", message: 1/4 nodes failed to configure}
    active: [{operation: ConfiguringDegraded, class: Failing, message: 1/4 nodes failed to configure}]
    completed: [{operation: Configuring, outcome: Failed}]
