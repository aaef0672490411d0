apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ifo-metrics-auth
  labels:
    app.kubernetes.io/name: inflightops
rules:
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ifo-metrics-auth
  labels:
    app.kubernetes.io/name: inflightops
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ifo-metrics-auth
subjects:
- kind: ServiceAccount
  name: ifo-manager
  namespace: "ifo-system"
---
# Bind this to whatever scrapes the manager.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ifo-metrics-reader
  labels:
    app.kubernetes.io/name: inflightops
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
