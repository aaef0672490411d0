# A user's own ruleset, with every field that the first release has.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: imports}
spec:
  component: storage
  target: {version: v1, resource: configmaps}
  optional: true
  namespaces: [prod]
  selector: {matchLabels: {tracked: "true"}}
  labels: {team: storage}
  labelExpressions: [{key: app, expression: object.metadata.labels.app}]
  variables: [{name: state, expression: object.data.state}]
  nodesExpression: "[object.data.node]"
  parentExpression: "{'group': 'kubevirt.io', 'kind': 'VirtualMachineInstance', 'name': object.metadata.labels.app}"
  messageExpression: "'Now ' + variables.state"
  outcomeExpression: "variables.state == 'done' ? 'Succeeded' : ''"
  rules:
  - operation: Copying
    expression: variables.state == 'copying'
    class: Working
    supersedes: [Queued]
    progressExpression: int(object.data.percent)
    startedExpression: "'2026-03-01T02:10:00Z'"
    stallAfter: 1h
  - {operation: Queued, expression: "variables.state == 'queued'", class: Waiting}
  - {operation: Locking, expression: "variables.state == 'locking'", clusterWide: true, disabled: true}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: imports, namespace: prod}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: imports, namespace: prod}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: imports}
subjects: [{kind: ServiceAccount, name: ifo-manager, namespace: ifo-system}]
