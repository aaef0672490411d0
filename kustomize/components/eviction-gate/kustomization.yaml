# Makes every drainer wait for a maintenance permit. Needs the components permits and high-availability.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- webhook.yaml
- rbac.yaml
patches:
- path: deployment.yaml
  target: {kind: Deployment, name: ifo-manager}
- target: {kind: Deployment, name: ifo-manager}
  patch: |-
    - op: add
      path: /spec/template/spec/containers/0/args/-
      value: --eviction-gate-bind-address=:9443
