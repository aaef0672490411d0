apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: etl
  namespace: data
spec:
  entrypoint: main
