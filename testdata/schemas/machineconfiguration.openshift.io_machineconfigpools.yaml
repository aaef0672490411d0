# MachineConfigPool, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machineconfigpools.machineconfiguration.openshift.io
spec:
  group: machineconfiguration.openshift.io
  scope: Cluster
  names: {kind: MachineConfigPool, plural: machineconfigpools, singular: machineconfigpool, shortNames: [mcp]}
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
            properties:
              paused: {type: boolean}
              maxUnavailable: {x-kubernetes-int-or-string: true}
              configuration:
                type: object
                properties:
                  name: {type: string}
          status:
            type: object
            properties:
              conditions:
                type: array
                items:
                  type: object
                  properties:
                    type: {type: string}
                    status: {type: string}
                    reason: {type: string}
                    message: {type: string}
                    lastTransitionTime: {type: string, format: date-time, nullable: true}
              configuration:
                type: object
                properties:
                  name: {type: string}
              machineCount: {type: integer, format: int32}
              updatedMachineCount: {type: integer, format: int32}
              degradedMachineCount: {type: integer, format: int32}
              unavailableMachineCount: {type: integer, format: int32}
