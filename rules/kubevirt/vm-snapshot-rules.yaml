# A snapshot freezes the guest's file systems, so it blocks the node where the guest runs.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: vm-snapshot-rules
spec:
  component: kubevirt
  target: {group: snapshot.kubevirt.io, version: v1beta1, resource: virtualmachinesnapshots}
  optional: true
  variables:
  # Neither a new snapshot nor one from an early release has a phase.
  - name: phase
    expression: "object.?status.?phase.orValue(object.?status.?readyToUse.orValue(false) ? 'Succeeded' : 'InProgress')"
  parentExpression: >-
    object.?spec.?source.optFlatMap(ref,
    ref.?kind.optMap(kind, {'group': ref.?apiGroup.orValue(''), 'kind': kind, 'name': ref.?name.orValue('')}))
  # The conditions have their text in `reason`, and leave `message` empty.
  messageExpression: object.?status.?error.?message.orValue(condition(object, 'Progressing').reason)
  podsExpression: "{'owner': {'kind': 'VirtualMachineInstance', 'name': object.?spec.?source.?name}}"
  rules:
  # The source is missing or not locked yet, or an error is being retried.
  - operation: InProgress
    class: Waiting
    expression: variables.phase == 'InProgress' && condition(object, 'Progressing').status == 'False'
    startedExpression: object.metadata.?creationTimestamp
  - operation: InProgress
    expression: variables.phase == 'InProgress'
    stallAfter: 15m
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: "variables.phase in ['Succeeded', 'Failed'] ? variables.phase : ''"

  # Final: it stays until someone deletes the snapshot.
  - operation: Failed
    class: Failing
    expression: variables.phase == 'Failed'

  # Only an unfinished snapshot gets phase Deleting. A finished one no longer freezes the guest and its finalizer can remain
  # indefinitely, so it blocks no node.
  - operation: Deleting
    expression: variables.phase == 'Deleting' || has(object.metadata.deletionTimestamp)
    supersedes: [InProgress, Failed]
    podsExpression: >-
      variables.phase in ['Succeeded', 'Failed'] ? [] :
      [{'owner': {'kind': 'VirtualMachineInstance', 'name': object.?spec.?source.?name}}]
    stallAfter: 15m
    startedExpression: object.metadata.?deletionTimestamp
