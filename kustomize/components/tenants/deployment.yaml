apiVersion: apps/v1
kind: Deployment
metadata:
  name: ifo-manager
spec:
  template:
    spec:
      containers:
      - name: manager
        env:
        - name: TENANT_RECORDS
          value: "true"
