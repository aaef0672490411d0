apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: events
  namespace: kafka
  generation: 1
spec:
  kafka: {version: 4.0.0}
status:
  observedGeneration: 1
  kafkaVersion: 4.0.0
  conditions: [{type: Ready, status: "True"}]
