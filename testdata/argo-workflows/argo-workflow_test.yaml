apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: argo-workflow-rules
file: argo-workflow.yaml
podDefaults: {labels: {workflows.argoproj.io/workflow: etl}}

cases:
- name: a new workflow waits
  expect: [{operation: Pending, class: Waiting}]
- name: an empty phase waits too
  patch: {status: {phase: ""}}
  expect: [Pending]
- name: a workflow blocks the nodes of its pods
  patch: {status: {phase: Running, progress: 1/4}}
  pods: [{node: n1, state: Succeeded}, {node: n2}, {node: n3, labels: {workflows.argoproj.io/workflow: other}}]
  expect: [{operation: Running, class: Working, nodes: [n2], progress: 25}]
- name: a workflow that is stuck on a deleted pod blocks no node
  patch: {status: {phase: Running, progress: 0/0, nodes: {a: {type: Pod, phase: Running, hostNodeName: n1}}}}
  pods: []
  expect: [{operation: Running, nodes: [], progress: null}]
- name: a suspended workflow is work while a pod starts
  patch: {spec: {suspend: true}, status: {phase: Running, nodes: {a: {type: Pod, phase: Pending}}}}
  expect: [{operation: Running, class: Working}, Suspended]
- name: a suspended workflow whose steps are compressed may have pods
  patch: {spec: {suspend: true}, status: {phase: Running, compressedNodes: H4sI}}
  expect: [{operation: Running, class: Working}, Suspended]
- name: a suspended workflow whose steps are in a database may have pods
  patch: {spec: {suspend: true}, status: {phase: Running, offloadNodeStatusVersion: "fnv:1"}}
  expect: [{operation: Running, class: Working}, Suspended]
- name: a workflow that ended while suspended is over
  patch: {spec: {suspend: true}, status: {phase: Failed}}
  expect: []

timelines:
- name: a workflow waits for approval between two steps
  steps:
  - patch: {status: {phase: Pending, message: waiting for a lock}}
    active: [{operation: Pending, message: waiting for a lock}]
  - patch: {status: {phase: Running, message: null, nodes: {a: {type: Pod, phase: Running}, b: {type: Suspend, phase: Running}}}}
    active: [{operation: Running, class: Working}, {operation: Suspended, class: Waiting}]
    completed: [{operation: Pending, outcome: Succeeded}]
  - patch: {status: {nodes: {a: {phase: Succeeded}}}}
    active: [{operation: Running, class: Waiting}, Suspended]
  - patch: {status: {nodes: {b: {phase: Succeeded}}}}
    active: [{operation: Running, class: Working}]
    completed: [{operation: Suspended, outcome: Succeeded}]
  - patch: {status: {phase: Succeeded}}
    active: []
    completed: [{operation: Running, outcome: Succeeded}]
- name: a step's pod is deleted
  steps:
  - patch: {status: {phase: Running}}
    active: [Running]
  - patch: {status: {phase: Error, message: pod deleted}}
    active: []
    completed: [{operation: Running, outcome: Failed}]
