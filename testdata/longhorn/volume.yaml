apiVersion: longhorn.io/v1beta2
kind: Volume
metadata:
  name: pvc-4f1c
  namespace: longhorn-system
spec:
  nodeID: n1
  migrationNodeID: ""
  numberOfReplicas: 3
status:
  state: attached
  robustness: healthy
  currentNodeID: n1
  lastDegradedAt: ""
  cloneStatus: {state: ""}
  kubernetesStatus: {namespace: shop, pvcName: data}
