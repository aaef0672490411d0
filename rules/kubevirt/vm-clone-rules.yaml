# A clone takes a snapshot, restores it and creates the new VM. Each step succeeds when a later one is reached.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: vm-clone-rules
spec:
  component: kubevirt
  target: {group: clone.kubevirt.io, version: v1beta1, resource: virtualmachineclones}
  optional: true
  variables:
  - name: phase
    expression: object.?status.?phase.orValue('Pending')
  parentExpression: >-
    object.?spec.?source.optFlatMap(ref,
    ref.?kind.optMap(kind, {'group': ref.?apiGroup.orValue(''), 'kind': kind, 'name': ref.?name.orValue('')}))
  # The conditions have their text in `reason`, and leave `message` empty.
  messageExpression: condition(object, 'Ready').reason
  # Only the snapshot touches a running guest. Controllers do the rest.
  nodesExpression: "[]"
  rules:
  # The controller has seen the clone, but cannot begin: the source does not exist yet, for example.
  - operation: Pending
    class: Waiting
    expression: variables.phase == 'Pending' && condition(object, 'Progressing').status == 'False'
  - operation: Pending
    expression: variables.phase == 'Pending'
    stallAfter: 15m
    outcomeExpression: >-
      variables.phase in ['SnapshotInProgress', 'RestoreInProgress', 'CreatingTargetVM', 'Succeeded'] ? 'Succeeded' :
      variables.phase == 'Failed' ? 'Failed' : ''

  - operation: SnapshotInProgress
    expression: variables.phase == 'SnapshotInProgress'
    podsExpression: "{'owner': {'kind': 'VirtualMachineInstance', 'name': object.?spec.?source.?name}}"
    stallAfter: 15m
    outcomeExpression: >-
      variables.phase in ['RestoreInProgress', 'CreatingTargetVM', 'Succeeded'] ? 'Succeeded' :
      variables.phase == 'Failed' ? 'Failed' : ''

  - operation: RestoreInProgress
    expression: variables.phase == 'RestoreInProgress'
    stallAfter: 30m
    outcomeExpression: >-
      variables.phase in ['CreatingTargetVM', 'Succeeded'] ? 'Succeeded' : variables.phase == 'Failed' ? 'Failed' : ''

  - operation: CreatingTargetVM
    expression: variables.phase == 'CreatingTargetVM'
    stallAfter: 15m
    outcomeExpression: "variables.phase in ['Succeeded', 'Failed'] ? variables.phase : ''"

  # Final: it stays until someone deletes the clone.
  - operation: Failed
    class: Failing
    expression: variables.phase == 'Failed'
