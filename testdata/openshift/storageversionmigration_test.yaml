apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: storageversionmigration-rules
file: storageversionmigration.yaml
cases:
- name: a finished migration is kept and is idle
  patch: {status: {conditions: [{type: Succeeded, status: "True"}]}}
  expect: []
timelines:
- name: a migration is queued, runs and succeeds
  steps:
  - file: storageversionmigration.yaml
    active: [{operation: Migrating, class: Waiting}]
  - patch: {status: {conditions: [{type: Running, status: "True"}]}}
    active: [{operation: Migrating, class: Working, message: Rewriting flowschemas, nodes: []}]
  - patch: {status: {conditions: [{type: Succeeded, status: "True"}]}}
    active: []
    completed: [{operation: Migrating, outcome: Succeeded}]
- name: a migration fails
  steps:
  - patch: {status: {conditions: [{type: Running, status: "True"}]}}
    active: [Migrating]
  - patch: {status: {conditions: [{type: Failed, status: "True"}]}}
    active: []
    completed: [{operation: Migrating, outcome: Failed}]
