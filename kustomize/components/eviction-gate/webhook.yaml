apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: ifo-eviction-gate
  labels:
    app.kubernetes.io/name: inflightops
    # An uninstall selects this to delete it first.
    app.kubernetes.io/component: eviction-webhook
  annotations:
    # Argo CD creates it once the managers are ready, and deletes it before them.
    argocd.argoproj.io/sync-wave: "1"
webhooks:
- name: eviction-gate.ifo.kubevirt.io
  admissionReviewVersions: [v1]
  # The manager writes caBundle. It is absent here, so that Flux and Argo CD do not own it.
  clientConfig:
    service:
      name: ifo-eviction-gate
      namespace: "ifo-system"
      path: /evictions
      port: 443
  rules:
  - apiGroups: [""]
    apiVersions: [v1]
    resources: [pods/eviction]
    operations: [CREATE]
    scope: Namespaced
  # With Fail, no pod in the cluster can be evicted while no manager answers.
  failurePolicy: Ignore
  sideEffects: NoneOnDryRun
  timeoutSeconds: 10
---
apiVersion: v1
kind: Service
metadata:
  name: ifo-eviction-gate
  namespace: ifo-system
  labels:
    app.kubernetes.io/name: inflightops
spec:
  selector:
    app.kubernetes.io/name: inflightops
    app.kubernetes.io/component: manager
  ports:
  - name: https
    port: 443
    targetPort: eviction-gate
---
# The manager fills this in. It is created here, so that the manager needs no right to create Secrets.
apiVersion: v1
kind: Secret
metadata:
  name: ifo-eviction-gate
  namespace: ifo-system
  labels:
    app.kubernetes.io/name: inflightops
