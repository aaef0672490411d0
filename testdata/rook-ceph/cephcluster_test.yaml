apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: cephcluster-rules
file: cephcluster.yaml
podDefaults: {labels: {rook_cluster: rook-ceph}}

cases:
- name: a healthy cluster is idle
  expect: []
- name: a new cluster has no status
  patch: {status: null}
  expect: []
- name: a harmless warning blocks nothing
  patch: {status: {ceph: {health: HEALTH_WARN, details: {RECENT_CRASH: {severity: HEALTH_WARN, message: 1 daemon crashed}}}}}
  expect: []
- name: a monitor that is down blocks every node
  patch: {status: {ceph: {health: HEALTH_WARN, details: {MON_DOWN: {severity: HEALTH_WARN, message: 1 of 3 down}}}}}
  expect: [{operation: Recovering, class: Working, clusterWide: true, nodes: [], message: 1 of 3 down}]
- name: HEALTH_ERR still blocks while data is unavailable
  patch: {status: {ceph: {health: HEALTH_ERR, details: {PG_AVAILABILITY: {severity: HEALTH_ERR, message: 4 inactive}}}}}
  expect: [{operation: Recovering, class: Working}, {operation: Unhealthy, class: Failing, message: 4 inactive}]
- name: a failed health poll blocks every node
  patch: {status: {ceph: {health: HEALTH_ERR, details: {error: {severity: Urgent, message: timed out}}}}}
  expect: [{operation: Recovering, class: Working, message: timed out}, Unhealthy]
- name: an external cluster's recovery blocks no node here
  patch:
    spec: {external: {enable: true}}
    status: {phase: Connected, ceph: {health: HEALTH_WARN, details: {OSD_DOWN: {severity: HEALTH_WARN, message: 1 down}}}}
  expect: [{operation: Recovering, class: Waiting, clusterWide: false, nodes: []}]
- name: a reconcile goes on after a poll has reset the phase, and blocks Ceph's nodes
  patch: {status: {phase: Ready, conditions: [{type: Progressing, status: "True", message: Processing OSD 2}]}}
  pods: [{node: n1}, {node: n2}, {node: n9, labels: {rook_cluster: other}}]
  expect: [{operation: Configuring, class: Working, nodes: [n1, n2], message: Processing OSD 2}]
- name: an upgrade blocks Ceph's nodes
  patch: {status: {ceph: {versions: {overall: {ceph version 19.2.2: 3}}}}}
  pods: [{node: n1}]
  expect: [{operation: Upgrading, class: Working, nodes: [n1], message: 2 versions of Ceph are running}]

timelines:
- name: a node reboots, and its placement groups catch up
  steps:
  - patch: {status: {ceph: {health: HEALTH_WARN, details: {OSD_DOWN: {severity: HEALTH_WARN, message: 1 down}}}}}
    active: [Recovering]
  - patch: {status: {ceph: {details: {OSD_DOWN: null, PG_DEGRADED: {severity: HEALTH_WARN, message: 12 degraded}}}}}
    active: [{operation: Recovering, message: 12 degraded}]
  - patch: {status: {ceph: {health: HEALTH_OK, details: null}}}
    active: []
    completed: [{operation: Recovering, outcome: Succeeded}]
- name: Ceph is upgraded
  steps:
  - patch:
      status:
        phase: Progressing
        conditions: [{type: Progressing, status: "True"}]
        ceph: {versions: {overall: {ceph version 19.2.2: 3}}}
    active: [Configuring, Upgrading]
  - patch:
      status:
        phase: Ready
        conditions: [{type: Ready, status: "True"}]
        ceph: {versions: {overall: {ceph version 19.2.1: null}}}
    active: []
    completed: [{operation: Configuring, outcome: Succeeded}, {operation: Upgrading, outcome: Succeeded}]
- name: an upgrade stops half way
  steps:
  - patch:
      status:
        phase: Progressing
        conditions: [{type: Progressing, status: "True"}]
        ceph: {versions: {overall: {ceph version 19.2.2: 3}}}
    active: [Configuring, Upgrading]
  - patch: {status: {conditions: [{type: Progressing, status: "False", message: an OSD did not start}]}}
    active: [{operation: ReconcileFailed, class: Failing, message: an OSD did not start}]
    completed: [{operation: Configuring, outcome: Failed}, {operation: Upgrading, outcome: Failed}]
- name: a status with no health is no sign of recovery
  steps:
  - patch:
      status:
        ceph:
          health: HEALTH_WARN
          details: {OSD_DOWN: {severity: HEALTH_WARN, message: 1 down}, PG_DEGRADED: {severity: HEALTH_WARN, message: 12 degraded}}
    active: [{operation: Recovering, message: 12 degraded; 1 down}]
  - patch: {status: {ceph: null}}
    active: [Recovering]
