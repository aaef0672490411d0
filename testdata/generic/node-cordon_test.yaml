apiVersion: ifo.kubevirt.io/v1alpha1
kind: GuardTest
guard: node-cordon
file: node.yaml
cases:
- name: the source of a migration
  inFlight: &migration
  - ruleSet: vmi-rules
    file: ../kubevirt/vmi.yaml
    patch: {status: {migrationState: {sourceNode: n1, targetNode: n2}}}
    operations: [{operation: LiveMigrating, nodes: [n1, n2]}]
  request: &cordon {update: {spec: {unschedulable: true}}}
  expect: Refused
  message: LiveMigrating is in flight on VirtualMachineInstance default/web
- name: the target of a migration
  inFlight: *migration
  request: {<<: *cordon, patch: {metadata: {name: n2}}}
  expect: Refused
- name: another node
  inFlight: *migration
  request: {<<: *cordon, patch: {metadata: {name: n3}}}
  expect: Allowed
- name: an edit that does not cordon
  inFlight: *migration
  request: {update: {metadata: {labels: {rack: a}}}}
  expect: Allowed
- name: an edit to a node that is cordoned already
  inFlight: *migration
  request: {patch: {spec: {unschedulable: true}}, update: {metadata: {labels: {rack: a}}}}
  expect: Allowed
- name: uncordoning
  inFlight: *migration
  request: {patch: {spec: {unschedulable: true}}, update: {spec: null}}
  expect: Allowed
- name: a cluster-wide operation involves every node
  inFlight: &install [{ruleSet: kubevirt-rules, file: ../kubevirt/kubevirt.yaml, patch: {status: null}, operations: [{operation: Deploying, clusterWide: true}]}]
  request: *cordon
  expect: Refused
  message: Deploying is in flight on KubeVirt
- name: a hosted OpenShift cluster's update needs its cordons
  inFlight:
  - ruleSet: clusterversion-rules
    file: ../openshift/clusterversion.yaml
    patch: {status: {conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True"}]}}
    operations: [{operation: Reconciling, clusterWide: true, drains: true}]
  request: {<<: *cordon, user: "system:hosted-cluster-config"}
  expect: Allowed
- name: the machine config controller is exempt
  inFlight: *install
  request: {<<: *cordon, user: "system:serviceaccount:openshift-machine-config-operator:machine-config-controller"}
  expect: Allowed
- name: a maintenance does not refuse its own cordon, whoever makes it
  inFlight: [{ruleSet: nodemaintenance-rules, file: ../nodemaintenance/nodemaintenance.yaml, operations: [{operation: Draining, nodes: [n1]}]}]
  request: *cordon
  expect: Allowed
- name: the deletion of the node's Machine does not refuse its own cordon
  inFlight:
  - ruleSet: machine-rules
    file: ../openshift/machine.yaml
    patch: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {phase: Deleting}}
    operations: [{operation: Deleting, class: Working, nodes: [n1]}]
  request: *cordon
  expect: Allowed
- name: an in-place update of the node's Machine does not refuse its own cordon
  inFlight:
  - ruleSet: capi-machine-rules
    file: ../cluster-api/capi-machine.yaml
    patch: {status: {phase: Updating}}
    operations: [{operation: Updating, class: Working, nodes: [n1]}]
  request: *cordon
  expect: Allowed
- name: a failing node can be cordoned
  inFlight: [{ruleSet: node-rules, patch: {status: {conditions: [{type: Ready, status: "False"}]}}, operations: [{operation: NotReady, nodes: [n1]}]}]
  request: *cordon
  expect: Allowed
- name: an operation whose nodes are unknown is left to node-cordon-unplaced
  inFlight: [{ruleSet: job-rules, file: job.yaml, operations: [{operation: Running, class: Working, nodes: null}]}]
  request: *cordon
  expect: Allowed
- name: the override may come with the cordon
  inFlight: *migration
  request: {update: {metadata: {annotations: {ifo.kubevirt.io/override-reason: the disk is failing}}, spec: {unschedulable: true}}}
  expect: Allowed
- name: the node of a Job's pod
  inFlight: [{ruleSet: job-rules, file: job.yaml, pods: [{node: n1, owner: Job/report}], operations: [{operation: Running, nodes: [n1]}]}]
  request: *cordon
  expect: Refused
- name: the refusal says why a pod of the operation is not running
  inFlight:
  - ruleSet: job-rules
    file: job.yaml
    pods: [{node: n1, owner: Job/report}, {owner: Job/report, state: Unschedulable, message: "no room\nanywhere"}]
    operations: [{operation: Running, nodes: [n1]}]
  request: *cordon
  expect: Refused
  message: "; pod pod-2: Unschedulable: no room anywhere. To go ahead"
- name: the source of a migration whose target is not known
  inFlight: &partly
  - ruleSet: vmi-rules
    file: ../kubevirt/vmi.yaml
    patch: {status: {migrationState: {migrationUid: a}}}
    operations: [{operation: LiveMigrating, nodes: null, partialNodes: [n1]}]
  request: *cordon
  expect: Refused
- {name: any other node is left to the other guard, inFlight: *partly, request: {<<: *cordon, patch: {metadata: {name: n2}}}, expect: Allowed}
- name: a node that has been granted a permit
  inFlight: *migration
  request: {<<: *cordon, patch: {spec: {taints: [{key: ifo.kubevirt.io/maintenance, value: granted, effect: NoSchedule}]}}}
  expect: Allowed
- name: a node that is still waiting for its permit
  inFlight: *migration
  request: {<<: *cordon, patch: {spec: {taints: [{key: ifo.kubevirt.io/maintenance, effect: NoSchedule}, {key: other, value: granted, effect: NoSchedule}]}}}
  expect: Refused
- name: an interruptible Job
  inFlight:
  - ruleSet: job-rules
    file: job.yaml
    patch: {metadata: {annotations: {ifo.kubevirt.io/interruptible: "true"}}}
    pods: [{node: n1, owner: Job/report}]
    operations: [{operation: Running, interruptible: true, nodes: [n1]}]
  request: *cordon
  expect: Allowed
