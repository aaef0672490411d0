# TaskRun, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: taskruns.tekton.dev
spec:
  group: tekton.dev
  scope: Namespaced
  names: {kind: TaskRun, plural: taskruns, singular: taskrun}
  versions:
  - name: v1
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
              status: {type: string}
          status:
            type: object
            required: [podName]
            properties:
              podName: {type: string}
              startTime: {type: string, format: date-time}
              steps:
                type: array
                items:
                  type: object
                  properties:
                    name: {type: string}
                    terminated:
                      type: object
                      required: [exitCode]
                      properties:
                        exitCode: {type: integer, format: int32}
              conditions:
                type: array
                items:
                  type: object
                  required: [type, status]
                  properties:
                    type: {type: string}
                    status: {type: string}
                    reason: {type: string}
                    message: {type: string}
