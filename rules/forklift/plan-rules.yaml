# A Plan has no phase and names no node, so its nodes are those of the pods that copy and convert its disks. Progress is the
# share of its VMs that have finished.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: plan-rules
spec:
  component: forklift
  target: {group: forklift.konveyor.io, version: v1beta1, resource: plans}
  optional: true
  variables:
  - name: executing
    expression: condition(object, 'Executing').status == 'True'
  - name: vms
    expression: object.?status.?migration.?vms.orValue([])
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
  # Three groups of pods. First, those in the target namespace that convert guests, and Forklift's populators and CDI's
  # importers, which have no label for their Plan. Second, the controller, in its default namespaces or in that of the Plan
  # or its destination provider. Third, hooks, which are Jobs in the Plan's namespace.
  podsExpression: >-
    [{'matchExpressions': [{'key': 'forklift.app', 'operator': 'Exists'}]},
    {'matchExpressions': [{'key': 'migration', 'operator': 'Exists'}, {'key': 'pvcName', 'operator': 'Exists'}]},
    {'matchLabels': {'cdi.kubevirt.io': 'importer'}}]
    .map(workers, {'selector': workers, 'namespace': object.?spec.?targetNamespace}) +
    ['konveyor-forklift', 'openshift-mtv', ?object.metadata.?namespace, ?object.?spec.?provider.?destination.?namespace].distinct()
    .map(home, {'selector': {'matchLabels': {'app': 'forklift', 'control-plane': 'controller-manager'}}, 'namespace': home}) +
    (variables.unfinished.exists(vm, vm.?phase.orValue('') in ['PreHook', 'PostHook']) ?
    [{'selector': {'matchExpressions': [{'key': 'job-name', 'operator': 'Exists'}]}}] : [])
  messageExpression: >-
    object.?status.?conditions.orValue([]).filter(c, c.?category.orValue('') in ['Critical', 'Error'])[?0].?message
    .orValue(condition(object, 'Executing').message)
  rules:
  - operation: Executing
    class: Waiting
    expression: variables.executing && variables.awaitingCutover
    messageExpression: "'Waiting for the next copy or the cutover'"
    startedExpression: object.?status.?migration.?started
    progressExpression: >-
      variables.vms.size() == 0 ? optional.none() :
      optional.of(100 * (variables.vms.size() - variables.unfinished.size()) / variables.vms.size())
  - operation: Executing
    expression: variables.executing
    stallAfter: 24h
    startedExpression: object.?status.?migration.?started
    progressExpression: >-
      variables.vms.size() == 0 ? optional.none() :
      optional.of(100 * (variables.vms.size() - variables.unfinished.size()) / variables.vms.size())
    outcomeExpression: "variables.executing ? '' : variables.outcome"

  # The controller deletes what the runs left behind, and carries on after a restart.
  - operation: Archiving
    expression: object.?spec.?archived.orValue(false) && condition(object, 'Archived').status != 'True'
    podsExpression: "[]"
    stallAfter: 15m
    outcomeExpression: "condition(object, 'Archived').status == 'True' ? 'Succeeded' : ''"
