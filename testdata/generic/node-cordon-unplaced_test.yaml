apiVersion: ifo.kubevirt.io/v1alpha1
kind: GuardTest
guard: node-cordon-unplaced
file: node.yaml
cases:
- name: unknown nodes may include this one
  inFlight: &job [{ruleSet: job-rules, file: job.yaml, operations: [{operation: Running, nodes: null}]}]
  request: &cordon {update: {spec: {unschedulable: true}}}
  expect: Refused
  message: Running is in flight on Job shop/report
- name: an edit to a node that is cordoned already
  inFlight: *job
  request: {patch: {spec: {unschedulable: true}}, update: {metadata: {labels: {rack: a}}}}
  expect: Allowed
- name: the machine config controller
  inFlight: *job
  request: {<<: *cordon, user: "system:serviceaccount:openshift-machine-config-operator:machine-config-controller"}
  expect: Allowed
- name: an empty list of nodes refuses no cordon
  inFlight:
  - ruleSet: certificate-rules
    file: ../cert-manager/certificate.yaml
    patch: {status: {conditions: [{type: Issuing, status: "True"}]}}
    operations: [{operation: Issuing, class: Working, nodes: []}]
  request: *cordon
  expect: Allowed
- name: a cluster-wide operation is left to node-cordon
  inFlight:
  - ruleSet: clusterversion-rules
    file: ../openshift/clusterversion.yaml
    patch: {status: {conditions: [{type: Available, status: "False"}, {type: Progressing, status: "True"}]}}
    operations: [{operation: Deploying, clusterWide: true}]
  request: *cordon
  expect: Allowed
- name: a MachineDeployment's rollout does not refuse its own cordon, whoever makes it
  inFlight:
  - ruleSet: capi-machinedeployment-rules
    file: ../cluster-api/capi-machinedeployment.yaml
    patch: {status: {conditions: [{type: RollingOut, status: "True"}]}}
    operations: [{operation: RollingOut, class: Working, drains: true}]
  request: *cordon
  expect: Allowed
- name: a MachineSet that shrinks does not refuse its own cordon
  inFlight:
  - ruleSet: machineset-rules
    file: ../openshift/machineset.yaml
    patch: {spec: {replicas: 0}}
    operations: [{operation: ScalingDown, class: Working, drains: true}]
  request: *cordon
  expect: Allowed
- name: a Job whose pods are known to be elsewhere
  inFlight: [{ruleSet: job-rules, file: job.yaml, pods: [{node: n2, owner: Job/report}], operations: [{operation: Running, nodes: [n2]}]}]
  request: *cordon
  expect: Allowed
- name: nodes that are only partly known may include this one
  inFlight:
  - ruleSet: vmi-rules
    file: ../kubevirt/vmi.yaml
    patch: {status: {nodeName: n2, migrationState: {migrationUid: a}}}
    operations: [{operation: LiveMigrating, partialNodes: [n2]}]
  request: *cordon
  expect: Refused
- name: a node that has been granted a permit
  inFlight: *job
  request: {<<: *cordon, patch: {spec: {taints: [{key: ifo.kubevirt.io/maintenance, value: granted, effect: NoSchedule}]}}}
  expect: Allowed
- name: a node that is still waiting for its permit
  inFlight: *job
  request: {<<: *cordon, patch: {spec: {taints: [{key: ifo.kubevirt.io/maintenance, effect: NoSchedule}, {key: other, value: granted, effect: NoSchedule}]}}}
  expect: Refused
- name: an interruptible Job
  inFlight:
  - ruleSet: job-rules
    file: job.yaml
    patch: {metadata: {annotations: {ifo.kubevirt.io/interruptible: "true"}}}
    operations: [{operation: Running, interruptible: true, nodes: null}]
  request: *cordon
  expect: Allowed
