# Work that both releases understand: a Job on n1, a migration from n1 to n2, and an import that has a parent and progress.
apiVersion: batch/v1
kind: Job
metadata: {name: report, namespace: shop, labels: {team: finance}}
spec:
  manualSelector: true
  selector: {matchLabels: {job: report}}
  template:
    metadata: {labels: {job: report}}
    spec: {restartPolicy: Never, containers: [{name: main, image: report}]}
status: {active: 1, startTime: "2026-03-01T02:00:00Z"}
---
apiVersion: v1
kind: Pod
metadata: {name: report-x1, namespace: shop, labels: {job: report}}
spec: {nodeName: n1, restartPolicy: Never, containers: [{name: main, image: report}]}
status:
  phase: Running
  containerStatuses: [{name: main, image: report, imageID: report, ready: true, restartCount: 0, state: {running: {}}}]
---
apiVersion: kubevirt.io/v1
kind: VirtualMachineInstance
metadata:
  name: db
  namespace: prod
  ownerReferences: [{apiVersion: kubevirt.io/v1, kind: VirtualMachine, name: db, uid: 5d1c0c1e-8f7a-4c56-9b0e-3a2f6d7e8a90, controller: true}]
spec: {domain: {devices: {}}}
status:
  phase: Running
  nodeName: n1
  migrationState: {sourceNode: n1, targetNode: n2, startTimestamp: "2026-03-01T02:05:00Z"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: import, namespace: prod, labels: {tracked: "true", app: db}}
data: {state: copying, node: n3, percent: "40"}
