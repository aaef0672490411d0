---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: operationrulesets.ifo.kubevirt.io
spec:
  group: ifo.kubevirt.io
  names:
    kind: OperationRuleSet
    listKind: OperationRuleSetList
    plural: operationrulesets
    shortNames:
    - ors
    singular: operationruleset
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.component
      name: Component
      type: string
    - jsonPath: .spec.target.resource
      name: Resource
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Degraded")].reason
      name: Degraded
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: OperationRuleSet says, in CEL, when an object of one resource
          has an operation in flight.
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
            description: Spec holds the target and its rules.
            properties:
              clusterWide:
                description: ClusterWide marks an operation that concerns every node,
                  as a cluster upgrade does.
                type: boolean
              component:
                description: Component names the product that the target belongs to.
                type: string
              drains:
                description: |-
                  Drains marks an operation that takes nodes down itself, or waits for nodes to be taken down. It blocks checks and
                  ordinary permits. It never blocks the cordon guards or the eviction gate, because its own drain has to pass them.
                type: boolean
              labelExpressions:
                description: LabelExpressions compute further labels from the subject.
                items:
                  description: LabelExpression computes one label.
                  properties:
                    expression:
                      description: Expression gives the label's value; an empty string
                        or no value leaves the label out.
                      minLength: 1
                      type: string
                    key:
                      description: Key is the label's key.
                      minLength: 1
                      type: string
                  required:
                  - expression
                  - key
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              labels:
                additionalProperties:
                  type: string
                description: Labels are put on every operation that this ruleset detects.
                type: object
              messageExpression:
                description: MessageExpression gives a string for people to read.
                type: string
              namespaces:
                description: Namespaces limits the ruleset to subjects in these namespaces;
                  empty means all. It has no effect on a cluster-scoped target.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              nodesExpression:
                description: |-
                  NodesExpression gives the names of the nodes involved. `[]` means no nodes; if it gives no value, the nodes are unknown.
                  It is the default for every rule.
                type: string
              optional:
                description: Optional keeps the ruleset Ready when the cluster does
                  not serve the target in any version.
                type: boolean
              outcomeExpression:
                description: OutcomeExpression gives "Succeeded", "Failed", "Superseded",
                  or "" if there is no outcome.
                type: string
              parentExpression:
                description: |-
                  ParentExpression gives `{group, kind, name, namespace}` of the subject's parent, for subjects whose ownerReferences do
                  not name it. `namespace` defaults to the subject's namespace.
                type: string
              podsExpression:
                description: |-
                  PodsExpression says which pods do the subject's work; their nodes are added to the operation's. It gives a map, or
                  a list of maps, with one of the keys `selector`, `owner`, `claim` and `name`, and optionally `namespace`, `keep` and `wanted`.
                type: string
              progressExpression:
                description: ProgressExpression gives a percentage, which is rounded
                  down and clamped to 0..100.
                type: string
              rules:
                description: Rules each detect one operation. If several rules name
                  the same operation, the first that matches supplies the details.
                items:
                  description: Rule detects one operation.
                  properties:
                    class:
                      description: Class says what kind of state this is. Absent means
                        Working.
                      enum:
                      - Working
                      - Waiting
                      - Failing
                      - Steady
                      type: string
                    clusterWide:
                      description: ClusterWide marks an operation that concerns every
                        node, as a cluster upgrade does.
                      type: boolean
                    disabled:
                      description: Disabled turns the rule off.
                      type: boolean
                    drains:
                      description: |-
                        Drains marks an operation that takes nodes down itself, or waits for nodes to be taken down. It blocks checks and
                        ordinary permits. It never blocks the cordon guards or the eviction gate, because its own drain has to pass them.
                      type: boolean
                    expression:
                      description: Expression is a CEL expression that is true while
                        the operation is in flight. It reads the subject as `object`.
                      minLength: 1
                      type: string
                    messageExpression:
                      description: MessageExpression gives a string for people to
                        read.
                      type: string
                    nodesExpression:
                      description: NodesExpression overrides the ruleset's `nodesExpression`
                        for this rule.
                      type: string
                    operation:
                      description: Operation is the name under which a match is recorded.
                      maxLength: 253
                      minLength: 1
                      type: string
                    outcomeExpression:
                      description: OutcomeExpression gives "Succeeded", "Failed",
                        "Superseded", or "" if there is no outcome.
                      type: string
                    podsExpression:
                      description: |-
                        PodsExpression says which pods do the subject's work; their nodes are added to the operation's. It gives a map, or
                        a list of maps, with one of the keys `selector`, `owner`, `claim` and `name`, and optionally `namespace`, `keep` and `wanted`.
                      type: string
                    progressExpression:
                      description: ProgressExpression gives a percentage, which is
                        rounded down and clamped to 0..100.
                      type: string
                    stallAfter:
                      description: StallAfter is how long after its start the operation
                        is marked Stalled, such as `15m`. `0s` turns that off.
                      pattern: ^([0-9]{1,6}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                      type: string
                    startedExpression:
                      description: StartedExpression gives the time at which the subject
                        itself says the operation began.
                      type: string
                    supersedes:
                      description: Supersedes names other operations of this ruleset.
                        While this rule matches, they end and cannot start.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - expression
                  - operation
                  type: object
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              selector:
                description: Selector limits the ruleset to subjects whose labels
                  match.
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
              stallAfter:
                description: StallAfter is how long after its start the operation
                  is marked Stalled, such as `15m`. `0s` turns that off.
                pattern: ^([0-9]{1,6}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                type: string
              startedExpression:
                description: StartedExpression gives the time at which the subject
                  itself says the operation began.
                type: string
              target:
                description: Target is the resource to watch. The rules are evaluated
                  on each of its objects, which are called subjects.
                properties:
                  group:
                    description: Group is the API group; empty is the core group.
                    type: string
                  resource:
                    description: Resource is the lower-case plural name.
                    minLength: 1
                    type: string
                  version:
                    description: Version is the API version in which the expressions
                      read the subject.
                    minLength: 1
                    type: string
                required:
                - resource
                - version
                type: object
              variables:
                description: Variables are named expressions, read as `variables.NAME`.
                  Each may read those before it.
                items:
                  description: Variable is a named expression, evaluated at most once
                    per subject state and only if read.
                  properties:
                    expression:
                      description: Expression gives the value.
                      minLength: 1
                      type: string
                    name:
                      description: Name is a CEL identifier.
                      pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                      type: string
                  required:
                  - expression
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            required:
            - rules
            - target
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status tells whether the operator is evaluating the rules.
            properties:
              conditions:
                description: Conditions always include Ready and Validated. The others
                  are present only while True.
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
              degradedNamespaces:
                description: DegradedNamespaces narrows the Degraded condition to
                  the subjects in these namespaces. Without it, Degraded concerns
                  every subject.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              lastEvaluationTime:
                description: LastEvaluationTime is when a subject was last evaluated.
                  It is updated at most once a minute, and only after a watch event.
                format: date-time
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes, or -1 before the operator has seen any.
                format: int64
                type: integer
              operatorNamespace:
                description: OperatorNamespace is where the operator runs. Only the
                  heartbeat Lease in that namespace is trusted.
                type: string
              watchActive:
                description: WatchActive is true only while the watch on the target
                  is synced and healthy.
                type: boolean
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
