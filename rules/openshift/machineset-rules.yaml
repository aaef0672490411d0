apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: machineset-rules
spec:
  component: openshift
  target: {group: machine.openshift.io, version: v1beta1, resource: machinesets}
  optional: true
  variables:
  - {name: wanted, expression: "object.?spec.?replicas.orValue(1)"}
  - {name: machines, expression: "object.?status.?replicas.orValue(0)"}
  # This counts Ready nodes, and is left out at zero.
  - {name: ready, expression: "object.?status.?readyReplicas.orValue(0)"}
  messageExpression: string(variables.ready) + ' of ' + string(variables.wanted) + ' machines have a ready node'
  # A MachineSet only creates Machines and marks them for deletion. The Machines' own operations block the nodes.
  nodesExpression: "[]"
  rules:
  - operation: ScalingUp
    class: Failing
    expression: variables.machines < variables.wanted && has(object.status.errorReason)
    messageExpression: object.?status.?errorMessage
  - operation: ScalingUp
    class: Working
    drains: true
    expression: variables.machines < variables.wanted
    stallAfter: 30m
    progressExpression: 100 * variables.ready / variables.wanted
    outcomeExpression: "variables.ready >= variables.wanted ? 'Succeeded' : ''"
  # A node that is still joining, one that is rebooting and a failed Machine look alike from here.
  - operation: ScalingUp
    class: Waiting
    expression: variables.ready < variables.wanted
    progressExpression: 100 * variables.ready / variables.wanted
  # No outcome: Machines leave the count as soon as their deletion begins.
  - operation: ScalingDown
    class: Working
    drains: true
    expression: variables.machines > variables.wanted
    stallAfter: 30m
    messageExpression: "'Going from ' + string(variables.machines) + ' machines to ' + string(variables.wanted)"
