apiVersion: batch/v1
kind: Job
metadata:
  name: add-index
  namespace: default
  labels: {task: schema-migration}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: migrate
        image: busybox
        command: [sleep, "60"]
