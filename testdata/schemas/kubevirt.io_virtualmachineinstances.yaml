# VirtualMachineInstance, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: virtualmachineinstances.kubevirt.io
spec:
  group: kubevirt.io
  scope: Namespaced
  names:
    kind: VirtualMachineInstance
    plural: virtualmachineinstances
    singular: virtualmachineinstance
    shortNames: [vmi, vmis]
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [domain]
            properties:
              domain:
                type: object
                required: [devices]
                properties:
                  cpu:
                    type: object
                    properties:
                      sockets: {type: integer, format: int32}
                  memory:
                    type: object
                    properties:
                      guest: {x-kubernetes-int-or-string: true}
                  devices: {type: object}
              volumes:
                type: array
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
              utilityVolumes:
                type: array
                items:
                  type: object
                  required: [claimName, name]
                  properties:
                    name: {type: string}
                    claimName: {type: string}
          status:
            type: object
            properties:
              phase: {type: string}
              reason: {type: string}
              nodeName: {type: string}
              evacuationNodeName: {type: string}
              currentCPUTopology:
                type: object
                properties:
                  sockets: {type: integer, format: int32}
              memory:
                type: object
                properties:
                  guestRequested: {x-kubernetes-int-or-string: true}
              changedBlockTracking:
                type: object
                nullable: true
                required: [state]
                properties:
                  state: {type: string}
                  backupStatus:
                    type: object
                    properties:
                      backupName: {type: string}
                      startTimestamp: {type: string, format: date-time}
                      endTimestamp: {type: string, format: date-time}
                      completed: {type: boolean}
                      failed: {type: boolean}
              migrationState:
                type: object
                properties:
                  migrationUid: {type: string}
                  sourceNode: {type: string}
                  targetNode: {type: string}
                  startTimestamp: {type: string, format: date-time, nullable: true}
                  endTimestamp: {type: string, format: date-time, nullable: true}
                  completed: {type: boolean}
                  failed: {type: boolean}
                  failureReason: {type: string}
                  abortStatus: {type: string}
                  migrationPolicyName: {type: string}
              volumeStatus:
                type: array
                items:
                  type: object
                  required: [name, target]
                  properties:
                    name: {type: string}
                    phase: {type: string}
                    message: {type: string}
                    hotplugVolume:
                      type: object
                      properties:
                        attachPodName: {type: string}
                    memoryDumpVolume:
                      type: object
                      properties:
                        startTimestamp: {type: string, format: date-time}
                    reason: {type: string}
                    target: {type: string}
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
                    lastTransitionTime: {type: string, format: date-time, nullable: true}
