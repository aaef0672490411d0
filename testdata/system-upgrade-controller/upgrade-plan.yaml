apiVersion: upgrade.cattle.io/v1
kind: Plan
metadata:
  name: agents
  namespace: system-upgrade
spec:
  version: v1.34.3
