# The ClusterRole ifo-manager already allows list and delete.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ifo-manager-tenants
  labels:
    app.kubernetes.io/name: inflightops
rules:
- apiGroups: [ifo.kubevirt.io]
  resources: [namespacedinflightoperations]
  verbs: [watch, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ifo-manager-tenants
  labels:
    app.kubernetes.io/name: inflightops
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ifo-manager-tenants
subjects:
- kind: ServiceAccount
  name: ifo-manager
  namespace: "ifo-system"
---
# Kubernetes adds these rules to view, and through it to edit and admin.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ifo-tenant-viewer
  labels:
    app.kubernetes.io/name: inflightops
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [ifo.kubevirt.io]
  resources: [namespacedinflightoperations]
  verbs: [get, list, watch]
