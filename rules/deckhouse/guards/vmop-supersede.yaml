# A VM has one operation at a time. A newer one supersedes the older where Deckhouse's matrix allows, and is refused otherwise.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: Guard
metadata:
  name: vmop-supersede
spec:
  requests:
    target: {group: virtualization.deckhouse.io, version: v1alpha2, resource: virtualmachineoperations}
    verbs: [create]
  # An operation that has not begun still counts as the older one. Terminating is left out, because a finished operation also
  # has that phase while it is deleted.
  protects:
    ruleSet: vmop-rules
    kind: VirtualMachineOperation
    operations: [Pending, Starting, Stopping, Restarting, Migrating, Evicting, Restoring, Cloning, InProgress]
  variables:
  # An IFO whose subject has the new object's name is ignored. It belongs to that object, or to a just-deleted one of the same name.
  - name: rival
    expression: >-
      params.spec.subject.?namespace.orValue('') == object.metadata.?namespace.orValue('') &&
      params.?status.?parent.?name.orValue('') == object.spec.virtualMachineName &&
      params.spec.subject.name != object.metadata.name
  # The type comes from a label, because the IFO's operation is Pending for every type until it begins.
  - name: older
    expression: params.metadata.?labels[?'deckhouse.ifo.kubevirt.io/type'].orValue('operation')
  - name: olderForced
    expression: params.metadata.?labels[?'deckhouse.ifo.kubevirt.io/force'].orValue('') == 'true'
  - name: newer
    expression: object.spec.type
  - name: newerForced
    expression: object.spec.?force.orValue(false)
  - name: supersedes
    expression: >-
      variables.older == 'Start' ? variables.newer == 'Stop' :
      variables.older in ['Stop', 'Restart'] ? !variables.olderForced && variables.newerForced && variables.newer in ['Stop', 'Restart'] :
      variables.older in ['Migrate', 'Evict'] && variables.newer in ['Stop', 'Restart']
  expression: variables.rival && !variables.supersedes
  message: The VM has an operation that this one cannot supersede
  messageExpression: >-
    (variables.newerForced ? 'Forced ' : '') + variables.newer + ' cannot supersede ' +
    (variables.olderForced ? 'forced ' : '') + variables.older + ' of VM ' + object.spec.virtualMachineName
  exempt:
    users: ["system:serviceaccount:d8-virtualization:virtualization-controller"]
