apiVersion: longhorn.io/v1beta2
kind: Replica
metadata:
  name: pvc-4f1c-r-c
  namespace: longhorn-system
spec:
  volumeName: pvc-4f1c
  nodeID: n3
  desireState: running
  healthyAt: ""
  failedAt: ""
  rebuildRetryCount: 1
