# Engine, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: engines.longhorn.io
spec:
  group: longhorn.io
  scope: Namespaced
  names: {kind: Engine, plural: engines, singular: engine}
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
          status:
            type: object
            properties:
              currentState: {type: string}
              replicaModeMap: {type: object, nullable: true, additionalProperties: {type: string}}
              rebuildStatus:
                type: object
                nullable: true
                additionalProperties:
                  type: object
                  properties:
                    isRebuilding: {type: boolean}
                    state: {type: string}
                    progress: {type: integer}
                    error: {type: string}
              restoreStatus:
                type: object
                nullable: true
                additionalProperties:
                  type: object
                  properties:
                    isRestoring: {type: boolean}
                    progress: {type: integer}
                    error: {type: string}
              purgeStatus:
                type: object
                nullable: true
                additionalProperties:
                  type: object
                  properties:
                    isPurging: {type: boolean}
                    progress: {type: integer}
                    error: {type: string}
