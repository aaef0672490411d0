# CephCluster, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cephclusters.ceph.rook.io
spec:
  group: ceph.rook.io
  scope: Namespaced
  names: {kind: CephCluster, plural: cephclusters, singular: cephcluster}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            properties:
              external:
                type: object
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  enable: {type: boolean}
          status:
            type: object
            nullable: true
            x-kubernetes-preserve-unknown-fields: true
            properties:
              phase: {type: string}
              ceph:
                type: object
                properties:
                  health: {type: string}
                  details:
                    type: object
                    additionalProperties:
                      type: object
                      required: [message, severity]
                      properties:
                        message: {type: string}
                        severity: {type: string}
                  versions:
                    type: object
                    properties:
                      overall: {type: object, additionalProperties: {type: integer}}
              conditions:
                type: array
                items:
                  type: object
                  properties:
                    type: {type: string}
                    status: {type: string}
                    reason: {type: string}
                    message: {type: string}
