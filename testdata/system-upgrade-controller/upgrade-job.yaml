apiVersion: batch/v1
kind: Job
metadata:
  name: apply-agents-on-n1
  namespace: system-upgrade
  labels: {upgrade.cattle.io/plan: agents, upgrade.cattle.io/node: n1}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - {name: upgrade, image: "example.com/upgrade:1"}
