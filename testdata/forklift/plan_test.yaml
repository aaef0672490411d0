apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: plan-rules
file: plan.yaml

cases:
- name: a run with no VM entries yet has no progress
  patch: {status: {conditions: [{type: Executing, status: "True", message: The run has begun}]}}
  expect: [{operation: Executing, class: Working, message: The run has begun, progress: null, nodes: null}]
- name: the message comes from a blocking condition, if there is one
  patch:
    status:
      conditions:
      - {type: Executing, status: "True"}
      - {type: VMNotFound, status: "True", category: Critical, message: VM not found}
  expect: [{operation: Executing, message: VM not found}]
- name: one VM that is copying keeps a warm run working
  patch:
    status:
      migration: {vms: [{name: web, phase: CopyingPaused}, {name: db, phase: CopyDisks}]}
      conditions: [{type: Executing, status: "True"}]
  expect: [{operation: Executing, class: Working}]
- name: a finished VM does not keep a warm run working
  patch:
    status:
      migration:
        vms: [{name: web, phase: CopyingPaused}, {name: db, phase: Completed, completed: "2026-01-01T00:05:00Z"}]
      conditions: [{type: Executing, status: "True"}]
  expect: [{operation: Executing, class: Waiting, progress: 50}]
- name: a plan that has never run is idle
  expect: []
- name: a plan that is no longer executing awaits no cutover
  patch:
    status: {migration: {vms: [{name: web, phase: CopyingPaused}]}, conditions: [{type: Canceled, status: "True"}]}
  expect: []
- name: a run blocks the nodes of the controller, and of the pods that copy and convert disks
  patch: {status: {migration: {vms: [{name: web, phase: CopyDisks}]}, conditions: [{type: Executing, status: "True"}]}}
  pods: &pods
  - {node: n1, labels: {app: forklift, control-plane: controller-manager}}
  - {node: n2, namespace: default, labels: {forklift.app: virt-v2v}}
  - {node: n3, namespace: default, labels: {migration: run-1, pvcName: web-root}}
  - {node: n4, namespace: default, labels: {cdi.kubevirt.io: importer}}
  - {node: n5, labels: {job-name: from-vsphere-web-prehook}}
  - {node: n6, namespace: mtv, labels: {app: forklift, control-plane: controller-manager}}
  - {node: n7, labels: {app: forklift, service: forklift-validation}}
  - {node: n8, namespace: default, labels: {migration: schema-7}}
  expect: [{operation: Executing, nodes: [n1, n2, n3, n4]}]
- name: a hook blocks the node of its Job
  patch: {status: {migration: {vms: [{name: web, phase: PreHook}]}, conditions: [{type: Executing, status: "True"}]}}
  pods: *pods
  expect: [{operation: Executing, nodes: [n1, n2, n3, n4, n5]}]
- name: the controller is also found beside the destination
  patch: {spec: {provider: {destination: {namespace: mtv}}}, status: {conditions: [{type: Executing, status: "True"}]}}
  pods: *pods
  expect: [{operation: Executing, nodes: [n1, n2, n3, n4, n6]}]
- name: the controller is also found in the namespaces that Forklift and OpenShift install it in
  patch: {status: {conditions: [{type: Executing, status: "True"}]}}
  pods:
  - {node: n1, namespace: konveyor-forklift, labels: {app: forklift, control-plane: controller-manager}}
  - {node: n2, namespace: openshift-mtv, labels: {app: forklift, control-plane: controller-manager}}
  expect: [{operation: Executing, nodes: [n1, n2]}]
- name: a copy that keeps crashing does not block its node
  patch: {status: {conditions: [{type: Executing, status: "True"}]}}
  pods: [{name: importer, node: n4, namespace: default, labels: {cdi.kubevirt.io: importer}, state: CrashLoopBackOff}]
  expect: [{operation: Executing, nodes: [], cause: "pod default/importer: CrashLoopBackOff"}]
- name: archiving blocks no node
  patch: {spec: {archived: true}}
  pods: *pods
  expect: [{operation: Archiving, nodes: []}]

timelines:
- name: a warm run copies, rests until its cutover, and succeeds
  steps:
  - patch:
      status: {migration: {vms: [{name: web, phase: CopyDisks}]}, conditions: [{type: Executing, status: "True"}]}
    active: [{operation: Executing, class: Working, progress: 0}]
  - patch: {status: {migration: {vms: [{name: web, phase: CopyingPaused}]}}}
    active: [{operation: Executing, class: Waiting, message: Waiting for the next copy or the cutover}]
  - patch: {status: {migration: {vms: [{name: web, phase: Finalize}]}}}
    active: [{operation: Executing, class: Working}]
  - patch:
      status:
        migration: {vms: [{name: web, phase: Completed, completed: "2026-01-01T00:05:00Z"}]}
        conditions: [{type: Succeeded, status: "True"}]
    active: []
    completed: [{operation: Executing, outcome: Succeeded}]
- name: a run fails, though its VM reads Completed
  steps:
  - patch: {status: {conditions: [{type: Executing, status: "True"}]}}
    active: [Executing]
  - patch:
      status:
        migration: {vms: [{name: web, phase: Completed, completed: "2026-01-01T00:05:00Z"}]}
        conditions: [{type: Failed, status: "True"}]
    active: []
    completed: [{operation: Executing, outcome: Failed}]
- name: a cancelled run has not succeeded
  steps:
  - patch: {status: {conditions: [{type: Executing, status: "True"}]}}
    active: [Executing]
  - patch: {status: {conditions: [{type: Canceled, status: "True"}]}}
    active: []
    completed: [{operation: Executing, outcome: Failed}]
- name: a plan that is deleted during a run does not take the previous run's outcome
  steps:
  - patch: {status: {conditions: [{type: Succeeded, status: "True"}, {type: Executing, status: "True"}]}}
    active: [Executing]
  - delete: true
    active: []
    completed: [{operation: Executing, outcome: SubjectDeleted}]
- name: a run that stops with no outcome has merely ended
  steps:
  - patch: {status: {conditions: [{type: Executing, status: "True"}]}}
    active: [Executing]
  - patch: {status: {conditions: []}}
    active: [Executing]
  - wait: 31s
    active: []
    completed: [{operation: Executing, outcome: Ended}]
- name: a plan is archived
  steps:
  - patch: {spec: {archived: true}}
    active: [{operation: Archiving, class: Working}]
  - patch: {status: {conditions: [{type: Archived, status: "True"}]}}
    active: []
    completed: [{operation: Archiving, outcome: Succeeded}]
