# Volume, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: volumes.longhorn.io
spec:
  group: longhorn.io
  scope: Namespaced
  names: {kind: Volume, plural: volumes, singular: volume}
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
              migrationNodeID: {type: string}
              numberOfReplicas: {type: integer}
          status:
            type: object
            properties:
              state: {type: string}
              robustness: {type: string}
              currentNodeID: {type: string}
              isStandby: {type: boolean}
              restoreRequired: {type: boolean}
              expansionRequired: {type: boolean}
              lastDegradedAt: {type: string}
              cloneStatus:
                type: object
                properties:
                  state: {type: string}
              kubernetesStatus:
                type: object
                properties:
                  namespace: {type: string}
                  pvcName: {type: string}
              conditions:
                type: array
                nullable: true
                items:
                  type: object
                  properties:
                    type: {type: string}
                    status: {type: string}
                    reason: {type: string}
                    message: {type: string}
