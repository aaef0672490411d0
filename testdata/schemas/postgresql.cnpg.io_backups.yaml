# Backup, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backups.postgresql.cnpg.io
spec:
  group: postgresql.cnpg.io
  scope: Namespaced
  names: {kind: Backup, plural: backups, singular: backup}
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
            required: [cluster]
            properties:
              cluster:
                type: object
                required: [name]
                properties:
                  name: {type: string}
          status:
            type: object
            properties:
              phase: {type: string}
              error: {type: string}
              startedAt: {type: string, format: date-time}
              instanceID:
                type: object
                properties:
                  podName: {type: string}
