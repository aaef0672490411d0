# A Deployment's pod with a sidecar, as it is while it runs.
apiVersion: v1
kind: Pod
metadata:
  labels:
    app.kubernetes.io/name: checkout
    app.kubernetes.io/instance: checkout
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: 4.18.2
    pod-template-hash: 7c9f8d6b5
  annotations:
    checksum/config: 5b0c1f6e2d7a48c39e1f0a6b7c8d9e0f1a2b3c4d5e6f708192a3b4c5d6e7f809
    prometheus.io/port: "9102"
    prometheus.io/scrape: "true"
  ownerReferences:
  - {apiVersion: apps/v1, kind: ReplicaSet, name: checkout, uid: none, controller: true, blockOwnerDeletion: true}
spec:
  securityContext: {runAsNonRoot: true, fsGroup: 2000, seccompProfile: {type: RuntimeDefault}}
  containers:
  - name: app
    image: registry.example/shop/checkout:4.18.2
    args: [--listen=:8080, --config=/etc/checkout/config.yaml]
    ports: [{name: http, containerPort: 8080}]
    env:
    - {name: LOG_LEVEL, value: info}
    - {name: DATABASE_HOST, value: orders-rw.shop.svc}
    - {name: DATABASE_PASSWORD, valueFrom: {secretKeyRef: {name: orders, key: password}}}
    - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
    resources: {requests: {cpu: 250m, memory: 256Mi}, limits: {memory: 512Mi}}
    readinessProbe: {httpGet: {path: /ready, port: http}}
    livenessProbe: {httpGet: {path: /live, port: http}, initialDelaySeconds: 20}
    securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
    volumeMounts: [{name: config, mountPath: /etc/checkout}, {name: scratch, mountPath: /tmp}]
  - name: exporter
    image: registry.example/platform/exporter:1.9.0
    ports: [{name: metrics, containerPort: 9102}]
    resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 64Mi}}
  volumes:
  - {name: config, configMap: {name: checkout}}
  - {name: scratch, emptyDir: {}}
status:
  phase: Running
  qosClass: Burstable
  startTime: "2026-01-05T09:30:00Z"
  hostIP: 192.0.2.17
  hostIPs: [{ip: 192.0.2.17}]
  podIP: 198.51.100.41
  podIPs: [{ip: 198.51.100.41}]
  conditions:
  - {type: PodReadyToStartContainers, status: "True", lastTransitionTime: "2026-01-05T09:30:02Z"}
  - {type: Initialized, status: "True", lastTransitionTime: "2026-01-05T09:30:00Z"}
  - {type: Ready, status: "True", lastTransitionTime: "2026-01-05T09:30:14Z"}
  - {type: ContainersReady, status: "True", lastTransitionTime: "2026-01-05T09:30:14Z"}
  - {type: PodScheduled, status: "True", lastTransitionTime: "2026-01-05T09:30:00Z"}
  containerStatuses:
  - name: app
    ready: true
    started: true
    restartCount: 0
    state: {running: {startedAt: "2026-01-05T09:30:03Z"}}
    image: registry.example/shop/checkout:4.18.2
    imageID: registry.example/shop/checkout@sha256:0a1b2c3d4e5f60718293a4b5c6d7e8f90a1b2c3d4e5f60718293a4b5c6d7e8f9
    containerID: containerd://f9e8d7c6b5a4938271605f4e3d2c1b0af9e8d7c6b5a4938271605f4e3d2c1b0a
    resources: {requests: {cpu: 250m, memory: 256Mi}, limits: {memory: 512Mi}}
    volumeMounts: [{name: config, mountPath: /etc/checkout}, {name: scratch, mountPath: /tmp}]
  - name: exporter
    ready: true
    started: true
    restartCount: 0
    state: {running: {startedAt: "2026-01-05T09:30:04Z"}}
    image: registry.example/platform/exporter:1.9.0
    imageID: registry.example/platform/exporter@sha256:11223344556677889900aabbccddeeff11223344556677889900aabbccddeeff
    containerID: containerd://ffeeddccbbaa00998877665544332211ffeeddccbbaa00998877665544332211
    resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 64Mi}}
