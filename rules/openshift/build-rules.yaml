apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: build-rules
spec:
  component: openshift
  target: {group: build.openshift.io, version: v1, resource: builds}
  optional: true
  variables:
  - {name: phase, expression: "object.?status.?phase.orValue('New')"}
  - name: outcome
    expression: "variables.phase == 'Complete' ? 'Succeeded' : variables.phase in ['Failed', 'Error', 'Cancelled'] ? 'Failed' : ''"
  parentExpression: >-
    object.?status.?config.?name.optMap(name, {'group': 'build.openshift.io', 'kind': 'BuildConfig', 'name': name})
  messageExpression: object.?status.?message
  podsExpression: "{'owner': {'kind': 'Build', 'name': object.metadata.name}}"
  rules:
  - operation: Pending
    class: Waiting
    expression: variables.phase == 'New'
    outcomeExpression: "variables.phase == 'Running' ? 'Succeeded' : variables.outcome"
  # In phase Pending the pod already exists. Nothing recreates it, so evicting it fails the Build.
  - operation: Pending
    class: Working
    expression: variables.phase == 'Pending'
    stallAfter: 1h
    outcomeExpression: "variables.phase == 'Running' ? 'Succeeded' : variables.outcome"
  - operation: Running
    class: Working
    expression: variables.phase == 'Running'
    stallAfter: 1h
    startedExpression: object.?status.?startTimestamp
    outcomeExpression: variables.outcome
