# Backup, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backups.longhorn.io
spec:
  group: longhorn.io
  scope: Namespaced
  names: {kind: Backup, plural: backups, singular: backup}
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
              snapshotName: {type: string}
          status:
            type: object
            properties:
              state: {type: string}
              progress: {type: integer}
              error: {type: string}
