apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: certificate-rules
file: certificate.yaml
cases:
- name: a ready Certificate is idle
  expect: []
- name: a Certificate with no status is idle
  patch: {status: null}
  expect: []
- name: Issuing left False after a success is not a failure
  patch: {status: {conditions: [{type: Issuing, status: "False", reason: Issued}]}}
  expect: []
- name: an order that an issuer never answers blocks no node
  patch: {status: {conditions: [{type: Issuing, status: "True", lastTransitionTime: "2025-12-01T00:00:00Z"}]}}
  expect: [{operation: Issuing, nodes: [], started: "2025-12-01T00:00:00Z"}]
timelines:
- name: a renewal runs while the Certificate stays ready
  steps:
  - patch:
      status:
        conditions: [{type: Ready, status: "True"}, {type: Issuing, status: "True", reason: Renewing, message: renewal is due}]
    active: [{operation: Issuing, class: Working, message: renewal is due, nodes: []}]
  - file: certificate.yaml
    active: []
    completed: [{operation: Issuing, outcome: Succeeded}]
- name: a renewal fails and is tried again
  steps:
  - patch: {status: {conditions: [{type: Issuing, status: "True"}]}}
    active: [Issuing]
  - patch:
      status:
        lastFailureTime: "2026-01-01T00:00:00Z"
        conditions: [{type: Ready, status: "True"}, {type: Issuing, status: "False", message: rate limited}]
    active: [{operation: IssuanceFailed, class: Failing, message: rate limited}]
    completed: [{operation: Issuing, outcome: Failed}]
  - patch: {status: {conditions: [{type: Issuing, status: "True"}]}}
    active: [Issuing]
    completed: [{operation: IssuanceFailed, outcome: Superseded, supersededBy: Issuing}]
