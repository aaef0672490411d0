---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: maintenancepolicies.ifo.kubevirt.io
spec:
  group: ifo.kubevirt.io
  names:
    kind: MaintenancePolicy
    listKind: MaintenancePolicyList
    plural: maintenancepolicies
    singular: maintenancepolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.selectedNodes
      name: Nodes
      type: integer
    - jsonPath: .status.maxUnavailable
      name: Max Unavailable
      type: integer
    - jsonPath: .spec.frozen
      name: Frozen
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          MaintenancePolicy says when the nodes that it selects may be taken down, and how many at a time.
          Every policy that selects a node must allow it. Nodes that no policy selects are taken down one at a time, at any hour.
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
            description: Spec holds the limits.
            properties:
              classes:
                description: Classes lists the operation classes that block maintenance.
                  Absent or empty means Working.
                items:
                  description: Class says what kind of state an operation is.
                  enum:
                  - Working
                  - Waiting
                  - Failing
                  - Steady
                  type: string
                maxItems: 4
                type: array
                x-kubernetes-list-type: atomic
              frozen:
                description: Frozen stops all grants, except those of permits with
                  `force`.
                type: boolean
              ignore:
                description: Ignore lists label selectors. An operation whose labels
                  match any of them does not block. An empty selector is invalid.
                items:
                  description: |-
                    A label selector is a label query over a set of resources. The result of matchLabels and
                    matchExpressions are ANDed. An empty label selector matches all objects. A null
                    label selector matches no objects.
                  properties:
                    matchExpressions:
                      description: matchExpressions is a list of label selector requirements.
                        The requirements are ANDed.
                      items:
                        description: |-
                          A label selector requirement is a selector that contains values, a key, and an operator that
                          relates the key and values.
                        properties:
                          key:
                            description: key is the label key that the selector applies
                              to.
                            type: string
                          operator:
                            description: |-
                              operator represents a key's relationship to a set of values.
                              Valid operators are In, NotIn, Exists and DoesNotExist.
                            type: string
                          values:
                            description: |-
                              values is an array of string values. If the operator is In or NotIn,
                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                              the values array must be empty. This array is replaced during a strategic
                              merge patch.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - key
                        - operator
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    matchLabels:
                      additionalProperties:
                        type: string
                      description: |-
                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                      type: object
                  type: object
                  x-kubernetes-map-type: atomic
                  x-kubernetes-validations:
                  - message: an empty selector would ignore every operation
                    rule: (has(self.matchLabels) && size(self.matchLabels) > 0) ||
                      (has(self.matchExpressions) && size(self.matchExpressions) >
                      0)
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              ignoreStalled:
                description: IgnoreStalled stops operations from blocking once they
                  have run for longer than their `stallAfter`.
                type: boolean
              maxUnavailable:
                anyOf:
                - type: integer
                - type: string
                description: |-
                  MaxUnavailable is how many of the selected nodes may be unavailable at once, including failed nodes. Absent means 1.
                  A percentage is rounded down, but to no less than 1 unless it is `0%`.
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be a number from 0 to 1000000, or a percentage from
                    0% to 100%
                  rule: 'type(self) == int ? self >= 0 && self <= 1000000 : self.matches(''^(100|[1-9]?[0-9])%$'')'
              nodeSelector:
                description: NodeSelector picks the nodes that the policy covers.
                  Absent or empty means all.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              settleFor:
                description: SettleFor is how long a released node must stay Ready
                  before it stops counting against `maxUnavailable`. Absent means
                  `60s`.
                maxLength: 64
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                type: string
              topologyKey:
                description: TopologyKey is a node label. Nodes that are unavailable
                  at the same time must have the same value for it.
                maxLength: 317
                type: string
              windows:
                description: |-
                  Windows are the times at which a permit may be granted.
                  Work that has begun continues when a window closes. Empty means any time.
                items:
                  description: MaintenanceWindow is a recurring period in which permits
                    may be granted.
                  properties:
                    duration:
                      description: Duration is how long it stays open, in elapsed
                        time, such as `6h`.
                      maxLength: 64
                      pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                      type: string
                      x-kubernetes-validations:
                      - message: must be above zero
                        rule: self.matches('[1-9]')
                    schedule:
                      description: Schedule says when the window opens, as a five-field
                        cron expression such as `0 22 * * 1-5`.
                      maxLength: 256
                      minLength: 1
                      type: string
                    timeZone:
                      description: TimeZone is the IANA zone in which the schedule
                        is read, such as `Europe/Oslo`. Absent means UTC.
                      maxLength: 64
                      type: string
                  required:
                  - duration
                  - schedule
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status tells whether the policy is valid.
            properties:
              conditions:
                description: Conditions always include Ready. Stalled is present,
                  and True, only while the policy is invalid.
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
              maxUnavailable:
                description: MaxUnavailable is `spec.maxUnavailable` as a number of
                  nodes. It is 0 while the policy is invalid.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes, or -1 before the operator has seen any.
                format: int64
                type: integer
              selectedNodes:
                description: SelectedNodes is how many nodes the policy covers.
                format: int32
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
