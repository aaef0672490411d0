apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata:
  name: logs
  namespace: search
spec:
  version: 9.1.0
  nodeSets:
  - {name: hot, count: 2}
  - {name: warm, count: 1}
status:
  phase: Ready
  health: green
  availableNodes: 3
