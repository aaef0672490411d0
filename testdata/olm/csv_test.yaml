apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: csv-rules
file: csv.yaml
cases:
- name: an installed operator is idle
  expect: []
- name: a new CSV has no status and is about to be installed
  patch: {status: null}
  expect:
  - operation: Pending
    class: Working
    labels: {ifo.kubevirt.io/correlation-group: olm-install, ifo.kubevirt.io/correlation-role: child}
- name: unmet requirements wait
  patch: {status: {phase: Pending, reason: RequirementsNotMet, message: a CRD is missing}}
  expect:
  - {operation: Pending, class: Waiting, message: a CRD is missing}
- name: a certificate rotation starts the cycle again
  patch: {status: {phase: Pending, reason: NeedsCertRotation}}
  expect:
  - {operation: Pending, class: Working}
- name: a copy is known by its label from its creation
  patch: {metadata: {labels: {olm.copiedFrom: operators}}, status: null}
  expect: []
- name: a copy is also known by its reason
  patch: {status: {phase: Installing, reason: Copied}}
  expect: []
- name: reinstalling an API service is work
  patch: {status: {phase: Pending, reason: APIServiceResourcesNeedReinstall}}
  expect: [{operation: Pending, class: Working}]
- name: an install blocks the node of the operator's pod
  patch: {status: {phase: Installing, reason: InstallWaiting}}
  pods: &pods [{node: n1, state: NotReady, labels: {app: widgets}}, {node: n2, labels: {app: gadgets}}]
  expect: [{operation: Installing, nodes: [n1]}]
- name: an old version whose successor never succeeds blocks no node
  patch: {status: {phase: Replacing, reason: BeingReplaced}}
  pods: *pods
  expect: [{operation: Replacing, nodes: []}]
timelines:
- name: an install is work from the first check to the ready operator
  steps:
  - patch: {status: {phase: Pending, reason: RequirementsUnknown}}
    active: [{operation: Pending, class: Working}]
  - patch: {status: {phase: InstallReady, reason: AllRequirementsMet}}
    active: [{operation: Installing, class: Working}]
    completed: [{operation: Pending, outcome: Succeeded}]
  - patch: {status: {phase: Installing, reason: InstallWaiting}}
    active: [Installing]
  - patch: {status: {phase: Succeeded, reason: InstallSucceeded}}
    active: []
    completed: [{operation: Installing, outcome: Succeeded}]
- name: an install times out, and OLM tries again
  steps:
  - patch: {status: {phase: Installing, reason: InstallWaiting}}
    active: [Installing]
  - patch: {status: {phase: Failed, reason: InstallCheckFailed, message: install timeout}}
    active: [{operation: Failing, class: Failing, message: install timeout}]
    completed: [{operation: Installing, outcome: Failed}]
  - patch: {status: {phase: Pending, reason: NeedsReinstall}}
    active: [Failing, {operation: Pending, class: Working}]
- name: an old version is replaced and removed
  steps:
  - patch: {status: {phase: Replacing, reason: BeingReplaced}}
    active: [{operation: Replacing, class: Working}]
  - patch: {status: {phase: Deleting, reason: Replaced}}
    active: [{operation: Deleting, class: Working}]
    completed: [{operation: Replacing, outcome: Succeeded}]
  - delete: true
    active: []
    completed: [{operation: Deleting, outcome: Succeeded}]
