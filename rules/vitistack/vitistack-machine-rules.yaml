# Viti Stack's API defines the phases Stopping, Stopped and Terminating, but its KubeVirt provider writes Succeeded for all
# three and puts the VM's own status in `state`. The rules accept both. The object names no node, but the VM's launcher is
# labelled with its Machine. A VM in another cluster has no pod here, and blocks no node.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: vitistack-machine-rules
spec:
  component: vitistack
  target: {group: vitistack.io, version: v1alpha1, resource: machines}
  optional: true
  variables:
  - name: phase
    expression: object.?status.?phase.orValue('Pending')
  - name: state
    expression: object.?status.?state.orValue('')
  messageExpression: "[object.?status.?message.orValue(''), variables.state].filter(m, m != '')[?0]"
  podsExpression: "{'selector': {'matchLabels': {'vitistack.io/source-machine': object.metadata.name}}}"
  rules:
  - operation: Pending
    class: Waiting
    expression: >-
      variables.phase == 'Pending' &&
      variables.state in ['ErrorUnschedulable', 'WaitingForVolumeBinding', 'WaitingForReceiver']
  # The provider uses this phase for both provisioning and starting. Some releases pass on the instance's phases too.
  - operation: Pending
    expression: variables.phase in ['Pending', 'Scheduling', 'Scheduled']
    stallAfter: 30m
    outcomeExpression: "variables.phase == 'Running' ? 'Succeeded' : variables.phase == 'Failed' ? 'Failed' : ''"

  - operation: Creating
    expression: variables.phase == 'Creating'
    stallAfter: 30m
    outcomeExpression: "variables.phase == 'Running' ? 'Succeeded' : variables.phase == 'Failed' ? 'Failed' : ''"

  - operation: Stopping
    drains: true
    expression: variables.phase == 'Stopping' || variables.state == 'Stopping'
    supersedes: [Pending, Creating]
    stallAfter: 10m
    outcomeExpression: >-
      variables.phase == 'Stopped' || variables.state == 'Stopped' ? 'Succeeded' :
      variables.phase == 'Failed' ? 'Failed' : ''

  # Not final: the phase is recomputed on each reconcile. The failure fields are never cleared, so only this rule reads them.
  - operation: Failed
    class: Failing
    expression: variables.phase == 'Failed'
    messageExpression: object.?status.?failureMessage.or(object.?status.?failureReason)

  - operation: Terminating
    drains: true
    expression: >-
      variables.phase == 'Terminating' || variables.state == 'Terminating' ||
      (has(object.metadata.deletionTimestamp) && variables.phase != 'Terminated')
    supersedes: [Pending, Creating, Stopping, Failed]
    stallAfter: 15m
    startedExpression: object.metadata.?deletionTimestamp
    outcomeExpression: "variables.phase == 'Terminated' ? 'Succeeded' : ''"
