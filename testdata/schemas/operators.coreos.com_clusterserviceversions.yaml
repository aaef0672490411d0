# ClusterServiceVersion, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterserviceversions.operators.coreos.com
spec:
  group: operators.coreos.com
  scope: Namespaced
  names: {kind: ClusterServiceVersion, plural: clusterserviceversions, singular: clusterserviceversion, shortNames: [csv, csvs]}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [metadata, spec]
        properties:
          metadata: {type: object}
          spec:
            type: object
            required: [displayName, install]
            properties:
              displayName: {type: string}
              install:
                type: object
                required: [strategy]
                properties:
                  strategy: {type: string}
                  spec:
                    type: object
                    required: [deployments]
                    properties:
                      deployments:
                        type: array
                        items:
                          type: object
                          required: [name, spec]
                          properties:
                            name: {type: string}
                            spec:
                              type: object
                              required: [selector, template]
                              properties:
                                template: {type: object}
                                selector:
                                  type: object
                                  properties:
                                    matchLabels: {type: object, additionalProperties: {type: string}}
          status:
            type: object
            properties:
              phase: {type: string}
              reason: {type: string}
              message: {type: string}
              lastTransitionTime: {type: string, format: date-time}
