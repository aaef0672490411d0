# Kafka, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kafkas.kafka.strimzi.io
spec:
  group: kafka.strimzi.io
  scope: Namespaced
  names: {kind: Kafka, plural: kafkas, singular: kafka}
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
            required: [kafka]
            properties:
              kafka:
                type: object
                properties:
                  version: {type: string}
          status:
            type: object
            properties:
              observedGeneration: {type: integer}
              kafkaVersion: {type: string}
              autoRebalance:
                type: object
                properties:
                  state: {type: string, enum: [Idle, RebalanceOnScaleDown, RebalanceOnScaleUp]}
              conditions:
                type: array
                items:
                  type: object
                  properties:
                    type: {type: string}
                    status: {type: string}
                    reason: {type: string}
                    message: {type: string}
