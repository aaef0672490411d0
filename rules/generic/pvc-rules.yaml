apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: pvc-rules
spec:
  component: kubernetes
  target: {group: "", version: v1, resource: persistentvolumeclaims}
  variables:
  - {name: phase, expression: "object.?status.?phase.orValue('Pending')"}
  - {name: resizeStep, expression: "object.?status.?allocatedResourceStatuses[?'storage'].orValue('')"}
  - {name: modifyStep, expression: "object.?status.?modifyVolumeStatus.?status.orValue('')"}
  - name: resizeInfeasible
    expression: variables.resizeStep in ['ControllerResizeInfeasible', 'NodeResizeInfeasible']
  # The condition's type has a capital S; the operation's name does not.
  - {name: filesystemPending, expression: "condition(object, 'FileSystemResizePending')"}
  # The driver is asked again after an error, often for hours. The condition stays until it succeeds.
  - {name: controllerError, expression: "condition(object, 'ControllerResizeError')"}
  - {name: nodeError, expression: "condition(object, 'NodeResizeError')"}
  - name: resizeFailed
    expression: variables.resizeInfeasible || variables.controllerError.status == 'True' || variables.nodeError.status == 'True'
  - {name: modifyError, expression: "condition(object, 'ModifyVolumeError')"}
  - name: resizeOutcome
    expression: >-
      variables.resizeInfeasible ? 'Failed'
      : has(object.status.capacity.storage) && has(object.spec.resources.requests.storage) &&
        !quantity(string(object.status.capacity.storage)).isLessThan(quantity(string(object.spec.resources.requests.storage))) ? 'Succeeded'
      : ''
  # The selected node is where the first pod is to run. Once the claim is bound, it is in use wherever its pods are.
  nodesExpression: >-
    variables.phase == 'Pending' ? [?object.metadata.?annotations[?'volume.kubernetes.io/selected-node']] : []
  podsExpression: "variables.phase == 'Pending' ? [] : [{'claim': object.metadata.name}]"
  rules:
  # The claim of a KubeVirt upload has a provisioner, yet stays Pending until someone sends the image.
  - operation: Pending
    class: Waiting
    expression: variables.phase == 'Pending' && object.?spec.?dataSourceRef.?kind.orValue('') == 'VolumeUploadSource'
    messageExpression: "'Waiting for an upload'"
  # One of these annotations is set when a provisioner is asked for the volume.
  - operation: Pending
    class: Working
    expression: >-
      variables.phase == 'Pending' &&
      (object.metadata.?annotations[?'volume.kubernetes.io/storage-provisioner'].hasValue() ||
       object.metadata.?annotations[?'volume.beta.kubernetes.io/storage-provisioner'].hasValue())
    messageExpression: "'The volume is being provisioned'"
    stallAfter: 15m
    outcomeExpression: "variables.phase == 'Bound' ? 'Succeeded' : ''"
  # Otherwise the claim waits for a first pod or a matching volume, possibly for ever.
  - operation: Pending
    class: Waiting
    expression: variables.phase == 'Pending'
    messageExpression: "'Waiting for a first consumer or a matching volume'"
  - operation: Lost
    class: Failing
    expression: variables.phase == 'Lost'
  # Resizing=True can stay while the claim waits for a pod to mount it, and after the driver has refused.
  - operation: Resizing
    class: Working
    expression: >-
      variables.resizeStep == 'NodeResizeInProgress' && variables.nodeError.status != 'True' ||
      condition(object, 'Resizing').status == 'True' && variables.filesystemPending.status != 'True' && !variables.resizeFailed
    messageExpression: condition(object, 'Resizing').message
    stallAfter: 30m
    outcomeExpression: "variables.resizeOutcome == '' && variables.resizeFailed ? 'Failed' : variables.resizeOutcome"
  - operation: FilesystemResizePending
    class: Waiting
    expression: variables.filesystemPending.status == 'True'
    messageExpression: variables.filesystemPending.message
    outcomeExpression: variables.resizeOutcome
  - operation: ResizeFailed
    class: Failing
    expression: variables.resizeFailed
    messageExpression: "variables.nodeError.status == 'True' ? variables.nodeError.message : variables.controllerError.message"
  - operation: Modifying
    class: Working
    expression: variables.modifyStep == 'InProgress' && variables.modifyError.status != 'True'
    messageExpression: condition(object, 'ModifyingVolume').message
    stallAfter: 30m
    outcomeExpression: >-
      variables.modifyStep == 'Infeasible' ? 'Failed'
      : !has(object.status.modifyVolumeStatus) && has(object.status.currentVolumeAttributesClassName) &&
        object.status.?currentVolumeAttributesClassName == object.?spec.?volumeAttributesClassName ? 'Succeeded'
      : ''
  - operation: Modifying
    class: Waiting
    expression: variables.modifyStep == 'Pending'
  - operation: Modifying
    class: Failing
    expression: variables.modifyStep == 'Infeasible' || variables.modifyStep == 'InProgress' && variables.modifyError.status == 'True'
    messageExpression: variables.modifyError.message
