apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: volumeattachment-rules
file: volumeattachment.yaml

cases:
- name: a new attachment blocks its node
  expect:
  - operation: Attaching
    class: Working
    nodes: [n1]
    message: Volume pv-data
    parent: {group: "", kind: PersistentVolume, name: pv-data, namespace: ""}
- name: an attached volume is idle, whatever went wrong before
  patch: {status: {attached: true, attachError: {message: timed out}}}
  expect: []
- name: an attachment that never worked can still be detached
  patch:
    metadata: {deletionTimestamp: "2026-01-01T00:00:00Z", finalizers: [external-attacher/disk]}
    status: {attached: false, attachError: {message: timed out}}
  expect: [{operation: Detaching, class: Working, nodes: [n1]}]

timelines:
- name: a volume is attached, and a drain detaches it
  steps:
  - patch: {status: {attached: false}}
    active: [Attaching]
  - patch: {status: {attached: true}}
    active: []
    completed: [{operation: Attaching, outcome: Succeeded}]
  - patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z", finalizers: [external-attacher/disk]}}
    active: [{operation: Detaching, nodes: [n1]}]
  - patch: {status: {attached: false}}
    active: [Detaching]
  - delete: true
    active: []
    completed: [{operation: Detaching, outcome: Succeeded}]
- name: an error frees the node at once
  steps:
  - patch: {status: {attached: false}}
    active: [Attaching]
  - patch: {status: {attachError: {message: too many disks}}}
    active: [{operation: Failing, class: Failing, message: too many disks}]
    completed: [{operation: Attaching, outcome: Superseded, supersededBy: Failing}]
- name: a volume cannot be detached from a machine that is gone
  steps:
  - patch:
      metadata: {deletionTimestamp: "2026-01-01T00:00:00Z", finalizers: [external-attacher/disk]}
      status: {attached: true}
    active: [Detaching]
  - patch: {status: {detachError: {message: no such machine}}}
    active: [{operation: Failing, message: no such machine}]
    completed: [{operation: Detaching, outcome: Superseded, supersededBy: Failing}]
