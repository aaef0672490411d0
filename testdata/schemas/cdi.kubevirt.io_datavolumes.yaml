# DataVolume, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: datavolumes.cdi.kubevirt.io
spec:
  group: cdi.kubevirt.io
  scope: Namespaced
  names: {kind: DataVolume, plural: datavolumes, singular: datavolume, shortNames: [dv, dvs]}
  versions:
  - name: v1beta1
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
            properties:
              source:
                type: object
                properties:
                  http:
                    type: object
                    required: [url]
                    properties:
                      url: {type: string}
                  pvc:
                    type: object
                    required: [name, namespace]
                    properties:
                      name: {type: string}
                      namespace: {type: string}
                  snapshot:
                    type: object
                    required: [name, namespace]
                    properties:
                      name: {type: string}
                      namespace: {type: string}
              sourceRef:
                type: object
                required: [kind, name]
                properties:
                  kind: {type: string}
                  name: {type: string}
                  namespace: {type: string}
          status:
            type: object
            properties:
              phase: {type: string}
              progress: {type: string}
              restartCount: {type: integer, format: int32}
              conditions:
                type: array
                items:
                  type: object
                  required: [status, type]
                  properties:
                    type: {type: string}
                    status: {type: string}
                    reason: {type: string}
                    message: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
