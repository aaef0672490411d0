apiVersion: tekton.dev/v1
kind: TaskRun
metadata:
  name: build
  namespace: ci
spec: {}
