# Everything that `kubectl ifo` needs, the gate included.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ifo-viewer
  labels:
    app.kubernetes.io/name: inflightops
rules:
- apiGroups: [ifo.kubevirt.io]
  resources: [inflightoperations, operationrulesets, maintenancepermits, maintenancepolicies]
  verbs: [get, list, watch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [ifo-heartbeat]
  verbs: [get, list, watch]
# Asks the operator for a round of proof. Nothing in this Lease is trusted.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [ifo-proof-request]
  verbs: [patch]
# The gate refuses to answer for a node or namespace that does not exist.
- apiGroups: [""]
  resources: [nodes, namespaces]
  verbs: [get]
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
---
# Also writes rulesets. A rule can copy any field that the manager may read into an operation's message.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ifo-editor
  labels:
    app.kubernetes.io/name: inflightops
rules:
- apiGroups: [ifo.kubevirt.io]
  resources: [inflightoperations, operationrulesets, maintenancepermits, maintenancepolicies]
  verbs: [get, list, watch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [ifo-heartbeat]
  verbs: [get, list, watch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [ifo-proof-request]
  verbs: [patch]
- apiGroups: [""]
  resources: [nodes, namespaces]
  verbs: [get]
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
- apiGroups: [ifo.kubevirt.io]
  resources: [operationrulesets]
  verbs: [create, update, patch, delete, deletecollection]
---
# Also writes policies and permits, and labels and deletes operations, as in clearing history. Only the manager creates operations.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ifo-admin
  labels:
    app.kubernetes.io/name: inflightops
rules:
- apiGroups: [ifo.kubevirt.io]
  resources: [inflightoperations, operationrulesets, maintenancepermits, maintenancepolicies]
  verbs: [get, list, watch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [ifo-heartbeat]
  verbs: [get, list, watch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [ifo-proof-request]
  verbs: [patch]
- apiGroups: [""]
  resources: [nodes, namespaces]
  verbs: [get]
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
- apiGroups: [ifo.kubevirt.io]
  resources: [operationrulesets]
  verbs: [create, update, patch, delete, deletecollection]
- apiGroups: [ifo.kubevirt.io]
  resources: [inflightoperations]
  verbs: [update, patch, delete, deletecollection]
- apiGroups: [ifo.kubevirt.io]
  resources: [maintenancepermits, maintenancepolicies]
  verbs: [create, update, patch, delete, deletecollection]
---
# ifo-viewer, and asking for permits. That includes forcing one, and releasing anyone's. Only the manager grants them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ifo-maintainer
  labels:
    app.kubernetes.io/name: inflightops
rules:
- apiGroups: [ifo.kubevirt.io]
  resources: [inflightoperations, operationrulesets, maintenancepermits, maintenancepolicies]
  verbs: [get, list, watch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [ifo-heartbeat]
  verbs: [get, list, watch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [ifo-proof-request]
  verbs: [patch]
- apiGroups: [""]
  resources: [nodes, namespaces]
  verbs: [get]
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
- apiGroups: [ifo.kubevirt.io]
  resources: [maintenancepermits]
  verbs: [create, patch, delete]
