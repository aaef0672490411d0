# A Plan's Job cordons and drains the node that it runs on. The generic pack reports it as Running there, which would make
# the cordon guards and the eviction gate refuse its own drain. This ruleset reports the same operation with `drains`, which
# then applies to their shared IFO.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: upgrade-job-rules
spec:
  component: system-upgrade-controller
  target: {group: batch, version: v1, resource: jobs}
  selector:
    matchExpressions: [{key: upgrade.cattle.io/plan, operator: Exists}]
  variables:
  - name: outcome
    expression: >-
      condition(object, 'Complete').status == 'True' ? 'Succeeded' : condition(object, 'Failed').status == 'True' ? 'Failed' : ''
  # The Plan does not own its Jobs.
  parentExpression: >-
    object.metadata.?labels[?'upgrade.cattle.io/plan'].optMap(name, {'group': 'upgrade.cattle.io', 'kind': 'Plan', 'name': name})
  podsExpression: "{'owner': {'kind': 'Job', 'name': object.metadata.name}}"
  rules:
  - operation: Running
    expression: variables.outcome == '' && (!object.?spec.?suspend.orValue(false) || has(object.status.active))
    drains: true
    stallAfter: 6h
    startedExpression: object.?status.?startTime
    outcomeExpression: variables.outcome
