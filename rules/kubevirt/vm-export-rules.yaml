# An export starts a download server. Downloads themselves leave no trace on the object.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: vm-export-rules
spec:
  component: kubevirt
  target: {group: export.kubevirt.io, version: v1beta1, resource: virtualmachineexports}
  optional: true
  variables:
  - name: phase
    expression: object.?status.?phase.orValue('Pending')
  parentExpression: >-
    object.?spec.?source.optFlatMap(ref,
    ref.?kind.optMap(kind, {'group': ref.?apiGroup.orValue(''), 'kind': kind, 'name': ref.?name.orValue('')}))
  messageExpression: "[condition(object, 'Ready').message, condition(object, 'Ready').reason].filter(m, m != '')[?0]"
  podsExpression: "{'owner': {'kind': 'VirtualMachineExport', 'name': object.metadata.name}}"
  rules:
  # The server is starting. Releases differ in how they capitalise the reasons.
  - operation: Pending
    expression: >-
      variables.phase == 'Pending' && condition(object, 'Ready').reason.lowerAscii() in ['', 'initializing', 'podpending']
    stallAfter: 15m
    outcomeExpression: "variables.phase == 'Ready' ? 'Succeeded' : ''"
  # It is waiting for its source, for example for as long as the VM runs (reason InUse).
  - operation: Pending
    class: Waiting
    expression: variables.phase == 'Pending'

  # Lasts until the export expires, two hours by default.
  - operation: Serving
    class: Steady
    expression: variables.phase == 'Ready'
    startedExpression: condition(object, 'Ready').?lastTransitionTime
