# MachineDeployment, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machinedeployments.cluster.x-k8s.io
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: {kind: MachineDeployment, plural: machinedeployments, singular: machinedeployment, shortNames: [md]}
  versions:
  - name: v1beta2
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
            required: [clusterName, selector, template]
            properties:
              replicas: {type: integer, format: int32}
              paused: {type: boolean}
              rollout:
                type: object
                properties:
                  strategy:
                    type: object
                    required: [type]
                    properties:
                      type: {type: string, enum: [RollingUpdate, OnDelete]}
              clusterName: {type: string}
              selector: {type: object}
              template:
                type: object
                required: [spec]
                properties:
                  spec:
                    type: object
                    required: [bootstrap, clusterName, infrastructureRef]
                    properties:
                      bootstrap: {type: object}
                      clusterName: {type: string}
                      infrastructureRef:
                        type: object
                        required: [apiGroup, kind, name]
                        properties:
                          apiGroup: {type: string}
                          kind: {type: string}
                          name: {type: string}
          status:
            type: object
            properties:
              conditions:
                type: array
                items:
                  type: object
                  required: [lastTransitionTime, message, reason, status, type]
                  properties:
                    type: {type: string}
                    status: {type: string, enum: ["True", "False", Unknown]}
                    reason: {type: string}
                    message: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
              phase: {type: string, enum: [ScalingUp, ScalingDown, Running, Failed, Unknown]}
              upToDateReplicas: {type: integer, format: int32}
