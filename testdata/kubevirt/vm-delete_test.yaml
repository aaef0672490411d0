apiVersion: ifo.kubevirt.io/v1alpha1
kind: GuardTest
guard: vm-delete
file: vm.yaml
cases:
- name: a migrating VM
  inFlight: &migrating [{patch: {status: {printableStatus: Migrating}}, operations: [Migrating]}]
  expect: Refused
  message: Migrating is in flight on VirtualMachine default/web (InFlightOperation web-migrating-
- name: a VM being snapshotted
  inFlight: [{patch: {status: {snapshotInProgress: nightly}}, operations: [Snapshotting]}]
  expect: Refused
  message: ifo.kubevirt.io/override-reason
- name: a VM being restored
  inFlight: [{patch: {status: {restoreInProgress: undo}}, operations: [Restoring]}]
  expect: Refused
- name: a VM whose name is too long for a label
  inFlight:
  - patch:
      metadata: &long {name: a-name-that-is-longer-than-the-sixty-three-characters-that-a-label-can-hold}
      status: {printableStatus: Migrating}
    operations: [Migrating]
  request: {patch: {metadata: *long}}
  expect: Refused
- name: a starting VM
  inFlight: [{patch: {status: {printableStatus: Starting}}, operations: [Starting]}]
  expect: Allowed
- name: another VM
  inFlight: *migrating
  request: {patch: {metadata: {name: db}}}
  expect: Allowed
- name: a VM of the same name in another namespace
  inFlight: *migrating
  request: {patch: {metadata: {namespace: other}}}
  expect: Allowed
- name: a later VM of the same name
  inFlight: *migrating
  request: {patch: {metadata: {uid: later}}}
  expect: Allowed
- name: a VM that is being deleted already
  inFlight: *migrating
  request: {patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}}
  expect: Allowed
- name: adding the override
  inFlight: *migrating
  request: {verb: update, update: &override {metadata: {annotations: {ifo.kubevirt.io/override-reason: the migration is stuck}}}}
  expect: Allowed
- name: with the override
  inFlight: *migrating
  request: {patch: *override}
  expect: Allowed
- name: an override that gives no reason
  inFlight: *migrating
  request: {patch: {metadata: {annotations: {ifo.kubevirt.io/override-reason: ""}}}}
  expect: Refused
- {name: virt-controller, inFlight: *migrating, request: {user: "system:serviceaccount:kubevirt:kubevirt-controller"}, expect: Allowed}
- {name: an account of the same name in another namespace, inFlight: *migrating, request: {user: "system:serviceaccount:default:kubevirt-controller"}, expect: Refused}
- {name: the garbage collector, inFlight: *migrating, request: {user: "system:serviceaccount:kube-system:generic-garbage-collector"}, expect: Allowed}
- {name: the namespace controller, inFlight: *migrating, request: {user: "system:serviceaccount:kube-system:namespace-controller"}, expect: Allowed}
- {name: the controller manager, inFlight: *migrating, request: {user: "system:kube-controller-manager"}, expect: Allowed}
