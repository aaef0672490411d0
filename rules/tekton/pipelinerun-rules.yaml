# A PipelineRun blocks the nodes of its tasks' pods, and of its affinity assistant, which ties later tasks to one node.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: pipelinerun-rules
spec:
  component: tekton
  target: {group: tekton.dev, version: v1, resource: pipelineruns}
  optional: true
  variables:
  - {name: succeeded, expression: "condition(object, 'Succeeded')"}
  - name: outcome
    expression: "variables.succeeded.status == 'True' ? 'Succeeded' : variables.succeeded.status == 'False' ? 'Failed' : ''"
  - {name: open, expression: "variables.outcome == ''"}
  - {name: held, expression: "object.?spec.?status.orValue('') == 'PipelineRunPending'"}
  - {name: pending, expression: "variables.succeeded.reason in ['ResolvingPipelineRef', 'ResolvingTaskRef']"}
  # This includes a run that is stopping or cancelled, whose last tasks still run.
  - {name: running, expression: "variables.open && !variables.held && !variables.pending"}
  podsExpression: "{'selector': {'matchLabels': {'tekton.dev/pipelineRun': object.metadata.name}}}"
  messageExpression: variables.succeeded.message
  rules:
  - operation: Held
    class: Waiting
    expression: variables.open && variables.held
    outcomeExpression: "variables.open && !variables.held ? 'Succeeded' : variables.outcome"

  - operation: Pending
    class: Waiting
    expression: variables.open && variables.pending
    supersedes: [Running]
    outcomeExpression: "variables.running ? 'Succeeded' : variables.outcome"

  - operation: Running
    expression: variables.running
    stallAfter: 2h
    startedExpression: object.?status.?startTime
    outcomeExpression: variables.outcome
