apiVersion: ifo.kubevirt.io/v1alpha1
kind: GuardTest
guard: vmop-supersede
file: vmop.yaml
cases:
- name: a Start that no controller has seen is the older one
  inFlight: &pendingStart [{operations: [Pending]}]
  request: &start {patch: {metadata: {name: newer}}}
  expect: Refused
  message: "Start cannot supersede Start of VM web: Pending is in flight on VirtualMachineOperation default/start-web"
- name: a pending Start can be superseded
  inFlight: *pendingStart
  request: &stop {patch: {metadata: {name: newer}, spec: {type: Stop}}}
  expect: Allowed
- name: a migration that waits for quota is the older one
  inFlight:
  - patch: {spec: {type: Migrate}, status: {phase: Pending, conditions: [{type: Completed, status: "False", reason: QuotaExceeded}]}}
    operations: [{operation: Pending, class: Waiting}]
  request: *start
  expect: Refused
- name: a forced Restore is superseded by nothing
  inFlight: [{patch: {spec: {type: Restore, force: true}, status: {phase: InProgress}}, operations: [Restoring]}]
  request: {patch: {metadata: {name: newer}, spec: {type: Stop, force: true}}}
  expect: Refused
  message: Forced Stop cannot supersede forced Restore
- name: a forced Clone supersedes nothing
  inFlight: [{patch: {spec: {type: Stop}, status: {phase: InProgress}}, operations: [Stopping]}]
  request: {patch: {metadata: {name: newer}, spec: {type: Clone, force: true}}}
  expect: Refused
- name: any one of several older operations can refuse the new one
  inFlight:
  - {patch: {status: {phase: InProgress}}, operations: [Starting]}
  - {patch: {metadata: {name: stop-web}, spec: {type: Stop}}, operations: [Pending]}
  request: *stop
  expect: Refused
  message: default/stop-web
- name: an object's own IFO does not refuse it
  inFlight: *pendingStart
  expect: Allowed
- name: another VM is free
  inFlight: *pendingStart
  request: {patch: {metadata: {name: newer}, spec: {virtualMachineName: db}}}
  expect: Allowed
- name: a VM of the same name in another namespace is free
  inFlight: *pendingStart
  request: {patch: {metadata: {name: newer, namespace: other}}}
  expect: Allowed
- name: a finished operation refuses nothing
  inFlight: [{patch: {status: {phase: Completed}}, operations: []}]
  request: *start
  expect: Allowed
- name: an operation object that is being deleted refuses nothing
  inFlight: [{patch: {status: {phase: Terminating}}, operations: [Terminating]}]
  request: *start
  expect: Allowed
- name: an existing operation can be edited
  inFlight: *pendingStart
  request: {verb: update, patch: {metadata: {name: newer}}, update: {metadata: {labels: {a: b}}}}
  expect: Allowed
- name: Deckhouse's controller is exempt
  inFlight: *pendingStart
  request: {patch: {metadata: {name: newer}}, user: "system:serviceaccount:d8-virtualization:virtualization-controller"}
  expect: Allowed
- name: the override annotation can be on the new object
  inFlight: *pendingStart
  request: {patch: {metadata: {name: newer, annotations: {ifo.kubevirt.io/override-reason: the record is stale}}}}
  expect: Allowed
