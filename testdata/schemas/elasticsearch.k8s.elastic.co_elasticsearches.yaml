# The fields of Elasticsearch that the rules and their tests use, written from a description of the API.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: elasticsearches.elasticsearch.k8s.elastic.co
spec:
  group: elasticsearch.k8s.elastic.co
  scope: Namespaced
  names: {kind: Elasticsearch, plural: elasticsearches, singular: elasticsearch}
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
              version: {type: string}
              nodeSets:
                type: array
                items:
                  type: object
                  properties:
                    name: {type: string}
                    count: {type: integer}
          status:
            type: object
            properties:
              phase: {type: string}
              health: {type: string}
              availableNodes: {type: integer}
              conditions:
                type: array
                items:
                  type: object
                  properties:
                    type: {type: string}
                    status: {type: string}
                    message: {type: string}
