apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: machineconfigpool-rules
file: machineconfigpool.yaml
cases:
- name: an updated pool is idle
  expect: []
- name: a new pool has no configuration and is idle
  patch: {spec: {configuration: null}, status: null}
  expect: []
- name: a cordoned node turns Updating on, but that is neither work nor cluster-wide
  patch: {status: {conditions: [{type: Updating, status: "True"}]}}
  expect:
  - {operation: Updating, class: Waiting, clusterWide: false}
- name: a cordoned node in a degraded pool is not work
  patch: {status: {conditions: [{type: Updating, status: "True"}, {type: Degraded, status: "True", message: no pull secret}]}}
  expect:
  - {operation: UpdatingDegraded, class: Failing, clusterWide: false, message: no pull secret}
- name: a new OS image rolls out under the same configuration name
  patch: {status: {updatedMachineCount: null, conditions: [{type: Updating, status: "True"}]}}
  expect:
  - {operation: Updating, class: Working, clusterWide: true, progress: 0}
- name: a new OS image keeps rolling out despite a degraded node
  patch: {status: {updatedMachineCount: 1, conditions: [{type: Updating, status: "True"}, {type: Degraded, status: "True"}]}}
  expect:
  - {operation: UpdatingDegraded, class: Working, clusterWide: true, progress: 25}
- name: an empty pool has no progress
  patch:
    spec: {configuration: {name: worker-2}}
    status: {machineCount: null, updatedMachineCount: null, conditions: [{type: Updating, status: "True"}]}
  expect:
  - {operation: Updating, progress: null}
- name: a node that cannot drain degrades the update, which goes on while the pool has room
  patch:
    spec: {configuration: {name: worker-2}, maxUnavailable: 2}
    status:
      degradedMachineCount: 1
      updatedMachineCount: 3
      conditions:
      - {type: Updating, status: "True"}
      - {type: Degraded, status: "True"}
      - {type: NodeDegraded, status: "True", message: n4 cannot drain}
  expect:
  - {operation: UpdatingDegraded, class: Working, clusterWide: true, progress: 75, message: n4 cannot drain}
  - {operation: NodeDegraded, class: Failing, message: n4 cannot drain}
- name: a paused pool with nothing pending is a lasting state
  patch: {spec: {paused: true}}
  expect:
  - {operation: Paused, class: Steady}
- name: a paused pool with a new configuration waits
  patch: {spec: {paused: true, configuration: {name: worker-2}}}
  expect:
  - {operation: Paused, class: Waiting}
- name: releases 4.14 and 4.15 report a build in a condition of its own
  patch: {status: {conditions: [{type: Building, status: "True"}]}}
  expect: [Building]
- name: releases 4.14 and 4.15 report a failed build in BuildFailed
  patch: {status: {conditions: [{type: BuildFailed, status: "True", message: push denied}]}}
  expect:
  - {operation: BuildFailed, message: push denied}
- name: a finished image build is idle
  patch: {status: {conditions: [{type: ImageBuildDegraded, status: "False", reason: BuildSucceeded}]}}
  expect: []
- name: one degraded node halts the update when maxUnavailable is 1
  patch:
    spec: {configuration: {name: worker-2}}
    status:
      updatedMachineCount: 1
      degradedMachineCount: 1
      unavailableMachineCount: 1
      conditions: &degraded [{type: Updating, status: "True"}, {type: Degraded, status: "True", message: n2 has drifted}]
  expect: [{operation: UpdatingDegraded, class: Failing, clusterWide: false, drains: false, message: n2 has drifted}]
- name: a degraded pool is still Working while another node is unavailable
  patch:
    spec: {configuration: {name: worker-2}}
    status: {degradedMachineCount: 1, unavailableMachineCount: 2, conditions: *degraded}
  expect: [{operation: UpdatingDegraded, class: Working}]
- name: with 50% of four nodes, one degraded node does not halt the update
  patch:
    spec: {configuration: {name: worker-2}, maxUnavailable: 50%}
    status: {degradedMachineCount: 1, conditions: *degraded}
  expect: [{operation: UpdatingDegraded, class: Working}]
- name: with 50% of four nodes, two degraded nodes halt the update
  patch:
    spec: {configuration: {name: worker-2}, maxUnavailable: 50%}
    status: {degradedMachineCount: 2, conditions: *degraded}
  expect: [{operation: UpdatingDegraded, class: Failing}]
- name: a maxUnavailable of 0 still allows one node
  patch: {spec: {configuration: {name: worker-2}, maxUnavailable: 0}, status: {degradedMachineCount: 1, conditions: *degraded}}
  expect: [{operation: UpdatingDegraded, class: Failing}]
- name: a percentage is rounded down
  patch:
    spec: {configuration: {name: worker-2}, maxUnavailable: 49%}
    status: {degradedMachineCount: 1, conditions: *degraded}
  expect: [{operation: UpdatingDegraded, class: Failing}]
- name: a percentage that rounds to 0 still allows one node
  patch:
    spec: {configuration: {name: worker-2}, maxUnavailable: 10%}
    status: {updatedMachineCount: 1, conditions: *degraded}
  expect: [{operation: UpdatingDegraded, class: Working}]
- name: a maxUnavailable that is not a number counts as 1
  patch:
    spec: {configuration: {name: worker-2}, maxUnavailable: some}
    status: {degradedMachineCount: 1, conditions: *degraded}
  expect: [{operation: UpdatingDegraded, class: Failing}]
timelines:
- name: a configuration rolls out until the last node is ready
  steps:
  - patch: {spec: {configuration: {name: worker-2}}}
    active: [{operation: Updating, class: Working, clusterWide: true, progress: null}]
  - patch: {status: {updatedMachineCount: 1, conditions: [{type: Updating, status: "True"}]}}
    active: [{operation: Updating, class: Working, progress: 25}]
  - patch: {status: {updatedMachineCount: 4}}
    active: [{operation: Updating, class: Working, progress: 100}]
  - patch: {status: {configuration: {name: worker-2}, conditions: [{type: Updated, status: "True"}]}}
    active: []
    completed: [{operation: Updating, outcome: Succeeded}]
- name: an update stops on a fault
  steps:
  - patch: {spec: {configuration: {name: worker-2}}}
    active: [Updating]
  - patch:
      status:
        conditions: [{type: Degraded, status: "True"}, {type: RenderDegraded, status: "True", message: bad ignition}]
    active:
    - {operation: Degraded, class: Failing, message: bad ignition}
    - {operation: RenderDegraded, class: Failing, message: bad ignition}
    completed: [{operation: Updating, outcome: Failed}]
- name: an image build fails
  steps:
  - patch: {status: {conditions: [{type: ImageBuildDegraded, status: "False", reason: Building}]}}
    active: [{operation: Building, class: Working, clusterWide: true}]
  - patch: {status: {conditions: [{type: ImageBuildDegraded, status: "True", message: push denied}]}}
    active: [{operation: BuildFailed, class: Failing, message: push denied}]
    completed: [{operation: Building, outcome: Failed}]
- name: an update that is paused has neither failed nor succeeded
  steps:
  - patch: {spec: {configuration: {name: worker-2}}}
    active: [Updating]
  - patch: {spec: {paused: true}}
    active: [Updating, Paused]
  - wait: 31s
    active: [Paused]
    completed: [{operation: Updating, outcome: Ended}]
