# The manager may read no subject by these rules: each pack grants its own targets.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ifo-manager
  namespace: ifo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ifo-manager
rules:
- apiGroups: [ifo.kubevirt.io]
  resources: [inflightoperations]
  verbs: [get, list, watch, create, update, delete]
# Patching removes the finalizer that an earlier operator left.
- apiGroups: [ifo.kubevirt.io]
  resources: [operationrulesets]
  verbs: [get, list, watch, patch]
- apiGroups: [ifo.kubevirt.io]
  resources: [operationrulesets/status]
  verbs: [update, patch]
# Removes the records that the component tenants leaves when it is turned off, after its own role has been pruned.
- apiGroups: [ifo.kubevirt.io]
  resources: [namespacedinflightoperations]
  verbs: [list, delete]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get]
# Confirms that an optional target is still absent: discovery may be late, or throttled.
- apiGroups: [apiregistration.k8s.io]
  resources: [apiservices]
  verbs: [get]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ifo-manager
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ifo-manager
subjects:
- kind: ServiceAccount
  name: ifo-manager
  # Kustomize keeps these quotes. Without them, a namespace such as 2024 would become a number.
  namespace: "ifo-system"
---
# The heartbeat, the leader lock, and requests for a proof.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ifo-manager
  namespace: ifo-system
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [ifo-proof-request]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ifo-manager
  namespace: ifo-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: ifo-manager
subjects:
- kind: ServiceAccount
  name: ifo-manager
  namespace: "ifo-system"
