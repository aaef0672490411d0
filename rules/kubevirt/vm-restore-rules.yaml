# A restore has no phase: it is in flight until it is complete or has failed.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: vm-restore-rules
spec:
  component: kubevirt
  target: {group: snapshot.kubevirt.io, version: v1beta1, resource: virtualmachinerestores}
  optional: true
  variables:
  - name: complete
    expression: object.?status.?complete.orValue(false)
  - name: failed
    expression: condition(object, 'Failure').status == 'True'
  - name: inProgress
    expression: "!variables.complete && !variables.failed"
  parentExpression: >-
    object.?spec.?target.optFlatMap(ref,
    ref.?kind.optMap(kind, {'group': ref.?apiGroup.orValue(''), 'kind': kind, 'name': ref.?name.orValue('')}))
  # The conditions have their text in `reason`, and leave `message` empty.
  messageExpression: "variables.failed ? condition(object, 'Failure').reason : condition(object, 'Progressing').reason"
  # The VM is stopped, and controllers do the work.
  nodesExpression: "[]"
  rules:
  # The VM is still running, or an error is being retried.
  - operation: InProgress
    class: Waiting
    expression: variables.inProgress && condition(object, 'Progressing').status == 'False'
    startedExpression: object.metadata.?creationTimestamp
  - operation: InProgress
    expression: variables.inProgress
    stallAfter: 30m
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: "variables.failed ? 'Failed' : variables.complete ? 'Succeeded' : ''"

  # Final: it stays until someone deletes the restore.
  - operation: Failed
    class: Failing
    expression: variables.failed
