# Keeps a copy of each operation in its subject's namespace, which the built-in roles view, edit and admin may read.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- rbac.yaml
patches:
- path: deployment.yaml
  target: {kind: Deployment, name: ifo-manager}
