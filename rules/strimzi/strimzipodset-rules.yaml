# A StrimziPodSet runs one node pool of a Kafka, or the workers of a Kafka Connect or MirrorMaker. Partitions span the pools,
# so an operation in one pool blocks the nodes of all the pools. No object shows under-replicated partitions.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: strimzipodset-rules
spec:
  component: strimzi
  target: {group: core.strimzi.io, version: v1, resource: strimzipodsets}
  optional: true
  variables:
  - {name: pods, expression: "object.?status.?pods.orValue(0)"}
  - {name: ready, expression: "object.?status.?readyPods.orValue(0)"}
  - {name: current, expression: "object.?status.?currentPods.orValue(0)"}
  - {name: kafka, expression: "object.metadata.?labels[?'strimzi.io/kind'].orValue('Kafka') == 'Kafka'"}
  - name: allPools
    expression: >-
      object.?spec.?selector.?matchLabels.optMap(labels,
      {'matchLabels': labels.transformMap(key, value, key != 'strimzi.io/pool-name', value)})
  rules:
  - operation: Rolling
    expression: variables.current < variables.pods
    podsExpression: "{'selector': variables.allPools}"
    stallAfter: 2h
    messageExpression: string(variables.current) + ' of ' + string(variables.pods) + ' pods are up to date'
    progressExpression: 100 * variables.current / variables.pods
    outcomeExpression: "variables.current < variables.pods ? '' : 'Succeeded'"

  # Any other broker may hold the last in-sync copy of a partition, so `keep` is larger than any cluster. That blocks the
  # node of every Ready pod, but not the node of a pod that is down. Connect and MirrorMaker workers store no data, so they
  # need only a majority.
  - operation: Unavailable
    expression: variables.ready < variables.pods
    podsExpression: "{'selector': variables.allPools, 'keep': variables.kafka ? 100000 : variables.pods / 2 + 1}"
    stallAfter: 1h
    messageExpression: string(variables.ready) + ' of ' + string(variables.pods) + ' pods are ready'
    outcomeExpression: "variables.ready < variables.pods ? '' : 'Succeeded'"
