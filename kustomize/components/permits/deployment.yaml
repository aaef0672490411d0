apiVersion: apps/v1
kind: Deployment
metadata:
  name: ifo-manager
spec:
  template:
    spec:
      # Only the manager takes its taint off, so the taint must never keep it from starting.
      tolerations:
      - key: ifo.kubevirt.io/maintenance
        operator: Exists
        effect: NoSchedule
      containers:
      - name: manager
        env:
        - name: PERMITS
          value: "true"
