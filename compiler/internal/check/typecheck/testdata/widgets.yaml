apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          metadata: {type: object}
          spec:
            type: object
            required: [mode, surge, ratio, free, inner, ports, nullable]
            properties:
              replicas: {type: integer, default: 1}
              mode: {type: string, enum: [Fast, Slow]}
              surge: {x-kubernetes-int-or-string: true}
              ratio: {type: number}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true}
              inner: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              ports: {type: array, minItems: 1, maxItems: 8, items: {type: integer}}
              nullable: {type: string, nullable: true}
          status:
            type: object
            properties:
              phase: {type: string, enum: [Pending, Running, Done]}
              ready: {type: integer}
              began: {type: string, format: date-time}
              move:
                type: object
                required: [from]
                properties:
                  from: {type: string}
                  to: {type: string}
                  done: {type: boolean}
              parts:
                type: array
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    note: {type: string}
                    size: {type: integer}
                    tags: {type: array, items: {type: string}}
              conditions:
                type: array
                items:
                  type: object
                  required: [type, status, since]
                  properties:
                    type: {type: string, enum: [Ready, Busy]}
                    status: {type: string}
                    reason: {type: string}
                    message: {type: string}
                    since: {type: string, format: date-time}
