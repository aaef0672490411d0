apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: ifo-manager
  namespace: ifo-system
  labels:
    app.kubernetes.io/name: inflightops
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: inflightops
  endpoints:
  - port: metrics
    scheme: https
    authorization:
      credentials:
        name: ifo-metrics-reader
        key: token
    # The manager signs its own certificate unless it is given --metrics-cert-path.
    # So Prometheus sends a token that can read metrics and nothing else, never its own.
    tlsConfig:
      insecureSkipVerify: true
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ifo-metrics-reader
  namespace: ifo-system
  labels:
    app.kubernetes.io/name: inflightops
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: ifo-metrics-reader
  namespace: ifo-system
  labels:
    app.kubernetes.io/name: inflightops
  annotations:
    kubernetes.io/service-account.name: ifo-metrics-reader
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ifo-metrics-reader
  labels:
    app.kubernetes.io/name: inflightops
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ifo-metrics-reader
subjects:
- kind: ServiceAccount
  name: ifo-metrics-reader
  namespace: "ifo-system"
