# ClusterRoles for people and pipelines: ifo-viewer, ifo-editor and ifo-admin. Each includes the one before.
# ifo-maintainer is ifo-viewer, and may ask for permits.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- roles.yaml
