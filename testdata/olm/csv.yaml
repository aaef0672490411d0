apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: widgets.v1.0.0, namespace: operators}
spec:
  displayName: Widgets
  install:
    strategy: deployment
    spec:
      deployments:
      - {name: widgets, spec: {selector: {matchLabels: {app: widgets}}, template: {}}}
status: {phase: Succeeded, reason: InstallSucceeded}
