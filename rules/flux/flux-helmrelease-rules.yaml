# Helm runs inside helm-controller. If that pod stops, the release fails and may be rolled back, so a release blocks the
# controller's node. The chart's workloads and hook Jobs have operations of their own.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: flux-helmrelease-rules
spec:
  component: flux
  target: {group: helm.toolkit.fluxcd.io, version: v2, resource: helmreleases}
  optional: true
  variables:
  # The conditions are not updated while the object is suspended, so they are ignored.
  - {name: suspended, expression: "object.?spec.?suspend.orValue(false)"}
  - {name: ready, expression: "condition(object, 'Ready')"}
  - {name: reconciling, expression: "condition(object, 'Reconciling')"}
  # Reconciling is also True at every interval and after a failure. Only its message shows that a Helm action is running. The
  # first beta API has only the Ready condition.
  - name: releasing
    expression: >-
      variables.reconciling.status == 'True'
        ? variables.reconciling.reason == 'Progressing' &&
          variables.reconciling.message.matches("'(install|upgrade|rollback|uninstall|test)'")
        : variables.ready.status == 'Unknown' && variables.ready.reason == 'Progressing'
  - name: waiting
    expression: variables.ready.status == 'False' && variables.ready.reason == 'DependencyNotReady'
  - name: failing
    expression: condition(object, 'Stalled').status == 'True' || variables.ready.status == 'False' && !variables.waiting
  # A sharded controller has the shard's key in its label.
  - name: controller
    expression: >-
      {'matchExpressions': [{'key': 'app', 'operator': 'In', 'values':
      ['helm-controller', ?object.metadata.?labels[?'sharding.fluxcd.io/key'].optMap(shard, 'helm-controller-' + shard)]}]}
  # Flux can be installed in any namespace. Its HelmReleases, or the Kustomizations that apply them, are usually there too.
  - name: controllerPods
    expression: >-
      ['flux-system', ?object.metadata.?namespace, ?object.metadata.?labels[?'kustomize.toolkit.fluxcd.io/namespace']]
      .distinct().map(ns, {'selector': dyn(variables.controller), 'namespace': dyn(ns)})
  # A hook or a test may be a bare pod. Nothing recreates it, and Helm 3 takes its deletion for success. No label reliably
  # marks such pods, so this selects every pod in the target namespace that no Deployment, StatefulSet, DaemonSet or Job runs.
  - name: hookPods
    expression: >-
      has(object.spec.kubeConfig) ? [] : [{
      'namespace': dyn(object.?spec.?targetNamespace.or(object.metadata.?namespace)),
      'selector': dyn({'matchExpressions': ['pod-template-hash', 'controller-revision-hash', 'job-name']
      .map(label, {'key': label, 'operator': 'DoesNotExist'})})}]
  parentExpression: >-
    object.metadata.?labels[?'kustomize.toolkit.fluxcd.io/name'].optMap(name, {
      'group': 'kustomize.toolkit.fluxcd.io', 'kind': 'Kustomization', 'name': name,
      'namespace': object.metadata.?labels[?'kustomize.toolkit.fluxcd.io/namespace'].orValue(object.metadata.?namespace.orValue(''))})
  podsExpression: variables.controllerPods
  rules:
  - operation: Releasing
    class: Working
    expression: "!variables.suspended && variables.releasing"
    supersedes: [WaitingForDependency]
    podsExpression: variables.controllerPods + variables.hookPods
    stallAfter: 30m
    messageExpression: "variables.reconciling.status == 'True' ? variables.reconciling.message : variables.ready.message"
    # A rollback or a test may follow, so there is no outcome until the reconciliation ends.
    outcomeExpression: >-
      variables.reconciling.reason == 'Progressing' ? ''
      : variables.failing ? 'Failed'
      : variables.ready.status == 'True' ? 'Succeeded'
      : ''
  # The uninstall of a deleted release does not set Reconciling.
  - operation: Deleting
    class: Working
    expression: has(object.metadata.deletionTimestamp) && !variables.suspended && !variables.failing
    podsExpression: variables.controllerPods + variables.hookPods
    stallAfter: 30m
    startedExpression: object.metadata.?deletionTimestamp
  - operation: WaitingForDependency
    class: Waiting
    expression: "!variables.suspended && variables.waiting"
    messageExpression: variables.ready.message
  - operation: Failing
    class: Failing
    expression: "!variables.suspended && variables.failing"
    messageExpression: variables.ready.message
  - operation: Suspended
    class: Steady
    expression: variables.suspended
