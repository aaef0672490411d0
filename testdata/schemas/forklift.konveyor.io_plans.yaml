# Plan, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: plans.forklift.konveyor.io
spec:
  group: forklift.konveyor.io
  scope: Namespaced
  names: {kind: Plan, plural: plans, singular: plan}
  versions:
  - name: v1beta1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [map, provider, targetNamespace, vms]
            properties:
              archived: {type: boolean}
              map:
                type: object
                required: [network, storage]
                properties:
                  network: {type: object}
                  storage: {type: object}
              provider:
                type: object
                required: [destination, source]
                properties:
                  destination:
                    type: object
                    properties:
                      namespace: {type: string}
                  source: {type: object}
              targetNamespace: {type: string}
              vms: {type: array, items: {type: object}}
          status:
            type: object
            properties:
              migration:
                type: object
                properties:
                  started: {type: string, format: date-time}
                  vms:
                    type: array
                    items:
                      type: object
                      required: [phase, pipeline]
                      properties:
                        name: {type: string}
                        phase: {type: string}
                        completed: {type: string, format: date-time}
                        pipeline:
                          type: array
                          items:
                            type: object
                            required: [name, progress]
                            properties:
                              name: {type: string}
                              progress:
                                type: object
                                required: [completed, total]
                                properties:
                                  completed: {type: integer, format: int64}
                                  total: {type: integer, format: int64}
              conditions:
                type: array
                items:
                  type: object
                  required: [category, lastTransitionTime, status, type]
                  properties:
                    type: {type: string}
                    status: {type: string}
                    reason: {type: string}
                    message: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
                    category: {type: string}
