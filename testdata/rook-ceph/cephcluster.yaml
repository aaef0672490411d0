apiVersion: ceph.rook.io/v1
kind: CephCluster
metadata:
  name: main
  namespace: rook-ceph
spec: {}
status:
  phase: Ready
  conditions:
  - {type: Ready, status: "True", reason: ClusterCreated}
  ceph:
    health: HEALTH_OK
    versions:
      overall: {ceph version 19.2.1: 9}
