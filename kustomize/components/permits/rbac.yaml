apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ifo-manager-permits
  labels:
    app.kubernetes.io/name: inflightops
rules:
- apiGroups: [ifo.kubevirt.io]
  resources: [maintenancepermits]
  verbs: [get, list, watch, delete]
- apiGroups: [ifo.kubevirt.io]
  resources: [maintenancepolicies]
  verbs: [get, list, watch]
- apiGroups: [ifo.kubevirt.io]
  resources: [maintenancepermits/status, maintenancepolicies/status]
  verbs: [update]
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch, patch]
# These tell whether a node has been emptied, and whether it has recovered.
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
- apiGroups: [apps]
  resources: [daemonsets]
  verbs: [get]
# The nodes' Leases are in kube-node-lease. A Role there would be moved by an overlay that sets a namespace.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ifo-manager-permits
  labels:
    app.kubernetes.io/name: inflightops
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ifo-manager-permits
subjects:
- kind: ServiceAccount
  name: ifo-manager
  namespace: "ifo-system"
---
# The slots. RBAC cannot limit a create to one name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ifo-manager-permits
  namespace: ifo-system
  labels:
    app.kubernetes.io/name: inflightops
rules:
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [ifo-maintenance-slots]
  verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ifo-manager-permits
  namespace: ifo-system
  labels:
    app.kubernetes.io/name: inflightops
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: ifo-manager-permits
subjects:
- kind: ServiceAccount
  name: ifo-manager
  namespace: "ifo-system"
