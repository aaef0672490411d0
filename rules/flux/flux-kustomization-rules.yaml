# A Kustomization blocks no node: an interrupted apply is repeated, and the workloads that it changes have operations of
# their own. Otherwise a health check that can never pass would block for ever, since each retry looks like the first
# attempt.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: flux-kustomization-rules
spec:
  component: flux
  target: {group: kustomize.toolkit.fluxcd.io, version: v1, resource: kustomizations}
  optional: true
  variables:
  # The conditions are not updated while the object is suspended, so they are ignored.
  - {name: suspended, expression: "object.?spec.?suspend.orValue(false)"}
  - {name: ready, expression: "condition(object, 'Ready')"}
  - {name: reconciling, expression: "condition(object, 'Reconciling')"}
  # Reconciling stays True after a failure, with the reason ProgressingWithRetry. The beta APIs have only Ready.
  - name: running
    expression: >-
      variables.ready.status != 'False' &&
      (variables.reconciling.status == 'True' ? variables.reconciling.reason : variables.ready.reason) == 'Progressing'
  # A reconciliation also runs at every interval when nothing has changed. That is not an operation.
  - name: changed
    expression: >-
      !has(object.status.lastAppliedRevision) || object.?status.?lastAttemptedRevision != object.?status.?lastAppliedRevision ||
      object.?status.?observedGeneration.orValue(0) < object.metadata.?generation.orValue(0)
  - name: waiting
    expression: variables.ready.status == 'False' && variables.ready.reason == 'DependencyNotReady'
  - name: failing
    expression: condition(object, 'Stalled').status == 'True' || variables.ready.status == 'False' && !variables.waiting
  parentExpression: >-
    object.metadata.?labels[?'kustomize.toolkit.fluxcd.io/name'].optMap(name, {
      'group': 'kustomize.toolkit.fluxcd.io', 'kind': 'Kustomization', 'name': name,
      'namespace': object.metadata.?labels[?'kustomize.toolkit.fluxcd.io/namespace'].orValue(object.metadata.?namespace.orValue(''))})
  nodesExpression: "[]"
  rules:
  - operation: Applying
    class: Working
    expression: "!variables.suspended && variables.running && variables.changed"
    supersedes: [WaitingForDependency]
    stallAfter: 30m
    messageExpression: "variables.reconciling.status == 'True' ? variables.reconciling.message : variables.ready.message"
    outcomeExpression: "variables.failing ? 'Failed' : variables.ready.status == 'True' && !variables.changed ? 'Succeeded' : ''"
  # The pruning after a deletion does not set Reconciling.
  - operation: Deleting
    class: Working
    expression: has(object.metadata.deletionTimestamp) && !variables.suspended && !variables.failing
    stallAfter: 30m
    startedExpression: object.metadata.?deletionTimestamp
  - operation: WaitingForDependency
    class: Waiting
    expression: "!variables.suspended && variables.waiting"
    messageExpression: variables.ready.message
  - operation: Failing
    class: Failing
    expression: "!variables.suspended && variables.failing"
    messageExpression: variables.ready.message
  - operation: Suspended
    class: Steady
    expression: variables.suspended
