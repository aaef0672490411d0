apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: pvc-rules
file: pvc.yaml
cases:
- name: a bound claim is idle, and keeps its provisioner annotation
  patch:
    metadata:
      annotations: {volume.kubernetes.io/storage-provisioner: csi.example.com}
  expect: []
- name: a claim with no status is pending
  patch: {status: null}
  expect:
  - {operation: Pending, class: Waiting, nodes: []}
- name: older clusters name the provisioner in a beta annotation
  patch:
    metadata:
      annotations: {volume.beta.kubernetes.io/storage-provisioner: csi.example.com}
    status: {phase: Pending}
  expect:
  - {operation: Pending, class: Working}
- name: a claim whose volume is gone is lost
  patch: {status: {phase: Lost}}
  expect:
  - {operation: Lost, class: Failing}
- name: the node selected at binding says nothing about a later resize
  patch:
    metadata:
      annotations: {volume.kubernetes.io/selected-node: n1}
    status:
      conditions: [{type: Resizing, status: "True"}]
  pods: [{node: n2, claims: [data]}, {node: n3, claims: [other]}]
  expect:
  - {operation: Resizing, class: Working, nodes: [n2]}
- name: a resize that waits for a pod is not work, although Resizing stays True
  patch:
    status:
      conditions:
      - {type: Resizing, status: "True"}
      - {type: FileSystemResizePending, status: "True", message: start a pod}
  expect:
  - {operation: FilesystemResizePending, class: Waiting, message: start a pod}
- name: a resize that the driver keeps refusing is not work, although Resizing stays True
  patch:
    status:
      conditions:
      - {type: Resizing, status: "True"}
      - {type: ControllerResizeError, status: "True", message: backend timed out}
  expect:
  - {operation: ResizeFailed, class: Failing, message: backend timed out}
- name: an earlier error of the controller does not hide the node's work
  patch:
    status:
      allocatedResourceStatuses: {storage: NodeResizeInProgress}
      conditions: [{type: ControllerResizeError, status: "True"}]
  expect: [Resizing, ResizeFailed]
- name: a node error is a failed resize
  patch:
    status:
      allocatedResourceStatuses: {storage: NodeResizeInProgress}
      conditions: [{type: NodeResizeError, status: "True", message: bad superblock}]
  expect:
  - {operation: ResizeFailed, message: bad superblock}
- name: a resize that the node cannot do has failed
  patch: {status: {allocatedResourceStatuses: {storage: NodeResizeInfeasible}}}
  expect: [ResizeFailed]
- name: a modification that the driver refuses is failing
  patch: {status: {modifyVolumeStatus: {status: Infeasible}}}
  expect:
  - {operation: Modifying, class: Failing}
- name: a modification that is being retried after an error is failing
  patch: {status: {modifyVolumeStatus: {status: InProgress}, conditions: [{type: ModifyVolumeError, status: "True", message: rate limited}]}}
  expect:
  - {operation: Modifying, class: Failing, message: rate limited}
- name: an error that is left from an earlier modification is not a failure
  patch: {status: {conditions: [{type: ModifyVolumeError, status: "True"}]}}
  expect: []
- name: a claim that awaits an upload waits, although it has a provisioner
  patch:
    metadata: {annotations: {volume.kubernetes.io/storage-provisioner: csi.example.com}}
    spec: {dataSourceRef: {apiGroup: cdi.kubevirt.io, kind: VolumeUploadSource, name: image}}
    status: {phase: Pending}
  expect: [{operation: Pending, class: Waiting, message: Waiting for an upload}]
- name: a claim whose upload has arrived is idle
  patch: {spec: {dataSourceRef: {apiGroup: cdi.kubevirt.io, kind: VolumeUploadSource, name: image}}}
  expect: []
timelines:
- name: a late-binding claim waits for a pod, is provisioned and binds
  steps:
  - patch: {status: {phase: Pending, capacity: null}}
    active: [{operation: Pending, class: Waiting}]
  - patch:
      metadata:
        annotations: {volume.kubernetes.io/selected-node: n1, volume.kubernetes.io/storage-provisioner: csi.example.com}
    active: [{operation: Pending, class: Working, nodes: [n1]}]
  - patch: {status: {phase: Bound}}
    active: []
    completed: [{operation: Pending, outcome: Succeeded}]
- name: a resize passes from the controller to the node and succeeds
  steps:
  - patch:
      spec: {resources: {requests: {storage: 2048Mi}}}
      status:
        conditions: [{type: Resizing, status: "True"}]
    active: [Resizing]
  - patch:
      status:
        allocatedResourceStatuses: {storage: NodeResizePending}
        conditions: [{type: FileSystemResizePending, status: "True"}]
    active: [Resizing, FilesystemResizePending]
  - patch: {status: {allocatedResourceStatuses: {storage: NodeResizeInProgress}}}
    active: [Resizing, FilesystemResizePending]
  - wait: 1m
    active: [Resizing, FilesystemResizePending]
  - patch: {status: {capacity: {storage: 2Gi}, allocatedResourceStatuses: null, conditions: null}}
    active: []
    completed:
    - {operation: Resizing, outcome: Succeeded}
    - {operation: FilesystemResizePending, outcome: Succeeded}
- name: a resize that the driver refuses fails
  steps:
  - patch:
      spec: {resources: {requests: {storage: 1Pi}}}
      status:
        conditions: [{type: Resizing, status: "True"}]
    active: [Resizing]
  - patch: {status: {allocatedResourceStatuses: {storage: ControllerResizeInfeasible}}}
    active: [ResizeFailed]
    completed: [{operation: Resizing, outcome: Failed}]
- name: a resize ends at the driver's first error
  steps:
  - patch: {spec: {resources: {requests: {storage: 2Gi}}}, status: {conditions: [{type: Resizing, status: "True"}]}}
    active: [Resizing]
  - patch: {status: {conditions: [{type: Resizing, status: "True"}, {type: ControllerResizeError, status: "True"}]}}
    active: [ResizeFailed]
    completed: [{operation: Resizing, outcome: Failed}]
- name: a change of attributes class waits for the class, runs and succeeds
  steps:
  - patch:
      spec: {volumeAttributesClassName: fast}
      status: {modifyVolumeStatus: {status: Pending}}
    active: [{operation: Modifying, class: Waiting}]
  - patch: {status: {modifyVolumeStatus: {status: InProgress}}}
    active: [{operation: Modifying, class: Working}]
  - patch: {status: {modifyVolumeStatus: null, currentVolumeAttributesClassName: fast}}
    active: []
    completed: [{operation: Modifying, outcome: Succeeded}]
