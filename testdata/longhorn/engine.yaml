apiVersion: longhorn.io/v1beta2
kind: Engine
metadata:
  name: pvc-4f1c-e-0
  namespace: longhorn-system
spec:
  nodeID: n1
  volumeName: pvc-4f1c
status:
  currentState: running
  replicaModeMap: {r-a: RW, r-b: RW}
