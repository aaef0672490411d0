apiVersion: tekton.dev/v1
kind: PipelineRun
metadata:
  name: release
  namespace: ci
spec: {}
