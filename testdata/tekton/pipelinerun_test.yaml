apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: pipelinerun-rules
file: pipelinerun.yaml
podDefaults: {labels: {tekton.dev/pipelineRun: release}}

cases:
- name: a run blocks the nodes of its tasks that have not finished
  patch: {status: {conditions: [{type: Succeeded, status: Unknown, reason: Running, message: 1 of 3 tasks done}]}}
  pods: [{node: n1, state: Succeeded}, {node: n2}, {node: n3, labels: {tekton.dev/pipelineRun: other}}]
  expect: [{operation: Running, class: Working, nodes: [n2], message: 1 of 3 tasks done}]
- name: a new run blocks no node
  pods: []
  expect: [{operation: Running, nodes: []}]
- name: a run waits for a task's definition
  patch: {status: {conditions: [{type: Succeeded, status: Unknown, reason: ResolvingTaskRef}]}}
  expect: [{operation: Pending, class: Waiting}]

timelines:
- name: a run is released, and completes with a task skipped
  steps:
  - patch: {spec: {status: PipelineRunPending}}
    active: [{operation: Held, class: Waiting}]
  - patch: {spec: {status: null}, status: {conditions: [{type: Succeeded, status: Unknown, reason: ResolvingPipelineRef}]}}
    active: [Pending]
    completed: [{operation: Held, outcome: Succeeded}]
  - patch: {status: {conditions: [{type: Succeeded, status: Unknown, reason: Running}]}}
    active: [Running]
    completed: [{operation: Pending, outcome: Succeeded}]
  - patch: {status: {conditions: [{type: Succeeded, status: "True", reason: Completed}]}}
    active: []
    completed: [{operation: Running, outcome: Succeeded}]
- name: a cancelled run goes on until its final tasks end
  steps:
  - patch:
      spec: {status: CancelledRunFinally}
      status: {conditions: [{type: Succeeded, status: Unknown, reason: CancelledRunningFinally}]}
    active: [Running]
  - patch: {status: {conditions: [{type: Succeeded, status: "False", reason: Cancelled}]}}
    active: []
    completed: [{operation: Running, outcome: Failed}]
