apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: taskrun-rules
file: taskrun.yaml

cases:
- name: a run blocks its pod's node before the status names the pod
  pods: [{node: n1, labels: {tekton.dev/taskRun: build}}, {node: n2}]
  expect: [{operation: Running, class: Working, nodes: [n1], progress: null}]
- name: a pod that is starting blocks its node
  patch: {status: {podName: build-pod, conditions: [{type: Succeeded, status: Unknown, reason: Pending}]}}
  pods: [{name: build-pod, node: n1, state: ContainerCreating}, {node: n2}]
  expect: [{operation: Pending, class: Working, nodes: [n1]}]
- name: a run with no pod waits
  patch: {status: {conditions: [{type: Succeeded, status: Unknown, reason: Pending}]}}
  expect: [{operation: Pending, class: Waiting}]
- name: a run waits for a node with room
  patch: {status: {podName: build-pod, conditions: [{type: Succeeded, status: Unknown, reason: ExceededNodeResources}]}}
  expect: [{operation: Pending, class: Waiting}]
- name: a run waits for quota
  patch: {status: {conditions: [{type: Succeeded, status: Unknown, reason: ExceededResourceQuota, message: over quota}]}}
  expect: [{operation: Pending, class: Waiting, message: over quota}]
- name: a run waits for a step's definition
  patch: {status: {conditions: [{type: Succeeded, status: Unknown, reason: ResolvingStepActionRef}]}}
  expect: [{operation: Pending, class: Waiting}]
- name: an image that cannot be pulled is not work
  patch: {status: {conditions: [{type: Succeeded, status: Unknown, reason: PullImageFailed}]}}
  expect: [{operation: Failing, class: Failing}]
- name: a run that is to be retried goes on
  patch: {status: {conditions: [{type: Succeeded, status: Unknown, reason: ToBeRetried}]}}
  expect: [Running]
- name: a run that ended while it was held is over
  patch: {spec: {status: TaskRunPending}, status: {conditions: [{type: Succeeded, status: "False", reason: TaskRunTimeout}]}}
  expect: []

timelines:
- name: a run is released, starts and succeeds
  steps:
  - patch: {spec: {status: TaskRunPending}}
    active: [{operation: Held, class: Waiting}]
  - patch: {spec: {status: null}, status: {conditions: [{type: Succeeded, status: Unknown, reason: ResolvingTaskRef}]}}
    active: [Pending]
    completed: [{operation: Held, outcome: Succeeded}]
  - patch:
      status:
        podName: build-pod
        conditions: [{type: Succeeded, status: Unknown, reason: Running}]
        steps: [{name: fetch, terminated: {exitCode: 0}}, {name: compile}]
    active: [{operation: Running, progress: 50}]
    completed: [{operation: Pending, outcome: Succeeded}]
  - patch: {status: {conditions: [{type: Succeeded, status: "True", reason: Succeeded}]}}
    active: []
    completed: [{operation: Running, outcome: Succeeded}]
- name: a run's pod is evicted
  steps:
  - patch: {status: {conditions: [{type: Succeeded, status: Unknown, reason: Running}]}}
    active: [Running]
  - patch: {status: {conditions: [{type: Succeeded, status: "False", reason: PodEvicted}]}}
    active: []
    completed: [{operation: Running, outcome: Failed}]
