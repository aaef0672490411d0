# A Task says in its spec what the operator should record of it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tasks.example.com}
spec:
  group: example.com
  names: {kind: Task, plural: tasks}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: task-rules}
spec:
  component: tasks
  target: {group: example.com, version: v1, resource: tasks}
  variables:
  - {name: state, expression: "object.spec.?state.orValue('copying')"}
  nodesExpression: object.spec.nodes
  parentExpression: object.spec.?parent
  messageExpression: object.spec.?message
  progressExpression: object.spec.?progress
  outcomeExpression: "variables.state == 'done' ? 'Succeeded' : ''"
  rules:
  - {operation: Copying, expression: "variables.state == 'copying'"}
  - {operation: Stuck, class: Failing, expression: "variables.state == 'stuck'"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: task-reader}
rules:
- {apiGroups: [example.com], resources: [tasks], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: task-reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: task-reader}
subjects:
- {kind: ServiceAccount, namespace: ifo-system, name: ifo-manager}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
