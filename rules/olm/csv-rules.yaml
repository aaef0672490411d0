apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: csv-rules
spec:
  component: olm
  target: {group: operators.coreos.com, version: v1alpha1, resource: clusterserviceversions}
  optional: true
  # OLM copies a CSV, status and all, into every namespace that its operator serves. Only the original counts.
  selector:
    matchExpressions:
    - {key: olm.copiedFrom, operator: DoesNotExist}
  labels:
    ifo.kubevirt.io/correlation-group: olm-install
    ifo.kubevirt.io/correlation-role: child
  variables:
  # status.conditions is a history of phases, not a set of conditions.
  - {name: phase, expression: "object.?status.?phase.orValue('')"}
  - {name: reason, expression: "object.?status.?reason.orValue('')"}
  - {name: original, expression: "variables.reason != 'Copied'"}
  messageExpression: object.?status.?message
  startedExpression: object.?status.?lastTransitionTime
  # The operator's own pods. Evicting one sends the CSV through the install phases again, so blocking more than their nodes
  # would stop unrelated drains.
  podsExpression: "object.?spec.?install.?spec.?deployments.orValue([]).map(d, {'selector': d.?spec.?selector})"
  rules:
  # Every install and reinstall passes through Pending, and OLM moves on by itself.
  - operation: Pending
    class: Working
    expression: >-
      variables.phase == '' ||
      variables.phase == 'Pending' &&
      variables.reason in ['RequirementsUnknown', 'NeedsReinstall', 'NeedsCertRotation', 'APIServiceResourcesNeedReinstall']
    stallAfter: 10m
    outcomeExpression: >-
      variables.phase in ['InstallReady', 'Installing', 'Succeeded'] ? 'Succeeded' : variables.phase == 'Failed' ? 'Failed' : ''
  # Unmet requirements, or an operator that refuses the upgrade, can last indefinitely.
  - operation: Pending
    class: Waiting
    expression: variables.original && variables.phase == 'Pending'
  - operation: Installing
    class: Working
    expression: variables.original && variables.phase in ['InstallReady', 'Installing']
    stallAfter: 10m
    outcomeExpression: "variables.phase == 'Succeeded' ? 'Succeeded' : variables.phase == 'Failed' ? 'Failed' : ''"
  # This lasts until the new version is installed, which may be never. The new version's operations block the pods' nodes.
  - operation: Replacing
    class: Working
    expression: variables.original && variables.phase == 'Replacing'
    podsExpression: "[]"
    stallAfter: 30m
    outcomeExpression: "variables.phase == 'Deleting' ? 'Succeeded' : ''"
  # Only a replaced version enters this phase; an uninstall does not.
  - operation: Deleting
    class: Working
    expression: variables.original && variables.phase == 'Deleting'
    podsExpression: "[]"
    stallAfter: 10m
    outcomeExpression: "variables.phase == 'Deleting' ? 'Succeeded' : ''"
  - operation: Failing
    class: Failing
    expression: variables.original && variables.phase == 'Failed'
