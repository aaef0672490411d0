apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ifo-eviction-gate
  labels:
    app.kubernetes.io/name: inflightops
rules:
- apiGroups: [""]
  resources: [pods, nodes]
  verbs: [get]
- apiGroups: [ifo.kubevirt.io]
  resources: [maintenancepermits]
  verbs: [get, list, create, patch]
# To write caBundle.
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations]
  resourceNames: [ifo-eviction-gate]
  verbs: [list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ifo-eviction-gate
  labels:
    app.kubernetes.io/name: inflightops
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ifo-eviction-gate
subjects:
- kind: ServiceAccount
  name: ifo-manager
  namespace: "ifo-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ifo-eviction-gate
  namespace: ifo-system
  labels:
    app.kubernetes.io/name: inflightops
rules:
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [ifo-eviction-gate]
  verbs: [list, watch, update]
# To find the other replicas.
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ifo-eviction-gate
  namespace: ifo-system
  labels:
    app.kubernetes.io/name: inflightops
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: ifo-eviction-gate
subjects:
- kind: ServiceAccount
  name: ifo-manager
  namespace: "ifo-system"
