# StrimziPodSet, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: strimzipodsets.core.strimzi.io
spec:
  group: core.strimzi.io
  scope: Namespaced
  names: {kind: StrimziPodSet, plural: strimzipodsets, singular: strimzipodset}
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
            required: [selector]
            properties:
              selector:
                type: object
                properties:
                  matchLabels: {type: object, additionalProperties: {type: string}}
          status:
            type: object
            properties:
              pods: {type: integer}
              readyPods: {type: integer}
              currentPods: {type: integer}
