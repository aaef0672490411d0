apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web, namespace: shop}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  strategy:
    canary:
      steps:
      - setWeight: 25
      - pause: {duration: 5m}
      - setWeight: 50
      - pause: {}
status:
  phase: Healthy
  replicas: 4
  updatedReplicas: 4
  availableReplicas: 4
  currentStepIndex: 4
  stableRS: aaa
  currentPodHash: aaa
