# A snapshot has no conditions and no final failure: the controller retries, and clears the error on success. Some drivers
# store volumes on a node, so a snapshot blocks the nodes where its claim is mounted. A snapshot of existing content blocks
# none.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: volumesnapshot-rules
spec:
  component: csi
  target: {group: snapshot.storage.k8s.io, version: v1, resource: volumesnapshots}
  optional: true
  variables:
  - name: ready
    expression: object.?status.?readyToUse.orValue(false)
  # After these gRPC codes the driver may still be taking the snapshot, and a write conflict is only retried. The sidecar
  # assumes the same of ResourceExhausted, but drivers return that for a full backend, which lasts until someone makes room.
  - name: faulty
    expression: >-
      has(object.status.error) &&
      !object.?status.?error.?message.orValue('').matches('code = (DeadlineExceeded|Aborted|Canceled|Unavailable)|the object has been modified')
  parentExpression: >-
    object.?spec.?source.?persistentVolumeClaimName.optMap(name,
    {'group': '', 'kind': 'PersistentVolumeClaim', 'name': name})
  podsExpression: >-
    has(object.spec.source.volumeSnapshotContentName) ? [] : [{'claim': object.?spec.?source.?persistentVolumeClaimName}]
  rules:
  - operation: Provisioning
    expression: "!variables.ready && !variables.faulty && !has(object.metadata.deletionTimestamp)"
    stallAfter: 30m
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: "variables.ready ? 'Succeeded' : ''"

  - operation: Failing
    class: Failing
    expression: "!variables.ready && has(object.status.error)"
    messageExpression: object.?status.?error.?message
