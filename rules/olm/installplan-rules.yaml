apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: installplan-rules
spec:
  component: olm
  target: {group: operators.coreos.com, version: v1alpha1, resource: installplans}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: olm-install
    ifo.kubevirt.io/correlation-role: child
  variables:
  # Current OLM never writes Planning, but it creates a plan first and gives it a status afterwards.
  - {name: phase, expression: "object.?status.?phase.orValue('Planning')"}
  - {name: approved, expression: "object.?spec.?approved.orValue(false)"}
  - {name: steps, expression: "object.?status.?plan.orValue([])"}
  # Complete means only that the manifests were applied. The CSV reports whether the operator runs.
  - name: outcome
    expression: "variables.phase == 'Complete' ? 'Succeeded' : variables.phase == 'Failed' ? 'Failed' : ''"
  messageExpression: object.?status.?message.orValue(object.?spec.?clusterServiceVersionNames.orValue([]).join(', '))
  # OLM resumes a plan after a restart. The Job that unpacks a bundle has an operation of its own.
  nodesExpression: "[]"
  rules:
  - operation: Planning
    class: Working
    expression: variables.phase == 'Planning'
    stallAfter: 10m
    outcomeExpression: "variables.phase in ['RequiresApproval', 'Installing'] ? 'Succeeded' : variables.outcome"
  - operation: RequiresApproval
    class: Waiting
    expression: variables.phase == 'RequiresApproval' && !variables.approved
    outcomeExpression: "variables.approved ? 'Succeeded' : ''"
  # With no usable OperatorGroup in its namespace, a plan stays in this phase until someone creates one.
  - operation: Installing
    class: Failing
    expression: variables.phase == 'Installing' && condition(object, 'Installed').reason == 'InstallCheckFailed'
    messageExpression: condition(object, 'Installed').message
  - operation: Installing
    class: Working
    expression: variables.phase == 'Installing' || variables.phase == 'RequiresApproval' && variables.approved
    stallAfter: 15m
    startedExpression: object.?status.?startTime
    progressExpression: >-
      size(variables.steps) == 0 ? optional.none()
      : optional.of(100 * size(variables.steps.filter(s, s.?status.orValue('') in ['Created', 'Present'])) / size(variables.steps))
    outcomeExpression: variables.outcome
  # A failed plan is not retried. It stays until someone deletes it.
  - operation: Failed
    class: Failing
    expression: variables.phase == 'Failed'
    messageExpression: condition(object, 'Installed').message
