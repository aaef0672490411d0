apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: storageversionmigration-rules
spec:
  component: openshift
  # Kubernetes has a built-in kind of the same name, in the group storagemigration.k8s.io.
  target: {group: migration.k8s.io, version: v1alpha1, resource: storageversionmigrations}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: cluster-update
    ifo.kubevirt.io/correlation-role: child
  variables:
  - name: outcome
    expression: >-
      condition(object, 'Succeeded').status == 'True' ? 'Succeeded'
      : condition(object, 'Failed').status == 'True' ? 'Failed'
      : ''
  outcomeExpression: variables.outcome
  # The migrator saves its position, and resumes from there after a restart.
  nodesExpression: "[]"
  rules:
  - operation: Migrating
    class: Working
    expression: condition(object, 'Running').status == 'True'
    stallAfter: 2h
    messageExpression: object.?spec.?resource.?resource.optMap(resource, 'Rewriting ' + resource)
  # Migrations run one at a time. Those in the queue have no conditions.
  - operation: Migrating
    class: Waiting
    expression: variables.outcome == ''
    messageExpression: "'Queued'"
