apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: node-rules
file: node.yaml
cases:
- name: a ready node is idle
  expect: []
- name: a new node has no conditions and is idle
  patch: {status: null}
  expect: []
- name: a node whose kubelet reports a fault is not ready
  patch:
    status:
      conditions: [{type: Ready, status: "False", message: no network plugin, lastTransitionTime: "2025-12-31T23:00:00Z"}]
  expect:
  - {operation: NotReady, class: Failing, message: no network plugin, nodes: [n1], started: "2025-12-31T23:00:00Z"}
- name: a change of OS image leaves the configuration names alone
  patch:
    metadata:
      annotations: {machineconfiguration.openshift.io/state: Rebooting}
  expect: [Updating]
- name: a configuration that cannot be applied has failed
  patch:
    metadata:
      annotations:
        machineconfiguration.openshift.io/state: Unreconcilable
        machineconfiguration.openshift.io/reason: disks cannot be changed
  expect:
  - {operation: UpdateFailed, class: Failing, message: disks cannot be changed}
- name: the cluster autoscaler's drain dates from its taint
  patch: {spec: {taints: [{key: dedicated, effect: NoSchedule}, {key: ToBeDeletedByClusterAutoscaler, value: "1767222000", effect: NoSchedule}]}}
  expect:
  - {operation: Removing, class: Working, drains: true, nodes: [n1], started: "2025-12-31T23:00:00Z"}
- name: Karpenter's taint has no time
  patch: {spec: {taints: [{key: karpenter.sh/disrupted, effect: NoSchedule}]}}
  expect: [Removing]
- name: Karpenter's older taint has no time either
  patch: {spec: {taints: [{key: karpenter.sh/disruption, value: disrupting, effect: NoSchedule}]}}
  expect: [Removing]
- name: a node that is only a candidate for deletion is idle
  patch: {spec: {taints: [{key: DeletionCandidateOfClusterAutoscaler, value: "1767222000", effect: PreferNoSchedule}]}}
  expect: []
timelines:
- name: a cordon and a reboot raise no work
  steps:
  - patch: {spec: {unschedulable: true}}
    active: [{operation: Cordoned, class: Waiting, nodes: [n1]}]
  - patch: {status: {conditions: [{type: Ready, status: Unknown}]}}
    active: [Cordoned, {operation: NotReady, class: Failing}]
  - patch: {spec: {unschedulable: null}, status: {conditions: [{type: Ready, status: "True"}]}}
    active: [Cordoned, NotReady]
  - wait: 31s
    active: []
    completed: [{operation: Cordoned, outcome: Ended}, {operation: NotReady, outcome: Ended}]
- name: an OpenShift node takes a new configuration
  steps:
  - patch:
      metadata:
        annotations:
          machineconfiguration.openshift.io/currentConfig: worker-1
          machineconfiguration.openshift.io/desiredConfig: worker-2
          machineconfiguration.openshift.io/state: Done
    active: [{operation: Updating, class: Working, message: Updating to worker-2, nodes: [n1], clusterWide: false}]
  - patch:
      metadata:
        annotations: {machineconfiguration.openshift.io/currentConfig: worker-2, machineconfiguration.openshift.io/state: Done}
    active: []
    completed: [{operation: Updating, outcome: Succeeded}]
- name: an update that degrades the node fails
  steps:
  - patch: {metadata: {annotations: {machineconfiguration.openshift.io/state: Working}}}
    active: [Updating]
  - patch:
      metadata:
        annotations: {machineconfiguration.openshift.io/desiredConfig: worker-2, machineconfiguration.openshift.io/state: Degraded}
    active: [UpdateFailed]
    completed: [{operation: Updating, outcome: Failed}]
- name: an autoscaler gives up on a node, tries again and deletes it
  steps:
  - patch: &tainted {spec: {taints: [{key: ToBeDeletedByClusterAutoscaler, effect: NoSchedule}]}}
    active: [Removing]
  - patch: {spec: {taints: null}}
    active: []
    completed: [{operation: Removing, outcome: Failed}]
  - patch: *tainted
    active: [Removing]
  - delete: true
    active: []
    completed: [{operation: Removing, outcome: Succeeded}]
