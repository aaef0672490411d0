# A TaskRun has one pod, and fails if that pod is evicted.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: taskrun-rules
spec:
  component: tekton
  target: {group: tekton.dev, version: v1, resource: taskruns}
  optional: true
  variables:
  - {name: succeeded, expression: "condition(object, 'Succeeded')"}
  - name: outcome
    expression: "variables.succeeded.status == 'True' ? 'Succeeded' : variables.succeeded.status == 'False' ? 'Failed' : ''"
  - {name: open, expression: "variables.outcome == ''"}
  - {name: held, expression: "object.?spec.?status.orValue('') == 'TaskRunPending'"}
  - {name: failing, expression: "variables.succeeded.reason == 'PullImageFailed'"}
  - name: pending
    expression: >-
      variables.succeeded.reason in ['Pending', 'ExceededNodeResources', 'ExceededResourceQuota', 'ResolvingTaskRef',
      'ResolvingStepActionRef']
  - {name: running, expression: "variables.open && !variables.held && !variables.pending && !variables.failing"}
  # The pod exists a moment before the status names it.
  podsExpression: >-
    object.?status.?podName.orValue('') != '' ? dyn({'name': object.?status.?podName}) :
    dyn({'selector': {'matchLabels': {'tekton.dev/taskRun': object.metadata.name}}})
  messageExpression: variables.succeeded.message
  outcomeExpression: variables.outcome
  rules:
  - operation: Held
    class: Waiting
    expression: variables.open && variables.held
    outcomeExpression: "variables.open && !variables.held ? 'Succeeded' : variables.outcome"

  # The pod is starting. No step has run, but evicting it fails the run all the same.
  - operation: Pending
    expression: variables.open && variables.succeeded.reason == 'Pending' && object.?status.?podName.orValue('') != ''
    stallAfter: 30m
    outcomeExpression: "variables.running ? 'Succeeded' : variables.outcome"
  - operation: Pending
    class: Waiting
    expression: variables.open && variables.pending
    supersedes: [Running]

  - operation: Running
    expression: variables.running
    stallAfter: 2h
    startedExpression: object.?status.?startTime
    progressExpression: >-
      cel.bind(steps, object.?status.?steps.orValue([]), steps.size() == 0 ? optional.none() :
      optional.of(100 * steps.filter(step, has(step.terminated)).size() / steps.size()))

  - operation: Failing
    class: Failing
    expression: variables.open && variables.failing
    supersedes: [Pending, Running]
