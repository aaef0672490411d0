apiVersion: longhorn.io/v1beta2
kind: Backup
metadata:
  name: backup-91ab
  namespace: longhorn-system
  labels: {backup-volume: pvc-4f1c}
spec:
  snapshotName: nightly
