apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: job-rules
spec:
  component: kubernetes
  target: {group: batch, version: v1, resource: jobs}
  variables:
  # SuccessCriteriaMet and FailureTarget come earlier, while pods are still stopping. Failed pods are retried.
  - name: outcome
    expression: >-
      condition(object, 'Complete').status == 'True' ? 'Succeeded'
      : condition(object, 'Failed').status == 'True' ? 'Failed'
      : ''
  # The pods of a Job that has just been suspended may be saving their work.
  - name: suspended
    expression: >-
      object.?spec.?suspend.orValue(false) && object.?status.?active.orValue(0) == 0 && object.?status.?terminating.orValue(0) == 0
  - {name: completions, expression: "object.?spec.?completions.orValue(0)"}
  progressExpression: >-
    variables.completions == 0 ? optional.none() : optional.of(100 * object.?status.?succeeded.orValue(0) / variables.completions)
  outcomeExpression: variables.outcome
  # The API server gives every Job a selector. A manifest has none yet.
  podsExpression: >-
    has(object.spec.selector) ? {'selector': object.spec.selector} : {'owner': {'kind': 'Job', 'name': object.metadata.name}}
  rules:
  - operation: Running
    class: Working
    expression: variables.outcome == '' && !variables.suspended
    stallAfter: 6h
    startedExpression: object.?status.?startTime
    messageExpression: >-
      'Pods: ' + string(object.?status.?active.orValue(0)) + ' active, ' + string(object.?status.?succeeded.orValue(0)) +
      ' succeeded, ' + string(object.?status.?failed.orValue(0)) + ' failed'
  - operation: Suspended
    class: Waiting
    expression: variables.outcome == '' && variables.suspended
    supersedes: [Running]
