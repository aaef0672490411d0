# A Migration is one run of a Plan. Progress is the share of its VMs that have finished.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: forklift-migration-rules
spec:
  component: forklift
  target: {group: forklift.konveyor.io, version: v1beta1, resource: migrations}
  optional: true
  variables:
  - name: vms
    expression: object.?status.?vms.orValue([])
  - name: unfinished
    expression: variables.vms.filter(vm, !has(vm.completed))
  # A warm migration pauses between copies until its cutover, which may be days away.
  - name: awaitingCutover
    expression: >-
      variables.unfinished.size() > 0 && variables.unfinished.all(vm, vm.?phase.orValue('') == 'CopyingPaused')
  # One failed VM fails the run. A VM entry in phase Completed has not necessarily succeeded.
  - name: outcome
    expression: >-
      condition(object, 'Failed').status == 'True' || condition(object, 'Canceled').status == 'True' ? 'Failed' :
      condition(object, 'Succeeded').status == 'True' ? 'Succeeded' : ''
  # A cancelled run can lack a completion time.
  - name: finished
    expression: variables.outcome != '' || has(object.status.completed)
  - name: running
    expression: "!variables.finished && condition(object, 'Running').status == 'True'"
  # The controller, and the run's pods if they are in this namespace. A Migration does not name the target namespace. Its
  # Plan does, and blocks the nodes of the pods there for as long as the Migration is Running.
  podsExpression: >-
    [{'selector': {'matchLabels': {'app': 'forklift', 'control-plane': 'controller-manager'}}},
    {'selector': {'matchLabels': {'migration': object.metadata.?uid}}}]
  parentExpression: >-
    object.?spec.?plan.optMap(plan, {'group': 'forklift.konveyor.io', 'kind': 'Plan', 'name': plan.?name.orValue(''),
    'namespace': plan.?namespace.or(object.metadata.?namespace).orValue('')})
  messageExpression: >-
    object.?status.?conditions.orValue([]).filter(c, c.?category.orValue('') in ['Critical', 'Error'])[?0].?message
    .orValue(condition(object, 'Running').message)
  rules:
  # The runs of a Plan go one at a time, and only once the Plan is ready.
  - operation: Pending
    class: Waiting
    expression: "!variables.finished && !variables.running && !has(object.status.started)"
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: "variables.running ? 'Succeeded' : variables.outcome"

  - operation: Running
    class: Waiting
    expression: variables.running && variables.awaitingCutover
    messageExpression: "'Waiting for the next copy or the cutover'"
    startedExpression: object.?status.?started
    progressExpression: >-
      variables.vms.size() == 0 ? optional.none() :
      optional.of(100 * (variables.vms.size() - variables.unfinished.size()) / variables.vms.size())
  - operation: Running
    expression: variables.running
    stallAfter: 24h
    startedExpression: object.?status.?started
    progressExpression: >-
      variables.vms.size() == 0 ? optional.none() :
      optional.of(100 * (variables.vms.size() - variables.unfinished.size()) / variables.vms.size())
    outcomeExpression: variables.outcome
