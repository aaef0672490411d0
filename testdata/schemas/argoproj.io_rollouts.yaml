# Rollout, cut down to what the rules and their tests use.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rollouts.argoproj.io
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: Rollout, plural: rollouts, singular: rollout, shortNames: [ro]}
  versions:
  - name: v1alpha1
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
              replicas: {type: integer, format: int32}
              minReadySeconds: {type: integer, format: int32}
              paused: {type: boolean}
              restartAt: {type: string, format: date-time}
              selector:
                type: object
                properties:
                  matchLabels: {type: object, additionalProperties: {type: string}}
              strategy:
                type: object
                properties:
                  blueGreen:
                    type: object
                    required: [activeService]
                    properties:
                      activeService: {type: string}
                  canary:
                    type: object
                    properties:
                      steps:
                        type: array
                        items:
                          type: object
                          properties:
                            setWeight: {type: integer, format: int32}
                            pause:
                              type: object
                              properties:
                                duration: {x-kubernetes-int-or-string: true}
          status:
            type: object
            properties:
              conditions:
                type: array
                items:
                  type: object
                  required: [lastTransitionTime, lastUpdateTime, message, reason, status, type]
                  properties:
                    type: {type: string}
                    status: {type: string}
                    reason: {type: string}
                    message: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
                    lastUpdateTime: {type: string, format: date-time}
              phase: {type: string}
              message: {type: string}
              replicas: {type: integer, format: int32}
              updatedReplicas: {type: integer, format: int32}
              readyReplicas: {type: integer, format: int32}
              availableReplicas: {type: integer, format: int32}
              observedGeneration: {type: string}
              workloadObservedGeneration: {type: string}
              currentStepIndex: {type: integer, format: int32}
              stableRS: {type: string}
              currentPodHash: {type: string}
              restartedAt: {type: string, format: date-time}
              controllerPause: {type: boolean}
              blueGreen:
                type: object
                properties:
                  activeSelector: {type: string}
              pauseConditions:
                type: array
                items:
                  type: object
                  required: [reason, startTime]
                  properties:
                    reason: {type: string}
                    startTime: {type: string, format: date-time}
