# Replica, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: replicas.longhorn.io
spec:
  group: longhorn.io
  scope: Namespaced
  names: {kind: Replica, plural: replicas, singular: replica}
  versions:
  - name: v1beta2
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              nodeID: {type: string}
              volumeName: {type: string}
              desireState: {type: string}
              healthyAt: {type: string}
              failedAt: {type: string}
              rebuildRetryCount: {type: integer}
