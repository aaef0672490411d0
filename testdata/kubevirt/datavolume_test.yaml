apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: datavolume-rules
file: datavolume.yaml

cases:
- name: a volume with no status is pending
  expect: [{operation: Pending, class: Waiting}]
- name: a finished volume is idle, though its pod is not running
  patch: {status: {phase: Succeeded, restartCount: 2, conditions: [{type: Running, status: "False", reason: Error}]}}
  expect: []
- name: the disk of a VM that was never started waits
  patch: {status: {phase: WaitForFirstConsumer}}
  expect: [{operation: WaitForFirstConsumer, class: Waiting}]
- name: a disk that a populator will fill waits
  patch: {status: {phase: PendingPopulation}}
  expect: [{operation: PendingPopulation, class: Waiting}]
- name: a bound claim is about to be filled
  patch: {status: {phase: PVCBound, conditions: [{type: Bound, status: "True", message: Claim is bound}]}}
  expect: [{operation: PVCBound, class: Working, message: Claim is bound}]
- name: a multi-stage import waits between checkpoints
  patch: {status: {phase: Paused}}
  expect: [{operation: Paused, class: Waiting}]
- name: a pod that is being created is no fault
  patch:
    status:
      phase: ImportScheduled
      progress: N/A
      conditions: [{type: Running, status: "False", reason: ContainerCreating}]
  expect: [{operation: ImportScheduled, class: Working, progress: null}]
- name: an importer whose image cannot be pulled is failing
  patch: {status: {phase: ImportScheduled, conditions: [{type: Running, status: "False", reason: ImagePullFailed}]}}
  expect: [{operation: ImportScheduled, class: Failing}]
- name: an importer that keeps crashing is failing
  patch:
    status:
      phase: ImportInProgress
      restartCount: 1
      conditions: [{type: Running, status: "False", reason: Error, message: Cannot reach the server}]
  expect: [{operation: ImportInProgress, class: Failing, message: Cannot reach the server}]
- name: an importer that runs again after a crash is working
  patch: {status: {phase: ImportInProgress, restartCount: 1, conditions: [{type: Running, status: "True"}]}}
  expect: [{operation: ImportInProgress, class: Working}]
- name: an importer that has just finished after a crash is working
  patch:
    status:
      phase: ImportInProgress
      restartCount: 1
      conditions: [{type: Running, status: "False", reason: Completed}]
  expect: [{operation: ImportInProgress, class: Working}]
- name: a clone whose pod fits no node is failing
  patch: {status: {phase: CloneScheduled, conditions: [{type: Running, status: "False", reason: Unschedulable}]}}
  expect: [{operation: CloneScheduled, class: Failing}]
- name: a clone that keeps crashing is failing
  patch:
    status: {phase: CloneInProgress, restartCount: 3, conditions: [{type: Running, status: "False", reason: Error}]}
  expect: [{operation: CloneInProgress, class: Failing}]
- name: an upload server that fits no node is failing
  patch: {status: {phase: UploadScheduled, conditions: [{type: Running, status: "False", reason: Unschedulable}]}}
  expect: [{operation: UploadScheduled, class: Failing}]
- name: taking a snapshot for a clone is work
  patch: {status: {phase: SnapshotForSmartCloneInProgress}}
  expect: [{operation: SnapshotForSmartCloneInProgress, class: Working}]
- name: cloning from a snapshot is work
  patch: {status: {phase: CloneFromSnapshotSourceInProgress}}
  expect: [{operation: CloneFromSnapshotSourceInProgress, class: Working}]
- name: cloning through the CSI driver is work
  patch: {status: {phase: CSICloneInProgress}}
  expect: [{operation: CSICloneInProgress, class: Working}]
- name: preparing the claim is work
  patch: {status: {phase: PrepClaimInProgress}}
  expect: [{operation: PrepClaimInProgress, class: Working}]
- name: rebinding the volume is work
  patch: {status: {phase: RebindInProgress}}
  expect: [{operation: RebindInProgress, class: Working}]
- name: making the claim of a smart clone is work
  patch: {status: {phase: SmartClonePVCInProgress}}
  expect: [{operation: SmartClonePVCInProgress, class: Working}]
- name: expanding the clone is work
  patch: {status: {phase: ExpansionInProgress}}
  expect: [{operation: ExpansionInProgress, class: Working}]
- name: moving the clone to its namespace is work
  patch: {status: {phase: NamespaceTransferInProgress}}
  expect: [{operation: NamespaceTransferInProgress, class: Working}]
- name: a phase from a later release is work
  patch: {status: {phase: ConvertInProgress}}
  expect: [{operation: UnknownPhase, class: Working, message: ConvertInProgress}]

- name: without a populator, an import blocks the node of the pod that mounts its claim
  patch: {metadata: {annotations: {cdi.kubevirt.io/storage.usePopulator: "false"}}, status: {phase: ImportInProgress}}
  pods: &workers
  - {node: n1, claims: [web-root]}
  - {node: n2, claims: [prime-1], labels: {cdi.kubevirt.io: importer}}
  - {node: n3, claims: [prime-2], labels: {cdi.kubevirt.io: cdi-upload-server}}
  - {node: n4, claims: [tmp-pvc-3], labels: {cdi.kubevirt.io: cdi-populator-prep}}
  - {node: n5, namespace: images, labels: {cdi.kubevirt.io: cdi-clone-source}}
  - {node: n6}
  expect: [{operation: ImportInProgress, nodes: [n1]}]
- name: with a populator, an import blocks the nodes of all CDI workers in the namespace
  patch: {status: {phase: ImportInProgress}}
  pods: *workers
  expect: [{operation: ImportInProgress, nodes: [n1, n2, n3, n4]}]
- name: a clone also blocks the node on which its source is read
  patch: {spec: {source: {http: null, pvc: {name: base, namespace: images}}}, status: {phase: CloneInProgress}}
  pods: *workers
  expect: &cloning [{operation: CloneInProgress, nodes: [n1, n2, n3, n4, n5]}]
- name: a clone of a snapshot blocks the node on which its source is read
  patch: {spec: {source: {http: null, snapshot: {name: base, namespace: images}}}, status: {phase: CloneInProgress}}
  pods: *workers
  expect: *cloning
- name: a clone of a DataSource blocks the node on which its source is read
  patch: {spec: {source: null, sourceRef: {kind: DataSource, name: base, namespace: images}}, status: {phase: CloneInProgress}}
  pods: *workers
  expect: *cloning
- name: a clone whose source is in use has no pod, and blocks no node
  patch:
    spec: {source: {http: null, pvc: {name: base, namespace: default}}}
    status: {phase: CloneInProgress, progress: N/A, conditions: [{type: Running, status: "False"}]}
  pods: [{node: n1, claims: [base], owner: VirtualMachineInstance/golden}]
  expect: [{operation: CloneInProgress, class: Working, nodes: []}]
- name: a bound claim that never gets an importer blocks no node
  patch: {status: {phase: PVCBound, conditions: [{type: Bound, status: "True"}, {type: Running, status: "False"}]}}
  pods: [{node: n1}]
  expect: [{operation: PVCBound, class: Working, nodes: []}]
- name: a claim that a quota refuses is failing
  patch: {status: {conditions: [{type: Bound, status: "False", reason: ErrExceededQuota, message: No storage is left}]}}
  expect: [{operation: Pending, class: Failing, message: No storage is left}]
- name: a claim for which CDI cannot build a valid spec is failing
  patch: {status: {conditions: [{type: Bound, status: Unknown, reason: ErrClaimNotValid}]}}
  expect: [{operation: Pending, class: Failing}]
- name: an import whose scratch claim is refused is failing
  patch: {status: {phase: ImportInProgress, conditions: [{type: Bound, status: "False", reason: ErrExceededQuota}]}}
  expect: [{operation: ImportInProgress, class: Failing}]
- name: an importer that a quota refuses is failing
  patch: {status: {phase: PVCBound, conditions: [{type: Running, status: "False", reason: ErrExceededQuota}]}}
  expect: [{operation: PVCBound, class: Failing}]
- name: an importer that admission refuses is failing
  patch: {status: {phase: ImportScheduled, conditions: [{type: Running, status: "False", reason: ErrStartingPod}]}}
  expect: [{operation: ImportScheduled, class: Failing}]
- name: an importer whose Secret is missing is failing
  patch: {status: {phase: ImportScheduled, conditions: [{type: Running, status: "False", reason: CreateContainerConfigError}]}}
  expect: [{operation: ImportScheduled, class: Failing}]
- name: older releases pass on the kubelet's reason for a failed pull
  patch: {status: {phase: ImportScheduled, conditions: [{type: Running, status: "False", reason: ErrImagePull}]}}
  expect: [{operation: ImportScheduled, class: Failing}]
- name: a clone is failing if either of its pods is
  patch:
    status: {phase: CloneScheduled, conditions: [{type: Running, status: "False", reason: ContainerCreating and ImagePullBackOff}]}
  expect: [{operation: CloneScheduled, class: Failing}]
- name: an old refusal does not hide an importer that runs
  patch:
    status:
      phase: ImportInProgress
      conditions: [{type: Bound, status: "False", reason: ErrExceededQuota}, {type: Running, status: "True"}]
  expect: [{operation: ImportInProgress, class: Working}]

timelines:
- name: an import succeeds
  steps:
  - patch: {status: {phase: ImportScheduled}}
    active: [{operation: ImportScheduled, class: Working, nodes: null}]
  - patch: {status: {phase: ImportInProgress, progress: 45.20%}}
    active: [{operation: ImportInProgress, class: Working, progress: 45}]
    completed: [{operation: ImportScheduled, outcome: Succeeded}]
  - patch: {status: {phase: Succeeded, progress: 100.0%}}
    active: []
    completed: [{operation: ImportInProgress, outcome: Succeeded}]
- name: a clone fails
  steps:
  - patch: {status: {phase: CloneScheduled}}
    active: [{operation: CloneScheduled, class: Working}]
  - patch: {status: {phase: CloneInProgress}}
    active: [{operation: CloneInProgress, class: Working}]
    completed: [{operation: CloneScheduled, outcome: Succeeded}]
  - patch: {status: {phase: Failed}}
    active: [{operation: Failed, class: Failing}]
    completed: [{operation: CloneInProgress, outcome: Failed}]
- name: an upload waits for its client
  steps:
  - patch: {status: {phase: UploadScheduled}}
    active: [{operation: UploadScheduled, class: Working}]
  - patch: {status: {phase: UploadReady}}
    active: [{operation: UploadReady, class: Waiting}]
    completed: [{operation: UploadScheduled, outcome: Succeeded}]
  - patch: {status: {phase: Succeeded}}
    active: []
    completed: [{operation: UploadReady, outcome: Succeeded}]
- name: an import that is deleted has no outcome
  steps:
  - patch: {status: {phase: ImportInProgress}}
    active: [ImportInProgress]
  - delete: true
    active: []
    completed: [{operation: ImportInProgress, outcome: SubjectDeleted}]
