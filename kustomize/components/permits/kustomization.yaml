# Grants MaintenancePermits. This gives the manager the right to patch nodes, which it uses only for its taint.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- rbac.yaml
patches:
- path: deployment.yaml
  target: {kind: Deployment, name: ifo-manager}
