---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: namespacedinflightoperations.ifo.kubevirt.io
spec:
  group: ifo.kubevirt.io
  names:
    kind: NamespacedInFlightOperation
    listKind: NamespacedInFlightOperationList
    plural: namespacedinflightoperations
    shortNames:
    - nifo
    - nifos
    singular: namespacedinflightoperation
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.subject.kind
      name: Kind
      type: string
    - jsonPath: .spec.subject.name
      name: Subject
      type: string
    - jsonPath: .spec.operation
      name: Operation
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.started
      name: Started
      type: date
    - jsonPath: .status.completed
      name: Completed
      type: date
    - jsonPath: .status.progress
      name: Progress
      type: integer
    - jsonPath: .status.message
      name: Message
      type: string
    - jsonPath: .status.class
      name: Class
      priority: 1
      type: string
    - jsonPath: .status.outcome
      name: Outcome
      priority: 1
      type: string
    - jsonPath: .status.cause
      name: Cause
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          NamespacedInFlightOperation is a copy of an InFlightOperation, under the same name, in the namespace of its subject.
          It is for people who may read only that namespace. Only the operator writes it, and no verdict depends on it.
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
            description: Spec says which operation this is, and on what.
            properties:
              component:
                description: Component is that ruleset's component.
                type: string
              operation:
                description: Operation is the name that the matching rule gives.
                minLength: 1
                type: string
              ruleSet:
                description: RuleSet is the ruleset that detects the operation. If
                  several do, it is the first in alphabetical order.
                type: string
              subject:
                description: Subject is the object on which the operation runs.
                properties:
                  apiVersion:
                    description: APIVersion is the group and version in which the
                      subject was read.
                    type: string
                  kind:
                    description: Kind is the subject's kind.
                    type: string
                  name:
                    description: Name is the subject's name.
                    type: string
                  namespace:
                    description: Namespace is empty for a cluster-scoped subject.
                    type: string
                  ownerReferences:
                    description: OwnerReferences are copied from the subject.
                    items:
                      description: |-
                        OwnerReference contains enough information to let you identify an owning
                        object. An owning object must be in the same namespace as the dependent, or
                        be cluster-scoped, so there is no namespace field.
                      properties:
                        apiVersion:
                          description: API version of the referent.
                          type: string
                        blockOwnerDeletion:
                          description: |-
                            If true, AND if the owner has the "foregroundDeletion" finalizer, then
                            the owner cannot be deleted from the key-value store until this
                            reference is removed.
                            See https://kubernetes.io/docs/concepts/architecture/garbage-collection/#foreground-deletion
                            for how the garbage collector interacts with this field and enforces the foreground deletion.
                            Defaults to false.
                            To set this field, a user needs "delete" permission of the owner,
                            otherwise 422 (Unprocessable Entity) will be returned.
                          type: boolean
                        controller:
                          description: If true, this reference points to the managing
                            controller.
                          type: boolean
                        kind:
                          description: |-
                            Kind of the referent.
                            More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
                          type: string
                        name:
                          description: |-
                            Name of the referent.
                            More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names#names
                          type: string
                        uid:
                          description: |-
                            UID of the referent.
                            More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names#uids
                          type: string
                      required:
                      - apiVersion
                      - kind
                      - name
                      - uid
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                    x-kubernetes-list-type: atomic
                  uid:
                    description: UID distinguishes the subject from an earlier or
                      later object with the same name.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
            required:
            - operation
            - subject
            type: object
          status:
            description: Status says how the operation is going.
            properties:
              cause:
                description: Cause says why one of the operation's pods is not running.
                type: string
              class:
                description: Class says what kind of state this is. Absent means Working.
                enum:
                - Working
                - Waiting
                - Failing
                - Steady
                type: string
              clusterWide:
                description: ClusterWide marks an operation that concerns every node.
                type: boolean
              completed:
                description: Completed is when the operation ended.
                format: date-time
                type: string
              conditions:
                description: Conditions are Progressing, Stalled and Completed.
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
              detectedBy:
                description: DetectedBy lists the rulesets that detect the operation.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              drains:
                description: Drains marks an operation that takes nodes down itself,
                  or waits for nodes to be taken down.
                type: boolean
              interruptible:
                description: 'Interruptible is true while the subject has the annotation
                  `ifo.kubevirt.io/interruptible: "true"`.'
                type: boolean
              lastDetected:
                description: LastDetected is when a rule last matched. It is updated
                  only when another field changes.
                format: date-time
                type: string
              message:
                description: Message describes the operation.
                type: string
              outcome:
                description: Outcome says how a Completed operation ended.
                enum:
                - Succeeded
                - Failed
                - Superseded
                - SubjectDeleted
                - Untracked
                - Ended
                type: string
              parent:
                description: Parent is the object that the subject belongs under,
                  if that is in the same namespace.
                properties:
                  group:
                    description: Group is the API group. It is empty for the core
                      group, or if the rule does not give one.
                    type: string
                  kind:
                    description: Kind is the parent's kind.
                    type: string
                  name:
                    description: Name is the parent's name.
                    type: string
                  namespace:
                    description: Namespace is empty for a cluster-scoped parent.
                    type: string
                required:
                - kind
                - name
                type: object
              phase:
                description: Phase is Active or Completed. Absent means Active.
                enum:
                - Active
                - Completed
                type: string
              progress:
                description: Progress is a percentage.
                format: int32
                maximum: 100
                minimum: 0
                type: integer
              started:
                description: Started is when the operation began.
                format: date-time
                type: string
              subjectGeneration:
                description: SubjectGeneration is the subject's generation at LastDetected.
                format: int64
                type: integer
              supersededBy:
                description: SupersededBy names the operation, on the same subject,
                  that displaced this one.
                type: string
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.operation
    - jsonPath: .status.phase
    - jsonPath: .status.class
    served: true
    storage: true
    subresources: {}
