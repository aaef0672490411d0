# A step whose pod is deleted ends in Error. The nodes come from the workflow's pods, not from status.nodes. A large workflow
# lacks that field, and it can show a pod as running for weeks after the pod has gone.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: argo-workflow-rules
spec:
  component: argo-workflows
  target: {group: argoproj.io, version: v1alpha1, resource: workflows}
  optional: true
  variables:
  - {name: phase, expression: "object.?status.?phase.orValue('Pending')"}
  - name: outcome
    expression: "variables.phase == 'Succeeded' ? 'Succeeded' : variables.phase in ['Failed', 'Error'] ? 'Failed' : ''"
  # Phase Running, and any that a later release adds.
  - {name: started, expression: "variables.outcome == '' && !(variables.phase in ['', 'Pending'])"}
  - name: openSteps
    expression: >-
      object.?status.?nodes.orValue({}).transformList(id, step, step.?phase.orValue('') in ['Pending', 'Running'],
      step.?type.orValue(''))
  - {name: suspended, expression: "object.?spec.?suspend.orValue(false) || 'Suspend' in variables.openSteps"}
  - name: mayHavePods
    expression: "'Pod' in variables.openSteps || has(object.status.compressedNodes) || has(object.status.offloadNodeStatusVersion)"
  podsExpression: "{'selector': {'matchLabels': {'workflows.argoproj.io/workflow': object.metadata.name}}}"
  messageExpression: object.?status.?message
  outcomeExpression: variables.outcome
  rules:
  - operation: Pending
    class: Waiting
    expression: variables.phase in ['', 'Pending']
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: "variables.started ? 'Succeeded' : variables.outcome"

  # Suspending a workflow stops new steps, but not the pods that are running.
  - operation: Running
    expression: variables.started && (!variables.suspended || variables.mayHavePods)
    stallAfter: 4h
    startedExpression: object.?status.?startedAt
    progressExpression: >-
      cel.bind(text, string(object.?status.?progress.orValue('')), !text.matches('^[0-9]{1,9}/[1-9][0-9]{0,8}$') ?
      optional.none() : optional.of(100 * int(text.split('/')[0]) / int(text.split('/')[1])))
  - operation: Running
    class: Waiting
    expression: variables.started
    startedExpression: object.?status.?startedAt

  - operation: Suspended
    class: Waiting
    expression: variables.started && variables.suspended
    outcomeExpression: "variables.started && !variables.suspended ? 'Succeeded' : variables.outcome"
