apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: clusteroperator-rules
file: clusteroperator.yaml
cases:
- name: a settled operator is idle
  expect: []
- name: an operator that has not reported yet is idle
  patch: {status: null}
  expect: []
- name: an operator that is not yet available is deploying
  patch:
    status:
      conditions: [{type: Available, status: "False"}, {type: Progressing, status: "True"}, {type: Degraded, status: Unknown}]
  expect:
  - {operation: Deploying, class: Working}
- name: an unavailable, degraded operator that is progressing is healing
  patch:
    status:
      conditions: [{type: Available, status: "False"}, {type: Progressing, status: "True"}, {type: Degraded, status: "True"}]
  expect:
  - {operation: Healing, class: Working}
- name: an unavailable operator is failing, even if it is not degraded
  patch: {status: {conditions: [{type: Available, status: "False", message: no pod answers}]}}
  expect:
  - {operation: Failing, class: Failing, message: no pod answers}
- name: Upgradeable=False is a lasting state
  patch: {status: {conditions: [{type: Upgradeable, status: "False"}]}}
  expect:
  - {operation: NotUpgradeable, class: Steady}
- name: DNS only waits for a node that is down
  patch:
    metadata: {name: dns}
    status:
      conditions:
      - {type: Available, status: "True"}
      - type: Progressing
        status: "True"
        reason: DNSReportsProgressingIsTrue
        message: Have 2 available node-resolver pods, want 3.
  expect: [{operation: Reconciling, class: Waiting, nodes: [], drains: false}]
- name: DNS that waits for a node is not work, even if it is degraded
  patch:
    metadata: {name: dns}
    status:
      conditions:
      - {type: Available, status: "True"}
      - {type: Degraded, status: "True"}
      - type: Progressing
        status: "True"
        reason: DNSReportsProgressingIsTrue
        message: Have 1 available DNS pods, want 3.
  expect: [{operation: ReconcilingDegraded, class: Failing}]
- name: outdated DNS pods are a rollout
  patch:
    metadata: {name: dns}
    status:
      conditions:
      - {type: Available, status: "True"}
      - type: Progressing
        status: "True"
        reason: DNSReportsProgressingIsTrue
        message: "Have 2 available DNS pods, want 3.\nHave 1 up-to-date DNS pods, want 3."
  expect: [{operation: Reconciling, class: Working, nodes: null, drains: true}]
- name: a DNS service that is being set up is a rollout
  patch:
    status:
      conditions:
      - {type: Available, status: "True"}
      - {type: Progressing, status: "True", reason: DNSReportsProgressingIsTrue, message: No IP address is assigned}
  expect: [{operation: Reconciling, class: Working}]
- name: a new version of the DNS operator is a rollout
  patch:
    metadata: {name: dns}
    status:
      conditions:
      - {type: Available, status: "True"}
      - type: Progressing
        status: "True"
        reason: DNSReportsProgressingIsTrueAndUpgrading
        message: Have 2 available DNS pods, want 3.
  expect: [{operation: Reconciling, class: Working, nodes: null, drains: true}]
- name: the network only waits for a node
  patch:
    metadata: {name: network}
    status:
      conditions:
      - {type: Available, status: "True"}
      - type: Progressing
        status: "True"
        message: |-
          DaemonSet "/openshift-multus/multus" is not available (awaiting 1 nodes)
          DaemonSet "/openshift-ovn-kubernetes/ovnkube-node" is not available (awaiting 1 nodes)
  expect: [{operation: Reconciling, class: Waiting, nodes: [], drains: false}]
- name: one message line about an update makes the network Working
  patch:
    metadata: {name: network}
    status:
      conditions:
      - {type: Available, status: "True"}
      - type: Progressing
        status: "True"
        message: |-
          DaemonSet "/openshift-multus/multus" is not available (awaiting 1 nodes)
          DaemonSet "/openshift-ovn-kubernetes/ovnkube-node" update is rolling out (1 out of 3 updated)
  expect: [{operation: Reconciling, class: Working, nodes: null, drains: true}]
- name: the registry only waits for a node
  patch:
    metadata: {name: image-registry}
    status:
      conditions:
      - {type: Available, status: "True"}
      - type: Progressing
        status: "True"
        message: |-
          Progressing: The registry is ready
          NodeCADaemonProgressing: The daemon set node-ca is deploying node pods
  expect: [{operation: Reconciling, class: Waiting, nodes: [], drains: false}]
- name: a storage driver only waits for a node
  patch:
    metadata: {name: storage}
    status:
      conditions:
      - {type: Available, status: "True"}
      - type: Progressing
        status: "True"
        message: "NodeServiceControllerProgressing: Waiting for DaemonSet to deploy node pods"
  expect: [{operation: Reconciling, class: Waiting, nodes: [], drains: false}]
- name: a storage driver's update reaches every node
  patch:
    metadata: {name: storage}
    status:
      conditions:
      - {type: Available, status: "True"}
      - type: Progressing
        status: "True"
        message: "NodeServiceControllerProgressing: Waiting for DaemonSet to update 3 node pods"
  pods: []
  expect: [{operation: Reconciling, class: Working, nodes: null, drains: true}]
- name: storage also blocks the node of the Manila driver's controller, which has its own namespace
  patch:
    metadata: {name: storage}
    status:
      conditions:
      - {type: Available, status: "True"}
      - {type: Progressing, status: "True", message: Waiting for Deployment to deploy pods}
  pods: [{node: n1, namespace: openshift-manila-csi-driver, labels: {pod-template-hash: 5d8}}]
  expect: [{operation: Reconciling, class: Working, nodes: [n1]}]
- name: tuning only waits for a node
  patch:
    metadata: {name: node-tuning}
    status:
      conditions:
      - {type: Available, status: "True"}
      - type: Progressing
        status: "True"
        message: Waiting for 1/3 Profiles to be applied
  expect: [{operation: Reconciling, class: Waiting, nodes: [], drains: false}]
- name: a router that was evicted blocks only the routers' nodes
  patch:
    metadata: {name: ingress}
    status:
      conditions:
      - {type: Available, status: "True"}
      - type: Progressing
        status: "True"
        message: 1 of 2 updated replica(s) are available
  pods:
  - {node: n1, namespace: openshift-ingress, labels: {pod-template-hash: aaa}}
  - {node: n2, namespace: openshift-console, labels: {pod-template-hash: bbb}}
  expect: [{operation: Reconciling, class: Working, nodes: [n1]}]
- name: a new revision of the control plane may be on any node
  patch:
    metadata: {name: etcd}
    status:
      conditions:
      - {type: Available, status: "True"}
      - type: Progressing
        status: "True"
        message: 2 nodes are at revision 8; 1 nodes are at revision 9
  pods: []
  expect: [{operation: Reconciling, class: Working, nodes: null, drains: true}]
timelines:
- name: an operator makes a change, which is no cluster update
  steps:
  - patch:
      status:
        conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", message: Rolling out}]
    active:
    - operation: Reconciling
      class: Working
      clusterWide: false
      message: Rolling out
      parent: {group: config.openshift.io, kind: ClusterVersion, name: version}
  - file: clusteroperator.yaml
    active: []
    completed: [{operation: Reconciling, outcome: Succeeded}]
- name: an operator stops progressing while it is degraded
  steps:
  - patch:
      status:
        conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True"}, {type: Degraded, status: "True"}]
    active: [{operation: ReconcilingDegraded, class: Working}]
  - patch:
      status:
        conditions: [{type: Available, status: "True"}, {type: Degraded, status: "True", message: a pod is crashing}]
    active: [{operation: Failing, message: a pod is crashing}]
    completed: [{operation: ReconcilingDegraded, outcome: Failed}]
