apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata:
  name: csi-4f1c
spec:
  attacher: disk.csi.example.com
  nodeName: n1
  source: {persistentVolumeName: pv-data}
