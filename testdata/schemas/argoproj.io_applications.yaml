# Application, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applications.argoproj.io
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: Application, plural: applications, singular: application, shortNames: [app, apps]}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        required: [metadata, spec]
        properties:
          metadata: {type: object}
          spec:
            type: object
            required: [destination, project]
            properties:
              destination:
                type: object
                properties:
                  namespace: {type: string}
                  server: {type: string}
              project: {type: string}
          operation:
            type: object
            properties:
              sync:
                type: object
                properties:
                  revision: {type: string}
          status:
            type: object
            properties:
              conditions:
                type: array
                items:
                  type: object
                  required: [message, type]
                  properties:
                    type: {type: string}
                    message: {type: string}
              health:
                type: object
                properties:
                  status: {type: string}
                  message: {type: string}
              sync:
                type: object
                required: [status]
                properties:
                  status: {type: string}
              operationState:
                type: object
                required: [operation, phase, startedAt]
                properties:
                  phase: {type: string}
                  message: {type: string}
                  startedAt: {type: string, format: date-time}
                  finishedAt: {type: string, format: date-time}
                  operation: {type: object}
                  syncResult:
                    type: object
                    required: [revision]
                    properties:
                      revision: {type: string}
                      resources:
                        type: array
                        items:
                          type: object
                          required: [group, kind, name, namespace, version]
                          properties:
                            group: {type: string}
                            version: {type: string}
                            kind: {type: string}
                            name: {type: string}
                            namespace: {type: string}
                            hookType: {type: string}
