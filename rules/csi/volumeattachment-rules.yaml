# A drain detaches volumes, and a reboot should wait for that. The attacher retries an error for ever, so an attachment that
# reports one is Failing and does not block its node. Drivers that need no attachment have no such objects.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: volumeattachment-rules
spec:
  component: csi
  target: {group: storage.k8s.io, version: v1, resource: volumeattachments}
  variables:
  - {name: attached, expression: "object.?status.?attached.orValue(false)"}
  - {name: deleted, expression: has(object.metadata.deletionTimestamp)}
  # An old attachError remains while the volume detaches, so only detachError counts then.
  - name: failing
    expression: "variables.deleted ? has(object.status.detachError) : !variables.attached && has(object.status.attachError)"
  nodesExpression: object.?spec.?nodeName.optMap(node, [node])
  parentExpression: >-
    object.?spec.?source.?persistentVolumeName.optMap(name,
    {'group': '', 'kind': 'PersistentVolume', 'name': name, 'namespace': ''})
  messageExpression: object.?spec.?source.?persistentVolumeName.optMap(name, 'Volume ' + name)
  stallAfter: 10m
  rules:
  - operation: Attaching
    expression: "!variables.deleted && !variables.attached && !variables.failing"
    startedExpression: object.metadata.?creationTimestamp
    outcomeExpression: "variables.attached ? 'Succeeded' : ''"

  # The attacher clears `attached` just before the object goes. If it is still set, someone removed the finalizer.
  - operation: Detaching
    expression: variables.deleted && !variables.failing
    supersedes: [Attaching]
    startedExpression: object.metadata.?deletionTimestamp
    outcomeExpression: "!variables.attached && !variables.failing ? 'Succeeded' : ''"

  - operation: Failing
    class: Failing
    expression: variables.failing
    supersedes: [Attaching, Detaching]
    stallAfter: 0s
    messageExpression: "variables.deleted ? object.?status.?detachError.?message : object.?status.?attachError.?message"
