# A Job labelled task=schema-migration is an operation in flight until it completes or fails.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: schema-migration-rules
spec:
  component: example
  target: {group: batch, version: v1, resource: jobs}
  selector:
    matchLabels: {task: schema-migration}
  variables:
  - name: succeeded
    expression: condition(object, 'Complete').status == 'True'
  - name: failed
    expression: condition(object, 'Failed').status == 'True'
  rules:
  - operation: MigratingSchema
    expression: "!variables.succeeded && !variables.failed"
    stallAfter: 30m
    messageExpression: "'Pods running: ' + string(object.?status.?active.orValue(0))"
    outcomeExpression: "variables.succeeded ? 'Succeeded' : variables.failed ? 'Failed' : ''"
