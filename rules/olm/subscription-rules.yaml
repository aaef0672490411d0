apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: subscription-rules
spec:
  component: olm
  target: {group: operators.coreos.com, version: v1alpha1, resource: subscriptions}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: olm-install
    ifo.kubevirt.io/correlation-role: root
  variables:
  # OLM resolves a namespace as a whole, so unpacking and resolution show on every Subscription in it.
  - {name: unpacking, expression: "condition(object, 'BundleUnpacking')"}
  - {name: plan, expression: "condition(object, 'InstallPlanPending')"}
  - name: faults
    expression: >-
      [condition(object, 'InstallPlanFailed'), condition(object, 'ResolutionFailed'), condition(object, 'BundleUnpackFailed')]
      .filter(c, c.status == 'True')
  # A Subscription runs no pods. The unpacking Job and the CSV block their own nodes.
  nodesExpression: "[]"
  rules:
  # Some releases of OLM leave the condition behind as False, so its status must be checked.
  - operation: Unpacking
    class: Working
    expression: variables.unpacking.status == 'True' && condition(object, 'BundleUnpackFailed').status != 'True'
    stallAfter: 15m
    messageExpression: variables.unpacking.message
    startedExpression: variables.unpacking.?lastTransitionTime
    outcomeExpression: "condition(object, 'BundleUnpackFailed').status == 'True' ? 'Failed' : ''"
  # The reason mirrors the plan's phase. Approval can be withheld for months.
  - operation: InstallPlanPending
    class: Waiting
    expression: variables.plan.status == 'True' && variables.plan.reason == 'RequiresApproval'
    messageExpression: "object.?status.?currentCSV.orValue('The install plan') + ' awaits approval'"
  - operation: InstallPlanPending
    class: Working
    expression: variables.plan.status == 'True'
    # No stallAfter: the time spent awaiting approval would count. The InstallPlan has one.
    messageExpression: object.?status.?currentCSV.optMap(csv, 'Installing ' + csv)
    outcomeExpression: >-
      condition(object, 'InstallPlanFailed').status == 'True' ? 'Failed'
      : object.?status.?state.orValue('') == 'AtLatestKnown' && object.?status.?installedCSV == object.?status.?currentCSV ? 'Succeeded'
      : ''
  - operation: Failing
    class: Failing
    expression: size(variables.faults) > 0
    messageExpression: variables.faults[?0].?message
