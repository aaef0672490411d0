apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: subscription-rules
file: subscription.yaml
cases:
- name: a Subscription at the latest version is idle
  expect: []
- name: a Subscription with no status is idle
  patch: {status: null}
  expect: []
- name: conditions left behind as False are not operations
  patch:
    status:
      conditions:
      - {type: BundleUnpacking, status: "False"}
      - {type: InstallPlanPending, status: "False", reason: RequiresApproval}
      - {type: ResolutionFailed, status: "False"}
  expect: []
- name: an unhealthy catalog is not an operation
  patch: {status: {conditions: [{type: CatalogSourcesUnhealthy, status: "True"}]}}
  expect: []
- name: constraints that cannot be met are failing
  patch: {status: {conditions: [{type: ResolutionFailed, status: "True", message: no such package}]}}
  expect:
  - {operation: Failing, class: Failing, message: no such package}
- name: an unpacking that has failed is over, though its condition is left behind
  patch: {status: {conditions: [{type: BundleUnpacking, status: "True"}, {type: BundleUnpackFailed, status: "True"}]}}
  expect: [Failing]
- name: a plan that never completes blocks no node
  patch: {status: {conditions: [{type: InstallPlanPending, status: "True", reason: Installing}]}}
  expect: [{operation: InstallPlanPending, class: Working, nodes: []}]
timelines:
- name: an upgrade is unpacked, approved and installed
  steps:
  - patch: {status: {conditions: [{type: BundleUnpacking, status: "True"}]}}
    active: [{operation: Unpacking, class: Working, labels: {ifo.kubevirt.io/correlation-role: root}}]
  - patch:
      status:
        state: UpgradePending
        currentCSV: widgets.v1.1.0
        conditions: [{type: InstallPlanPending, status: "True", reason: RequiresApproval}]
    active: [Unpacking, InstallPlanPending]
  - wait: 24h
    active: [{operation: InstallPlanPending, class: Waiting, message: widgets.v1.1.0 awaits approval}]
    completed: [{operation: Unpacking, outcome: Ended}]
  - patch: {status: {conditions: [{type: InstallPlanPending, status: "True", reason: Installing}]}}
    active: [{operation: InstallPlanPending, class: Working, message: Installing widgets.v1.1.0, stalled: false}]
  - patch: {status: {state: AtLatestKnown, installedCSV: widgets.v1.1.0, conditions: null}}
    active: []
    completed: [{operation: InstallPlanPending, outcome: Succeeded}]
- name: a bundle cannot be unpacked
  steps:
  - patch: {status: {conditions: [{type: BundleUnpacking, status: "True"}]}}
    active: [Unpacking]
  - patch: {status: {conditions: [{type: BundleUnpackFailed, status: "True"}]}}
    active: [Failing]
    completed: [{operation: Unpacking, outcome: Failed}]
- name: an install plan fails
  steps:
  - patch: {status: {conditions: [{type: InstallPlanPending, status: "True", reason: Installing}]}}
    active: [InstallPlanPending]
  - patch: {status: {conditions: [{type: InstallPlanFailed, status: "True"}]}}
    active: [Failing]
    completed: [{operation: InstallPlanPending, outcome: Failed}]
