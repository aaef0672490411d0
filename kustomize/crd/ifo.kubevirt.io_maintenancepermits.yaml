---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: maintenancepermits.ifo.kubevirt.io
spec:
  group: ifo.kubevirt.io
  names:
    kind: MaintenancePermit
    listKind: MaintenancePermitList
    plural: maintenancepermits
    shortNames:
    - permit
    - permits
    singular: maintenancepermit
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.node
      name: Node
      type: string
    - jsonPath: .spec.holder
      name: Holder
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Overdue")].status
      name: Overdue
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      type: string
    - jsonPath: .status.granted
      name: Granted
      priority: 1
      type: date
    - jsonPath: .status.completed
      name: Completed
      priority: 1
      type: date
    - jsonPath: .spec.reason
      name: Reason
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          MaintenancePermit requests permission to take one node down, and records who took it down, when and why.
          The requester writes the spec. Only the operator writes the status.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is the request.
            properties:
              duration:
                description: Duration is how long after the grant the permit becomes
                  Overdue. Absent means `1h`. Raise it to get more time.
                maxLength: 64
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                type: string
                x-kubernetes-validations:
                - message: must be above zero
                  rule: self.matches('[1-9]')
              forEviction:
                description: |-
                  ForEviction marks a permit that the eviction gate asked for on behalf of a drainer.
                  Operations that drain nodes themselves do not block it, and the operator releases it when the drain is over.
                type: boolean
              force:
                description: Force grants the permit at once, regardless of what blocks
                  it. It requires `reason`, and records an Event on the node.
                type: boolean
              holder:
                description: Holder names the person, tool or run that asks. It cannot
                  be changed.
                maxLength: 253
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: the holder cannot be changed
                  rule: self == oldSelf
              node:
                description: Node is the name of the node. It cannot be changed.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
                x-kubernetes-validations:
                - message: the node cannot be changed
                  rule: self == oldSelf
              reason:
                description: Reason says why the node is taken down, for people to
                  read.
                maxLength: 1024
                type: string
              released:
                description: Released is set by the holder when the work is done,
                  and cannot be unset. Deleting a Granted permit releases it too.
                type: boolean
            required:
            - holder
            - node
            type: object
            x-kubernetes-validations:
            - fieldPath: .reason
              message: force needs a reason
              rule: '!(has(self.force) && self.force) || (has(self.reason) && size(self.reason.trim())
                > 0)'
            - fieldPath: .released
              message: 'a release cannot be undone: ask for a new permit'
              rule: '!(has(oldSelf.released) && oldSelf.released) || (has(self.released)
                && self.released)'
            - fieldPath: .forEviction
              message: forEviction cannot be changed
              rule: (has(self.forEviction) && self.forEviction) == (has(oldSelf.forEviction)
                && oldSelf.forEviction)
          status:
            default:
              observedGeneration: -1
            description: Status is the operator's answer.
            properties:
              blockers:
                description: Blockers lists the operations that a Waiting permit is
                  waiting for. If there are more than ten, it lists the oldest ten.
                items:
                  description: PermitBlocker names an operation that keeps a permit
                    waiting.
                  properties:
                    cause:
                      description: Cause is the InFlightOperation's `status.cause`.
                      type: string
                    name:
                      description: Name is the name of the InFlightOperation.
                      type: string
                    operation:
                      description: Operation is the InFlightOperation's `spec.operation`.
                      type: string
                    subject:
                      description: Subject is the object on which the operation runs,
                        as KIND/NAME or KIND/NAMESPACE/NAME.
                      type: string
                  required:
                  - name
                  - operation
                  - subject
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              completed:
                description: Completed is when the permit ended.
                format: date-time
                type: string
              conditions:
                description: Conditions are Granted, Overdue and Completed.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              granted:
                description: Granted is when the permit was granted. It is absent
                  if the permit was never granted.
                format: date-time
                type: string
              message:
                description: Message says what the permit is waiting for, or how it
                  ended.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes, or -1 before the operator has seen any.
                format: int64
                type: integer
              phase:
                description: Phase only moves forward. It is absent until the operator
                  has seen the permit; absent means Waiting.
                enum:
                - Waiting
                - Granted
                - Recovering
                - Completed
                type: string
              released:
                description: Released is when the operator saw that the holder was
                  done.
                format: date-time
                type: string
              waitedFor:
                description: WaitedFor lists the first ten operations that the permit
                  waited for. The list is kept after the grant.
                items:
                  description: PermitBlocker names an operation that keeps a permit
                    waiting.
                  properties:
                    cause:
                      description: Cause is the InFlightOperation's `status.cause`.
                      type: string
                    name:
                      description: Name is the name of the InFlightOperation.
                      type: string
                    operation:
                      description: Operation is the InFlightOperation's `spec.operation`.
                      type: string
                    subject:
                      description: Subject is the object on which the operation runs,
                        as KIND/NAME or KIND/NAMESPACE/NAME.
                      type: string
                  required:
                  - name
                  - operation
                  - subject
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.node
    - jsonPath: .spec.holder
    - jsonPath: .status.phase
    served: true
    storage: true
    subresources:
      status: {}
