# MachineSet, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machinesets.machine.openshift.io
spec:
  group: machine.openshift.io
  scope: Namespaced
  names: {kind: MachineSet, plural: machinesets, singular: machineset}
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
            properties:
              replicas: {type: integer, format: int32}
          status:
            type: object
            properties:
              replicas: {type: integer, format: int32}
              readyReplicas: {type: integer, format: int32}
              errorReason: {type: string}
              errorMessage: {type: string}
