apiVersion: core.strimzi.io/v1
kind: StrimziPodSet
metadata:
  name: events-zone-a
  namespace: kafka
  labels: {strimzi.io/kind: Kafka}
spec:
  selector:
    matchLabels: {strimzi.io/cluster: events, strimzi.io/pool-name: zone-a}
status: {pods: 3, readyPods: 3, currentPods: 3}
