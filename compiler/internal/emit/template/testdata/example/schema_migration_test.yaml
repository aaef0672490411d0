# yaml-language-server: $schema=../../.schemas/ruletest.schema.json
apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: schema-migration-rules
file: job.yaml

# A case patches the object above and lists exactly the operations that it has.
cases:
- name: a new Job is migrating
  expect:
  - {operation: MigratingSchema, message: "Pods running: 0"}
- name: a completed Job is not
  patch: {status: {conditions: [{type: Complete, status: "True"}]}}
  expect: []
- name: nor is a failed one
  patch: {status: {conditions: [{type: Failed, status: "True"}]}}
  expect: []
- name: other Jobs are passed over
  patch: {metadata: {labels: {task: report}}}
  expect: []

# A timeline plays states through the operator's own lifecycle, on a virtual clock.
timelines:
- name: a slow migration stalls, then succeeds
  steps:
  - patch: {status: {active: 1}}
    active: [{operation: MigratingSchema, stalled: false}]
  - wait: 31m
    active: [{operation: MigratingSchema, stalled: true}]
  - patch: {status: {active: null, conditions: [{type: Complete, status: "True"}]}}
    active: []
    completed: [{operation: MigratingSchema, outcome: Succeeded}]
