apiVersion: kafka.strimzi.io/v1
kind: KafkaRebalance
metadata:
  name: even-out
  namespace: kafka
  labels: {strimzi.io/cluster: events}
spec:
  mode: full
