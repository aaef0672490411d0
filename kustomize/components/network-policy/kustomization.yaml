# Closes the manager, but for the eviction gate and for scrapes from namespaces labelled metrics=enabled.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- network-policy.yaml
