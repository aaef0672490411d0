# The controller resumes a sync after a restart, and the workloads and hook Jobs that it creates have operations of their
# own. So a sync blocks only the nodes of hooks that are bare pods: nothing recreates those, and evicting one fails the sync.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: argocd-application-rules
spec:
  component: argocd
  target: {group: argoproj.io, version: v1alpha1, resource: applications}
  optional: true
  variables:
  # operationState remains after a sync ends, and has a finishedAt between retries, so only its phase is reliable.
  - {name: phase, expression: "object.?status.?operationState.?phase.orValue('')"}
  - {name: running, expression: "variables.phase in ['Running', 'Terminating']"}
  # The top-level field `operation` requests a sync. Until the controller starts it, operationState describes the previous one.
  - {name: syncing, expression: "variables.running || has(object.operation)"}
  - {name: syncFailed, expression: "!variables.syncing && variables.phase in ['Failed', 'Error']"}
  - {name: syncMessage, expression: "object.?status.?operationState.?message.orValue('')"}
  - {name: health, expression: "object.?status.?health.?status.orValue('')"}
  nodesExpression: "[]"
  rules:
  # Releases differ in how they capitalise the message.
  - operation: Syncing
    class: Waiting
    expression: variables.running && variables.syncMessage.lowerAscii().startsWith('waiting for pruning confirmation')
    messageExpression: variables.syncMessage
    startedExpression: object.?status.?operationState.?startedAt
  # An attempt has failed and the next is not due. With no retry limit, this repeats for ever.
  - operation: Syncing
    class: Failing
    expression: >-
      variables.running && has(object.status.operationState.finishedAt) && variables.syncMessage.contains('Retrying attempt #')
    messageExpression: variables.syncMessage
    startedExpression: object.?status.?operationState.?startedAt
  - operation: Syncing
    class: Working
    expression: variables.syncing
    supersedes: [SyncFailed]
    podsExpression: >-
      object.?status.?operationState.?syncResult.?resources.orValue([])
      .filter(r, variables.running && has(r.hookType) && r.?kind.orValue('') == 'Pod')
      .map(r, {'name': r.?name, 'namespace': r.?namespace})
    stallAfter: 30m
    messageExpression: "variables.running ? variables.syncMessage : 'A sync has been requested'"
    startedExpression: "variables.running ? object.?status.?operationState.?startedAt : optional.none()"
    outcomeExpression: "variables.syncFailed ? 'Failed' : !variables.syncing && variables.phase == 'Succeeded' ? 'Succeeded' : ''"
  # Progressing has no time limit, and some resources never leave it, such as an Ingress that gets no address. A pod on a
  # rebooting node causes it too.
  - operation: Progressing
    class: Working
    expression: variables.health == 'Progressing'
    stallAfter: 30m
    messageExpression: object.?status.?health.?message
    outcomeExpression: "variables.health == 'Healthy' ? 'Succeeded' : variables.health == 'Degraded' ? 'Failed' : ''"
  # With its finalizer, an Application stays until all that it deployed is gone. An Application's conditions have no status field.
  - operation: Deleting
    class: Failing
    expression: has(object.metadata.deletionTimestamp) && condition(object, 'DeletionError').message != ''
    messageExpression: condition(object, 'DeletionError').message
    startedExpression: object.metadata.?deletionTimestamp
  - operation: Deleting
    class: Working
    expression: has(object.metadata.deletionTimestamp)
    stallAfter: 30m
    startedExpression: object.metadata.?deletionTimestamp
  - operation: Degraded
    class: Failing
    expression: variables.health == 'Degraded'
    messageExpression: object.?status.?health.?message
  - operation: SyncFailed
    class: Failing
    expression: variables.syncFailed
    messageExpression: variables.syncMessage
    startedExpression: object.?status.?operationState.?finishedAt
  - operation: OutOfSync
    class: Steady
    expression: object.?status.?sync.?status.orValue('') == 'OutOfSync'
